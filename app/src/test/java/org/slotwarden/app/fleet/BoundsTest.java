package org.slotwarden.app.fleet;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.slotwarden.app.connect.NodeLink;
import org.slotwarden.app.incident.IncidentLog;
import org.slotwarden.app.store.Database;
import org.slotwarden.protocol.model.Event;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.Severity;
import org.slotwarden.protocol.text.BadInputException;
import org.slotwarden.protocol.wire.AgentMessage;
import org.slotwarden.protocol.wire.Wire;

/** What a node that sends nonsense can do to the console. */
class BoundsTest {
    private final IncidentLog log = new IncidentLog(Database.none());
    private final Member member = new Member(
            new Member.Context(null, InstantSource.system(), log, target -> {}),
            NodeState.connecting("wn1", "wn"),
            null);

    private static AgentMessage message(String json) throws IOException {
        return Wire.message(json.replace('\'', '"').getBytes(UTF_8));
    }

    private static Event event(long seq, long atMillis, String summary) {
        return new Event(
                seq,
                atMillis,
                Event.OPENED,
                seq,
                null,
                Finding.ofNode("oom.node", Severity.CRITICAL, summary, null),
                null,
                null);
    }

    @ParameterizedTest
    @CsvSource({"5000, 1, runs", "1, 2000000, bytes of runs"})
    void aRosterThatOnlyGrowsEndsTheLink(int runsAtATime, int nameChars, String what) {
        NodeLink.Listener node = member.listener();
        assertThatThrownBy(() -> {
                    for (int i = 0; i < 20; i++)
                        node.received(message(IntStream.range(i * runsAtATime, (i + 1) * runsAtATime)
                                .mapToObj(run -> "{'runId':'" + run + "','state':'running','slot':'"
                                        + "s".repeat(nameChars) + "'}")
                                .collect(joining(",", "{'type':'summary','runs':[", "]}"))));
                })
                .isInstanceOf(BadInputException.class)
                .hasMessageMatching("it sent more than [\\d,]+ " + what);
    }

    @Test
    void anOverlongEventIsCut() {
        member.listener().received(new AgentMessage.Journaled(event(1, 1, "x".repeat(1 << 20))));
        assertThat(log.entries())
                .singleElement()
                .satisfies(entry -> assertThat(entry.finding().summary()).hasSize(1001));
    }

    @Test
    void aFloodFromTheFuturePushesOutNoOtherNodesIncident(@TempDir Path directory) {
        try (Database database = Database.open(directory.resolve("console.db"))) {
            IncidentLog flooded = new IncidentLog(database);
            flooded.accept("quiet", event(1, 1000, "Real."));
            for (int seq = 1; seq <= 1200; seq++)
                flooded.accept("loud", event(seq, Long.MAX_VALUE / 2, "x".repeat(60_000)));
            assertThat(flooded.of("loud")).hasSizeBetween(400, 420);
        }
        try (Database database = Database.open(directory.resolve("console.db"))) {
            assertThat(new IncidentLog(database).of("quiet")).hasSize(1);
            database.read(
                    "SELECT count(*) FROM events",
                    row -> assertThat(row.getInt(1)).isBetween(800, 900));
        }
        for (int seq = 1; seq <= 51_000; seq++) log.accept("loud", event(seq, Long.MAX_VALUE / 2, "x"));
        log.accept("quiet", event(1, 1000, "Real."));
        assertThat(log.of("quiet")).hasSize(1);
    }
}
