package org.slotwarden.simulator;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.slotwarden.protocol.text.Sizes.GIB;
import static org.slotwarden.protocol.text.Sizes.MIB;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.slotwarden.daemon.files.SegmentedLog;
import org.slotwarden.protocol.model.Event;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.Fix;
import org.slotwarden.protocol.model.Frame;
import org.slotwarden.protocol.model.History;
import org.slotwarden.protocol.model.RunRecord;
import org.slotwarden.protocol.wire.Request;
import org.slotwarden.simulator.model.ModelJob;
import org.slotwarden.simulator.model.ModelStore;
import org.slotwarden.simulator.model.Workload;

/** What the agent remembers. */
class RecordsTest {
    private static final long HOUR_MILLIS = 3_600_000;

    private final Rig rig = new Rig(true);

    private List<Frame> frames(long fromMillis, long toMillis, String runId) {
        List<Frame> frames = new ArrayList<>();
        for (Long next = fromMillis; next != null; ) {
            History page = rig.admin.ask(new Request.GetHistory(1, next, toMillis, runId), History.class);
            frames.addAll(page.frames());
            next = page.nextMillis();
        }
        return frames;
    }

    @Test
    void aDayLaterTheMinutesBeforeAKillAreStillFineAndTheRestCoarse() {
        long began = rig.time.epochMillis();
        for (int i = 0; i < 12; i++) rig.start(Workload.of("bob", 256, 100, 100).withSeconds(100_000));
        rig.time.pass(HOUR_MILLIS);
        ModelJob victim = rig.start(Workload.of("alice", 1024, 2000, 5));
        rig.time.pass(300_000);
        Finding kill = rig.open("oom.job-limit");
        long killed = (Long) kill.evidence().get("killedMillis");
        rig.restart();
        rig.time.pass(24 * HOUR_MILLIS);

        List<Frame> before = frames(killed - 120_000, killed, kill.runId());
        assertThat(before).hasSizeBetween(59, 62).allMatch(frame -> frame.runs().size() == 1);
        assertThat(before.get(before.size() - 1).runs().get(kill.runId()).get(0))
                .isBetween(1010, 1024);
        assertThat(frames(began, began + HOUR_MILLIS - 1, null)).hasSizeBetween(59, 61);
        assertThat(frames(began, Long.MAX_VALUE, null))
                .hasSizeGreaterThan(25 * 60)
                .isSortedAccordingTo(Comparator.comparingLong(Frame::atMillis))
                .doesNotHaveDuplicates();
        assertThat(rig.admin.ask(new Request.GetRuns(1, 0, victim.id()), RunRecord[].class))
                .extracting(
                        RunRecord::owner,
                        RunRecord::accountingGroup,
                        RunRecord::schedd,
                        RunRecord::provisionedBytes,
                        RunRecord::limitBytes,
                        run -> run.peakBytes() > 1000 * MIB,
                        RunRecord::end)
                .containsExactly(tuple(
                        "alice@example.org",
                        "group_alice.alice@example.org",
                        "submit.example.org",
                        GIB,
                        GIB,
                        true,
                        "oom-killed"));
    }

    @Test
    void eachRunHasItsEndAndOneThatEndedUnseenIsSaidTo() {
        rig.policy("'mode':'hard'", false);
        rig.start(Workload.of("alice", 256, 300, 100));
        rig.start(Workload.of("alice", 256, 100, 100).withSeconds(20));
        rig.start(Workload.of("alice", 256, 100, 100).withSeconds(200));
        rig.start(Workload.of("alice", 256, 100, 100));
        rig.time.pass(130_000);
        rig.kill();
        rig.time.pass(100_000);
        rig.restart();
        rig.time.pass(130_000);
        assertThat(rig.admin.ask(new Request.GetRuns(1, 0, null), RunRecord[].class))
                .extracting(RunRecord::jobId, RunRecord::end)
                .containsExactlyInAnyOrder(
                        tuple("1.0", "held"), tuple("2.0", "left"), tuple("3.0", "unseen"), tuple("4.0", null));
    }

    @Test
    void anAcknowledgementIsSeenByOthersAndOutlastsARestart() {
        rig.start(Workload.of("bob", 256, 100, 100).withHangAfterSeconds(1));
        rig.time.pass(60_000);
        Finding stuck = rig.open("stuck.filesystem");
        assertThat(stuck.summary()).contains("(mount /data, server nfs01.example.org)");
        assertThat(rig.admin.ask(new Request.Acknowledge(1, 999, null, null)).error())
                .isEqualTo("this node has no incident 999");
        rig.admin.ask(new Request.Acknowledge(1, stuck.incident(), " storage is on it ", "carol"));
        rig.restart();
        rig.time.pass(60_000);
        assertThat(rig.open("stuck.filesystem"))
                .extracting(Finding::incident, finding -> finding.acknowledged().note())
                .containsExactly(stuck.incident(), "storage is on it");
        assertThat(rig.incident(stuck).acknowledged().actor().claimed()).isEqualTo("carol");
    }

    @Test
    void aConditionThatKeepsComingBackIsNotAnIncidentEachTime() {
        for (int i = 0; i < 10; i++) {
            rig.node.kernel().setService("squid.service", 7900 * MIB);
            rig.time.pass(10_000);
            rig.node.kernel().setService("squid.service", 0);
            rig.time.pass(60_000);
        }
        assertThat(rig.findings("node.low-memory")).hasSize(2);
    }

    @Test
    void theAuditRecordOutlastsTheJournalAndAFullDisk() {
        rig.policy("'factor':2", false);
        rig.time.pass(5000);
        rig.node.state().setFull(true);
        ModelJob job = rig.start(Workload.of("alice", 256, 100, 100));
        rig.admin.ask(new Request.Act(1, rig.runId(job), "set-limit", GIB, null, null, null));
        rig.time.pass(5000);
        assertThat(rig.admin.ask(new Request.GetAudit(1, 0), Event[].class)).hasSize(2);
        rig.node.state().setFull(false);
        rig.time.pass(120_000);
        rig.node.state().delete("journal.jsonl");
        rig.restart();
        rig.policy("'factor':3", false);
        rig.time.pass(5000);
        rig.restart();
        rig.time.pass(120_000);
        assertThat(rig.admin.ask(new Request.GetAudit(1, 0), Event[].class))
                .extracting(event -> event.finding().kind())
                .containsExactly("policy.changed", "action.set-limit", "policy.changed");
    }

    record Line(long atMillis, String text) {}

    private static SegmentedLog<Line> open(ModelStore store, int maxMiB) {
        return new SegmentedLog<>(store, "t", maxMiB, Line.class, Line::atMillis);
    }

    private static void add(SegmentedLog<Line> log, int chars, long... timesMillis) throws IOException {
        for (long atMillis : timesMillis) log.add(atMillis, new Line(atMillis, "x".repeat(chars)));
        log.flush();
    }

    private static List<Long> read(SegmentedLog<Line> log, long fromMillis, long toMillis) throws IOException {
        List<Long> read = new ArrayList<>();
        log.read(fromMillis, toMillis, line -> read.add(line.atMillis()));
        return read;
    }

    @Test
    void segmentsKeepTheirCapAndSurviveATornLineAndAClockStep() throws IOException {
        ModelStore store = new ModelStore();
        add(open(store, 3), 200_000, LongStream.range(0, 40).toArray());
        assertThat(store.names()).hasSize(3);
        store.append(Collections.max(store.names()), "{\"text\":\"to".getBytes(UTF_8));
        SegmentedLog<Line> log = open(store, 4);
        add(log, 1, 50, 20);
        assertThat(read(log, 36, 60)).containsExactly(35L, 36L, 37L, 38L, 39L, 50L, 20L);
    }

    @Test
    void aClockStepWhileTheAgentIsDownHidesNoRecord() throws IOException {
        ModelStore store = new ModelStore();
        add(open(store, 8), 1, 10, 900);
        add(open(store, 8), 600_000, 100, 110, 120);
        assertThat(read(open(store, 8), 800, 1000)).contains(900L);
    }

    @Test
    void aRestartAloneMakesNoQueryReadAnOlderSegment() throws IOException {
        ModelStore store = new ModelStore();
        add(open(store, 8), 1, 10, 90);
        add(open(store, 8), 600_000, 100, 110, 120);
        assertThat(read(open(store, 8), 121, 1000)).containsExactly(120L);
    }

    @Test
    void recordsOfFormatOneOpenWhole() throws IOException {
        long now = rig.time.epochMillis();
        Map.of(
                        "minutes-1-5.jsonl",
                        "{'format':1}\n{'atMillis':5,'availableMiB':9,'servicesMiB':{'squid.service':3},'runs':{'r':[1,2,-1,4,5]}}\n",
                        "runs-1-5.jsonl",
                        "{'format':1}\n{'runId':'r','slot':'slot1_1','jobId':'7.0','cpus':1,'startMillis':1,'lastSeenMillis':5,'end':'left'}\n",
                        "audit-1-5.jsonl",
                        "{'format':1}\n{'seq':1,'atMillis':5,'type':'policy','finding':{'kind':'policy.changed','severity':'advice','summary':'s','evidence':{}},'note':'why'}\n",
                        "closed.json",
                        "{'format':1,'value':{'sinceMillis':5,'actor':{'peer':'root'},'reason':'disk'}}",
                        "reserve.json",
                        "{'format':1,'value':[{'atMillis':" + now
                                + ",'bytes':5368709120,'holders':[{'name':'squid.service','usedBytes':9}]}]}",
                        "cleanup.json",
                        "{'format':1,'value':{'action':'remove-held','group':{'id':'g','owner':'a','code':1,'reason':'r','jobs':2},'state':'stopped','doneJobs':1}}",
                        "cleanup-jobs.json",
                        "{'format':1,'value':{'ranges':[[101,0,1]],'heldBySeconds':" + now / 1000 + "}}")
                .forEach((name, text) -> {
                    try {
                        rig.node.state().replace(name, text.replace('\'', '"').getBytes(UTF_8));
                    } catch (IOException e) {
                        throw new UncheckedIOException(e);
                    }
                });
        rig.node.schedd().hold("a", 1, "r", 3);
        rig.restart();
        rig.fix(Fix.of(Fix.RESUME_CLEANUP, "", null));
        rig.time.pass(10_000);
        assertThat(rig.node.schedd().heldJobs()).isEqualTo(2);
        assertThat(frames(0, 9, null))
                .containsExactly(new Frame(
                        5, 9L, null, null, Map.of("squid.service", 3L), Map.of("r", List.of(1, 2, -1, 4, 5)), null));
        assertThat(rig.admin.ask(new Request.GetRuns(1, 0, "7.0"), RunRecord[].class))
                .hasSize(1);
        assertThat(rig.admin.ask(new Request.GetAudit(1, 0), Event[].class)[0].note())
                .isEqualTo("why");
        assertThat(rig.subscribe(null).roster().health())
                .extracting(
                        health -> health.closed().reason(),
                        health -> health.reserve().peakOutsideBytes())
                .containsExactly("disk", 5 * GIB);
    }
}
