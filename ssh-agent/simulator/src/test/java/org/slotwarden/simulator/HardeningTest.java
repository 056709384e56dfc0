package org.slotwarden.simulator;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.slotwarden.daemon.journal.IncidentTracker;
import org.slotwarden.daemon.journal.Journal;
import org.slotwarden.daemon.serve.Session;
import org.slotwarden.protocol.model.Event;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.History;
import org.slotwarden.protocol.model.PolicyState;
import org.slotwarden.protocol.model.Severity;
import org.slotwarden.protocol.wire.AgentMessage;
import org.slotwarden.protocol.wire.Request;
import org.slotwarden.protocol.wire.Wire;
import org.slotwarden.simulator.model.ModelJob;
import org.slotwarden.simulator.model.ModelStore;
import org.slotwarden.simulator.model.Workload;
import org.slotwarden.simulator.time.ManualScheduler;

/** Greedy clients, power cuts, damaged files and a clock that is set. */
class HardeningTest {
    private static final long DAY_MILLIS = 86_400_000;

    private final Rig rig = new Rig(true);

    private static void send(Rig.Client client, byte[] line) {
        client.session.received(line, 0, line.length);
    }

    private static byte[] preview(String value) {
        return ("{\"type\":\"preview-policy\",\"id\":7,\"changes\":{\"mode\":" + value + "}}\n").getBytes(UTF_8);
    }

    @Test
    void aRequestThatIsTooDeepOrHasTooManyPartsIsRefusedWithItsCause() {
        assertThat(rig.admin.say(preview("[".repeat(100) + "]".repeat(100))).error())
                .contains("nesting depth");
        assertThat(rig.admin.say(preview("[" + "{},".repeat(50_000) + "{}]")))
                .extracting(AgentMessage.Reply::id, reply -> reply.error().contains("Token count"))
                .containsExactly(7L, true);
        assertThat(rig.admin.closed).isFalse();
    }

    @Test
    void theLargestPolicyIsWithinTheLimits() {
        rig.policy(
                IntStream.range(0, 1000)
                        .mapToObj(
                                i -> "{'owner':'user" + i
                                        + "','group':'g','mode':'soft','factor':2,'allowance':1,'graceSeconds':5,'swap':'count'}")
                        .collect(joining(",", "'overrides':[", "]")),
                false);
        assertThat(rig.admin
                        .ask(new Request.GetPolicy(1), PolicyState.class)
                        .policy()
                        .get("overrides"))
                .hasSize(1000);
    }

    @Test
    void tooManyRequestsInASecondEndThatConnectionAlone() {
        Rig.Client greedy = rig.subscribe(null);
        for (int i = 0; i < 1001; i++) {
            send(greedy, Wire.line(new Request.GetPolicy(i)));
            rig.time.pass(0);
        }
        assertThat(greedy.closed).isTrue();
        assertThat(greedy.all(AgentMessage.Reply.class))
                .extracting(AgentMessage.Reply::error)
                .containsOnlyOnce("more than 1000 requests in a second");
        assertThat(rig.admin.ask(new Request.GetPolicy(1)).error()).isNull();
    }

    @Test
    void aClientWithManyReadingsWaitingDoesNotGoBeforeAnother() {
        Rig.Client greedy = rig.subscribe(null);
        for (int i = 0; i < 30; i++) send(greedy, Wire.line(new Request.GetHistory(i, 0, Long.MAX_VALUE, null)));
        send(rig.admin, Wire.line(new Request.GetAudit(1, 0)));
        AtomicInteger servedBefore = new AtomicInteger();
        greedy.onMessage = () ->
                servedBefore.addAndGet(rig.admin.all(AgentMessage.Reply.class).isEmpty() ? 1 : 0);
        rig.time.pass(1);
        assertThat(servedBefore).hasValue(1);
        assertThat(greedy.all(AgentMessage.Reply.class)).hasSize(31).allMatch(reply -> reply.error() == null);
    }

    @Test
    void longRequestsShareARoomThatShortOnesAndAdministratorsDoNotNeed() {
        byte[] large = preview("\"observe\"" + " ".repeat(250_000));
        Rig.Client stalled = rig.subscribe(null);
        Rig.Client other = rig.subscribe(null);
        stalled.backlog = Session.BACKLOG_BYTES + 1;
        for (int i = 0; i < 4; i++) send(stalled, large);
        assertThat(other.say(large).error()).contains("busy");
        assertThat(other.say(preview("\"observe\"")).error()).isNull();
        assertThat(rig.admin.say(large).error()).isNull();
        stalled.session.closed();
        rig.time.pass(1);
        assertThat(other.say(large).error()).isNull();
    }

    @Test
    void nothingIsToldBeforeItIsOnDisk() {
        rig.start(Workload.of("bob", 256, 100, 100).withHangAfterSeconds(1));
        Rig.Client watcher = rig.subscribe(null);
        watcher.onMessage = () ->
                watcher.events().forEach(event -> assertThat(journal()).contains("{\"seq\":" + event.seq() + ","));
        rig.time.pass(60_000);
        long incident = rig.open("stuck.filesystem").incident();
        List<String> atReply = new ArrayList<>();
        rig.admin.onMessage = () -> atReply.add(journal());
        rig.admin.ask(new Request.Acknowledge(1, incident, "first note", null));
        rig.policy("'factor':2", false);
        assertThat(atReply.get(0)).contains("first note");
        assertThat(atReply.get(1)).contains("policy.changed");
        assertThat(watcher.events()).hasSize(4);

        watcher.session.closed();
        rig.node.state().setFull(true);
        assertThat(rig.admin
                        .ask(new Request.Acknowledge(1, incident, "second", null))
                        .error())
                .contains("not saved", "No space left");
    }

    private String journal() {
        return new String(rig.node.state().read("journal.jsonl").orElse(new byte[0]), UTF_8);
    }

    @Test
    void aJournalOfALaterFormatIsKept() throws IOException {
        byte[] later = "{\"type\":\"journal\",\"format\":2}\n{\"type\":\"block\"}\n".getBytes(UTF_8);
        rig.node.state().replace("journal.jsonl", later);
        rig.restart();
        rig.policy("", false);
        assertThat(rig.node.state().read("journal.jsonl.damaged")).hasValue(later);
    }

    @Test
    void noDamageToAnyFileStopsTheAgentFromEnforcing() throws IOException {
        rig.policy("'mode':'hard'", false);
        rig.start(Workload.of("alice", 256, 300, 100));
        rig.start(Workload.of("bob", 256, 100, 100));
        rig.time.pass(130_000);
        Random random = new Random(8);
        for (int round = 0; round < 12; round++) {
            rig.kill();
            for (ModelStore store : List.of(rig.node.state(), rig.node.untilReboot())) {
                for (String name : store.names()) {
                    byte[] bytes = store.read(name).orElseThrow();
                    int at = random.nextInt(bytes.length + 1);
                    // Cut short; its end never written; or noise.
                    if (round % 3 == 0) bytes = Arrays.copyOf(bytes, at);
                    else if (round % 3 == 1) Arrays.fill(bytes, at, bytes.length, (byte) 0);
                    else random.nextBytes(bytes);
                    store.replace(name, bytes);
                }
            }
            rig.restart();
            rig.policy("'mode':'hard'", true);
            ModelJob job = rig.start(Workload.of("alice", 256, 300, 100));
            rig.time.pass(900_000);
            assertThat(rig.findings("action.hold"))
                    .extracting(Finding::jobId)
                    .contains(job.id())
                    .doesNotContain("2.0");
            assertThat(rig.admin
                            .ask(new Request.GetHistory(1, 0, Long.MAX_VALUE, null), History.class)
                            .frames())
                    .isNotEmpty();
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {-400, 400})
    void anOverrideLastsItsTimeWhenTheClockIsSet(int days) {
        rig.admin.ask(new Request.SetPolicy(1, Rig.json("'mode':'soft'"), null, true, null, null, 3600));
        rig.time.pass(10_000);
        rig.time.shiftWallClock(days * DAY_MILLIS);
        rig.time.pass(3_500_000);
        assertThat(rig.subscribe(null).roster().node().mode()).isEqualTo("soft");
        rig.time.pass(100_000);
        assertThat(rig.subscribe(null).roster().node().mode()).isEqualTo("observe");
    }

    @Test
    void oldHoldsDoNotFillTheHourlyCapAfterTheClockGoesBack() {
        rig.policy("'mode':'hard','maxEndingsPerHour':2", false);
        for (int i = 0; i < 3; i++) {
            rig.start(Workload.of("alice", 256, 300, 100));
            rig.time.pass(4_000_000);
        }
        rig.time.shiftWallClock(-DAY_MILLIS);
        rig.restart();
        rig.start(Workload.of("alice", 256, 300, 100));
        rig.time.pass(60_000);
        assertThat(rig.findings("action.hold")).hasSize(4);
    }

    @Test
    void stepsOfTheClockNeitherPruneNorHideTheAuditRecord() {
        long began = rig.time.epochMillis();
        rig.policy("'factor':2", false);
        rig.time.pass(600_000);
        for (int i = 0; i < 8; i++) {
            rig.policy("'factor':" + (3 + i), false);
            rig.time.pass(5000);
            rig.time.shiftWallClock(-60_000);
        }
        assertThat(rig.admin.ask(new Request.GetAudit(1, 0), Event[].class)).hasSize(9);
        assertThat(rig.admin.ask(new Request.GetAudit(1, began + 590_000), Event[].class))
                .extracting(Event::atMillis)
                .singleElement()
                .matches(at -> at > began + 600_000);
    }

    @Test
    void oneJobsStormOfKillsClosesNoOtherIncident() {
        ManualScheduler time = new ManualScheduler();
        IncidentTracker book = new IncidentTracker(new Journal(new ModelStore(), time), time);
        book.instant("first", Finding.ofNode("oom.node", Severity.CRITICAL, "s", null), time.epochMillis());
        for (int i = 0; i < 300; i++)
            book.instant(
                    "kill" + i,
                    Finding.ofNode("oom.nested", Severity.ADVICE, "s", null).about("slot1_1", "run", null, null),
                    time.epochMillis());
        assertThat(book.update(List.of()))
                .hasSize(100)
                .extracting(Finding::kind)
                .contains("oom.node");
    }
}
