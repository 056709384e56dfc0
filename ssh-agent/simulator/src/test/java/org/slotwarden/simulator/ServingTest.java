package org.slotwarden.simulator;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.slotwarden.protocol.text.Sizes.MIB;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.slotwarden.daemon.serve.Session;
import org.slotwarden.protocol.model.Event;
import org.slotwarden.protocol.model.NodeSummary;
import org.slotwarden.protocol.model.RunSummary;
import org.slotwarden.protocol.model.Usage;
import org.slotwarden.protocol.wire.AgentMessage;
import org.slotwarden.protocol.wire.Request;
import org.slotwarden.protocol.wire.Wire;
import org.slotwarden.simulator.model.Workload;

class ServingTest {
    private final Rig rig = new Rig(true);

    @Test
    void theRosterComesOnceAndThenOnlyAsChanges() {
        rig.start(Workload.of("alice", 256, 100, 400).withSeconds(90));
        rig.time.pass(35_000);
        Rig.Client client = rig.subscribe(null);
        assertThat(client.roster().runs().values())
                .extracting(RunSummary::slot, RunSummary::owner, RunSummary::limitBytes)
                .containsExactly(tuple("slot1_1", "alice@example.org", 256 * MIB));
        assertThat(client.roster().usage().values()).containsExactly(new Usage(100L, 0L, 0L, 0L, Map.of("cpus", 1L)));
        rig.time.pass(40_000);
        assertThat(client.all(AgentMessage.Summary.class).stream().skip(1))
                .hasSizeBetween(4, 5)
                .filteredOn(beat -> beat.usage() == null)
                .as("all but the one with the job's first figure for cores")
                .hasSizeBetween(3, 4)
                .allMatch(beat -> beat.equals(
                        new AgentMessage.Summary(beat.atMillis(), false, null, null, null, null, null, null)));
        assertThat(client.all(AgentMessage.Detail.class)).isEmpty();
        client.ask(new Request.Watch(2, true));
        assertThat(client.all(AgentMessage.Detail.class)
                        .get(0)
                        .report()
                        .slots()
                        .get(0)
                        .processes())
                .hasSize(2);
        rig.time.pass(20_000);
        assertThat(client.roster().runs()).isEmpty();
    }

    @Test
    void aKillAndAHangEachOpenOneIncidentEvenAcrossARestart() {
        rig.start(Workload.of("alice", 256, 400, 100));
        rig.start(Workload.of("bob", 256, 100, 100).withHangAfterSeconds(1).withSeconds(200));
        rig.time.pass(60_000);
        assertThat(rig.subscribe(null).events())
                .extracting(
                        event -> event.finding().kind(),
                        event -> event.finding().jobId())
                .containsExactly(
                        tuple("oom.job-limit", "1.0"),
                        tuple("config.hard-limit", null),
                        tuple("stuck.filesystem", "2.0"));
        rig.restart();
        rig.time.pass(200_000);
        assertThat(rig.subscribe(null).events())
                .extracting(Event::seq, Event::type, Event::incident)
                .containsExactly(
                        tuple(1L, "opened", 1L),
                        tuple(2L, "opened", 2L),
                        tuple(3L, "opened", 3L),
                        tuple(4L, "resolved", 3L));
    }

    @Test
    void eventsResumeAfterTheCursorOrItsTimeIfTheJournalWasReplaced() throws IOException {
        for (int i = 0; i < 3; i++) rig.policy("", false);
        List<Event> events = rig.subscribe(null).events();
        assertThat(rig.subscribe(events.get(0).cursor()).events()).isEqualTo(events.subList(1, 3));
        rig.node.state().delete("journal.jsonl");
        rig.restart();
        for (int i = 0; i < 4; i++) rig.policy("", false);
        assertThat(rig.subscribe(events.get(2).cursor()).events())
                .extracting(Event::seq)
                .containsExactly(1L, 2L, 3L, 4L);
    }

    @Test
    void aClientThatDoesNotReadGetsNothingUntilItDoesAndIsToldOfWhatItLost() {
        Rig.Client slow = rig.subscribe(null);
        slow.backlog = Session.BACKLOG_BYTES + 1;
        int heard = slow.heard.size();
        for (int i = 0; i < 8000; i++) rig.policy("", false);
        assertThat(slow.heard).hasSize(heard);
        slow.backlog = 0;
        slow.session.drained();
        rig.time.pass(1);
        AgentMessage.Gap gap = slow.all(AgentMessage.Gap.class).get(0);
        assertThat(gap.firstSeq()).isEqualTo(1);
        assertThat(slow.events())
                .extracting(Event::seq)
                .isEqualTo(
                        LongStream.rangeClosed(gap.lastSeq() + 1, 8001).boxed().toList());
    }

    @Test
    void theAgentRefusesWatchersStaleRevisionsAndBadValues() {
        JsonNode hard = Rig.json("'mode':'hard'");
        assertThat(rig.subscribe(null)
                        .ask(new Request.SetPolicy(2, hard, null, true, null, null, null))
                        .error())
                .contains("may watch this node but not change it");
        assertThat(rig.subscribe(null)
                        .ask(new Request.Act(2, "x", "hold", null, null, null, null))
                        .error())
                .contains("may watch this node but not change it");
        assertThat(rig.admin
                        .ask(new Request.SetPolicy(2, hard, 5L, true, null, null, null))
                        .error())
                .contains("revision 0, not 5");
        assertThat(rig.admin
                        .ask(new Request.SetPolicy(
                                2, Rig.json("'mode':'hard','factor':0"), null, true, null, null, null))
                        .error())
                .startsWith("factor is 0");
        rig.node.state().setFull(true);
        assertThat(rig.admin
                        .ask(new Request.SetPolicy(2, hard, null, true, null, null, null))
                        .error())
                .contains("the policy is unchanged", "No space left");
        assertThat(rig.subscribe(null).roster().node().mode()).isEqualTo("observe");
    }

    @Test
    void garbageGetsAnAnswerAndAnEndlessLineEndsTheConnection() {
        assertThat(rig.admin.say("hello\n".getBytes(UTF_8)).error()).startsWith("not a valid request");
        assertThat(rig.admin.say("{\"type\":\"watch\",\"id\":8,\"on\":{}}\n".getBytes(UTF_8)))
                .extracting(AgentMessage.Reply::id, AgentMessage.Reply::error)
                .containsExactly(8L, "not a valid request: \"on\" is an object; expected true or false");
        assertThat(rig.admin.say("{\"type\":\"dance\",\"id\":9}\n".getBytes(UTF_8)))
                .extracting(AgentMessage.Reply::id, reply -> reply.error().contains("does not know"))
                .containsExactly(9L, true);
        assertThat(rig.admin.closed).isFalse();
        assertThat(rig.admin.say(new byte[Wire.MAX_REQUEST_BYTES + 1]).error()).contains("longer than");
        assertThat(rig.admin.closed).isTrue();
    }

    @Test
    void stateOfFormatOneOpensWholeDespiteATornLastRecord() throws IOException {
        rig.node.state().replace("policy-state.json", """
                {"format":1,"revision":7,"policy":{"format":1,"mode":"soft","factor":1.5},"spared":[{"policy":{"mode":"observe"},"runIds":["1-2-3"]}]}""".getBytes(UTF_8));
        rig.node.state().replace("journal.jsonl", """
                {"type":"journal","format":1}
                {"type":"event","event":{"seq":41,"atMillis":5,"type":"action","finding":{"kind":"action.thaw","severity":"advice","summary":"s","evidence":{}}}}
                {"type":"event","event":{"seq":42,"atMi""".getBytes(UTF_8));
        rig.restart();
        rig.policy("", false);
        rig.restart();
        Rig.Client client = rig.subscribe(null);
        assertThat(client.roster().node())
                .extracting(NodeSummary::mode, NodeSummary::policyRevision)
                .containsExactly("soft", 8L);
        assertThat(client.events())
                .extracting(Event::seq, event -> event.finding().kind())
                .containsExactly(tuple(41L, "action.thaw"), tuple(42L, "policy.changed"));
    }

    @Test
    void anUnreadablePolicyMeansObserveAndIsKept() throws IOException {
        rig.node.state().replace("policy-state.json", "{\"format\":".getBytes(UTF_8));
        rig.restart();
        assertThat(rig.kinds()).containsExactly("agent.policy-unreadable");
        rig.policy("'mode':'soft'", false);
        assertThat(rig.node.state().names()).contains("policy-state.json.damaged");
    }
}
