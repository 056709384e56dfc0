package org.slotwarden.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.slotwarden.protocol.text.Sizes.GIB;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.PolicyPreview;
import org.slotwarden.protocol.model.Replay;
import org.slotwarden.protocol.wire.Request;
import org.slotwarden.simulator.model.ModelJob;
import org.slotwarden.simulator.model.Workload;

/** A preview says what the agent then does, and a replay what it would have done. */
class PreviewTest {
    private static PolicyPreview preview(Rig rig, String changes) {
        return rig.admin.ask(new Request.PreviewPolicy(1, Rig.json(changes), 24), PolicyPreview.class);
    }

    private static List<String> held(List<ModelJob> jobs) {
        return jobs.stream()
                .filter(job -> job.fate() != null && job.fate().startsWith("held: Used"))
                .map(ModelJob::id)
                .toList();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            value = {
                "'mode':'hard'|4",
                "'mode':'hard','factor':1.2|3",
                "'mode':'hard','overrides':[{'owner':'bob','mode':'observe'}]|2",
                "'overrides':[{'group':'group_bob','mode':'hard','allowance':100}]|1",
                "'mode':'hard','maxEndingsPerHour':1|1",
                "'mode':'hard','graceSeconds':3000|0",
                "'mode':'soft'|0",
                "'mode':'soft','nodeReserve':'2G'|1"
            })
    void itNamesExactlyTheJobsThatAreThenHeld(String changes, int count) {
        Rig rig = new Rig(false);
        List<ModelJob> jobs = Stream.of(
                        Workload.of("alice", 1024, 1020, 1000).withCacheMiB(900),
                        Workload.of("alice", 1024, 1700, 1000),
                        Workload.of("bob", 1024, 1100, 1000),
                        Workload.of("bob", 1024, 1400, 1000))
                .map(rig::start)
                .collect(Collectors.toCollection(ArrayList::new));
        ModelJob escaped = rig.start(Workload.of("carol", 512, 800, 1000));
        rig.node.kernel().escape(escaped);
        jobs.add(escaped);
        rig.time.pass(120_000);
        List<String> named = preview(rig, changes).overLimit().stream()
                .filter(PolicyPreview.OverLimit::atOnce)
                .map(PolicyPreview.OverLimit::jobId)
                .toList();
        assertThat(named).hasSize(count);
        rig.policy(changes, true);
        rig.time.pass(120_000);
        assertThat(held(jobs)).containsExactlyInAnyOrderElementsOf(named);
    }

    /** The same work twice: watched and replayed on one node, enforced on another. */
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            value = {
                "'mode':'hard'|4",
                "'mode':'hard','allowance':300|3",
                "'mode':'hard','graceSeconds':300|2",
                "'mode':'hard','overrides':[{'owner':'bob','factor':2}]|2",
                "'mode':'soft','nodeReserve':'2G'|1"
            })
    void aReplayHoldsTheJobsThatThePolicyItselfHolds(String changes, int count) {
        Rig watched = new Rig(false);
        Rig enforced = new Rig(false);
        enforced.policy(changes, true);
        work(watched);
        List<String> held = held(work(enforced));
        Replay replay = preview(watched, changes).replay();
        assertThat(held).hasSize(count);
        assertThat(replay.jobs())
                .allMatch(job -> job.outcome().equals(Replay.HELD))
                .extracting(Replay.Verdict::jobId)
                .containsExactlyInAnyOrderElementsOf(held);
        assertThat(replay.runs()).isEqualTo(5);
        assertThat(replay.coveredMillis()).isBetween(59 * 60_000L, 60 * 60_000L);
    }

    private static List<ModelJob> work(Rig rig) {
        List<ModelJob> jobs = new ArrayList<>();
        for (Workload work : List.of(
                Workload.of("alice", 1024, 1000, 20).withCacheMiB(3000).withSeconds(600),
                Workload.of("alice", 1024, 1500, 100).withSeconds(25),
                Workload.of("bob", 1024, 1200, 20).withSeconds(600),
                Workload.of("bob", 1024, 1900, 20).withSeconds(200),
                Workload.of("carol", 2048, 6300, 20).withSeconds(600))) {
            jobs.add(rig.start(work));
            rig.time.pass(720_000);
        }
        return jobs;
    }

    @Test
    void aLaxerPolicySparesHeldJobsButNotAnOperatorsHoldAndDowntimeIsNoHistory() {
        Rig rig = new Rig(false);
        rig.policy("'mode':'hard'", true);
        rig.start(Workload.of("alice", 1024, 1500, 20));
        rig.start(Workload.of("bob", 1024, 1500, 20));
        ModelJob within = rig.start(Workload.of("carol", 1024, 500, 100));
        rig.time.pass(20_000);
        rig.admin.ask(new Request.Act(1, rig.runId(within), "hold", null, null, null, null));
        rig.time.pass(590_000);
        rig.kill();
        rig.time.pass(3_600_000);
        rig.restart();
        rig.time.pass(120_000);
        Replay replay =
                preview(rig, "'overrides':[{'owner':'alice','factor':1.5}]").replay();
        assertThat(replay.owners())
                .containsExactly(new Replay.Owner("alice", 0, 0, 1), new Replay.Owner("bob", 0, 1, 0));
        assertThat(replay.coveredMillis()).isBetween(10 * 60_000L, 12 * 60_000L);
        assertThat(preview(rig, "'graceSeconds':600").replay().jobs())
                .as("cut short before that time was up")
                .isEmpty();
    }

    @Test
    void aReserveThatMakesTheNodeShortAtOnceIsAWarning() {
        Rig rig = new Rig(false);
        rig.start(Workload.of("alice", 6000, 5000, 1000));
        rig.time.pass(20_000);
        assertThat(preview(rig, "'mode':'soft'").warnings()).isEmpty();
        assertThat(preview(rig, "'mode':'soft','nodeReserve':'4G','requeueWhenShort':true")
                        .warnings())
                .singleElement()
                .extracting(Finding::summary)
                .asString()
                .contains("4,096 MiB", "within their limit will be requeued");
    }

    @Test
    void aJobWithALimitOfItsOwnIsNotReplayed() {
        Rig rig = new Rig(false);
        ModelJob job = rig.start(Workload.of("alice", 1024, 1500, 20));
        rig.start(Workload.of("bob", 1024, 1500, 20));
        rig.time.pass(5000);
        rig.admin.ask(new Request.Act(1, rig.runId(job), "set-limit", 2 * GIB, null, null, null));
        rig.time.pass(200_000);
        assertThat(preview(rig, "'mode':'hard'").replay().owners()).containsExactly(new Replay.Owner("bob", 1, 0, 0));
    }
}
