package org.slotwarden.app.pool;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.slotwarden.app.connect.AgentConnection;
import org.slotwarden.app.filter.Filter;
import org.slotwarden.app.fleet.Fleet;
import org.slotwarden.app.fleet.Hint;
import org.slotwarden.app.fleet.NodeState;
import org.slotwarden.app.incident.FeedEntry;
import org.slotwarden.app.ssh.RefusedException;
import org.slotwarden.app.ssh.Target;
import org.slotwarden.protocol.model.Event;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.Severity;

class PoolTest {
    private static final Target DEFAULTS = Target.defaults("", 0, null, null);

    private final AtomicLong now = new AtomicLong();
    private final Fleet fleet = new Fleet(
            AgentConnection.Route.standard(target -> {
                throw new RefusedException("this test connects to nothing");
            }),
            () -> Instant.ofEpochMilli(now.get()),
            Fleet.Events.IGNORED,
            target -> {});
    private final PoolMembers members = new PoolMembers(new Pool(Target.parse("cm", DEFAULTS), DEFAULTS), fleet);

    @AfterEach
    void close() {
        fleet.close();
    }

    private void answer(int minute, String json) throws IOException {
        now.set(minute * 60_000L);
        members.take(Collector.parse(json), Map.of(Ads.host(2), "chosen"), now.get());
    }

    private List<String> linked() {
        return fleet.nodes().stream()
                .filter(node -> node.origin() == NodeState.Origin.LIVE)
                .map(NodeState::name)
                .toList();
    }

    @Test
    void forgedAndOddAdsGiveNoHostAndNoText() throws IOException {
        assertThat(Collector.parse("")).isEmpty();
        assertThat(Collector.parse("""
        [{"Machine": "-oProxyCommand=id"}, {"Machine": "a b"}, {"Machine": 7}, 5, {},
         {"machine": "WN1", "slotwardenmode": "hard", "SlotwardenAt": 100, "MyCurrentTime": 401, "SlotwardenWorst": "dire",
          "SlotwardenKinds": "oom.node,<b>\\u001b", "SlotwardenJobs": -1, "SlotwardenTotalMiB": 9223372036854775807, "SlotwardenVersion": "1 2"},
         {"Machine": "wn1", "MyType": "Scheduler"}, {"Machine": "wn2", "SlotwardenMode": "/Expr(time())/", "SlotwardenAt": 1}]"""))
                .containsExactly(
                        new Collector.Node(
                                "wn1",
                                true,
                                new Hint(
                                        "hard",
                                        null,
                                        Severity.WARNING,
                                        List.of("oom.node"),
                                        null,
                                        null,
                                        null,
                                        true,
                                        false)),
                        new Collector.Node("wn2", false, Hint.NONE));
        assertThatThrownBy(() -> Collector.parse("[{\"Machine\": ")).hasMessageContaining("other than JSON");
    }

    @Test
    void aSmallPoolIsConnectedWholeAndANodeThatLeftStaysForHours() throws IOException {
        fleet.add(Target.parse("wn00001", DEFAULTS));
        answer(0, Ads.of(3, number -> "none"));
        assertThat(linked()).containsExactly("wn00001", Ads.host(2), Ads.host(3));
        assertThat(fleet.node(Ads.host(2)).orElseThrow().group()).isEqualTo("chosen");
        answer(300, Ads.of(2, number -> "none"));
        assertThat(linked()).hasSize(3);
        answer(361, "");
        assertThat(linked()).containsExactly("wn00001", Ads.host(2));
        fleet.add(Target.parse("wn00002", DEFAULTS));
        answer(362, Ads.of(3, number -> "none"));
        assertThat(linked()).containsExactly("wn00001", "wn00002", Ads.host(3));
        members.clear();
        assertThat(linked()).containsExactly("wn00001", "wn00002");
    }

    @Test
    void theNodesThatAreConnectedAlreadyCountAgainstTheMostThatMayBe() throws IOException {
        answer(0, Ads.of(1500, number -> number == 7 ? "critical" : "none"));
        fleet.connect(Ads.host(10));
        fleet.add(Target.parse("submit", DEFAULTS));
        assertThat(linked()).hasSize(3);
        assertThat(fleet.hasRoomFor(Fleet.MAX_CONNECTED - 3)).isTrue();
        assertThat(fleet.hasRoomFor(Fleet.MAX_CONNECTED - 2)).isFalse();
    }

    @Test
    void aLargePoolIsConnectedWhereThereIsTroubleOrSomebodyLooks() throws IOException {
        answer(0, Ads.of(1500, number -> number == 7 ? "critical" : number == 8 ? "advice" : "none"));
        assertThat(linked()).containsExactly(Ads.host(7));
        assertThat(fleet.nodes())
                .hasSize(1500)
                .allMatch(node -> node.roster().findings().isEmpty() && node.whyReadOnly() != null);
        FeedEntry old = FeedEntry.of(
                Ads.host(8),
                new Event(
                        1,
                        0,
                        Event.OPENED,
                        1L,
                        "key",
                        Finding.ofNode("stuck.other", Severity.WARNING, "", null),
                        null,
                        null));
        assertThat(old.state(fleet.node(Ads.host(8)).orElseThrow(), 3_600_000))
                .as("a hint resolves nothing")
                .isEqualTo(FeedEntry.State.UNKNOWN);
        fleet.lookAt(Set.of(Ads.host(9)));
        fleet.connect(Ads.host(10));
        fleet.lookAt(Set.of(Ads.host(11)));
        answer(4, Ads.of(1500, number -> "none"));
        assertThat(linked()).containsExactly(Ads.host(7), Ads.host(9), Ads.host(10), Ads.host(11));
        answer(6, Ads.of(1500, number -> "none"));
        assertThat(linked()).containsExactly(Ads.host(10), Ads.host(11));

        answer(6, "");
        assertThat(linked()).as("after a restart of the collector").hasSize(2);

        answer(7, Ads.of(1500, number -> number == 1500 ? "critical" : "warning"));
        assertThat(linked()).hasSize(PoolMembers.MAX_TROUBLED_NODES).contains(Ads.host(1500));
        assertThat(fleet.nodes().stream().filter(Filter.parse("kind:stuck state:collector")::shows))
                .hasSize(1500 - PoolMembers.MAX_TROUBLED_NODES);
    }
}
