package org.slotwarden.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.slotwarden.protocol.text.Sizes.GIB;
import static org.slotwarden.protocol.text.Sizes.MIB;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.slotwarden.protocol.model.Figure;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.model.NodeReport;
import org.slotwarden.protocol.model.PolicyPreview;
import org.slotwarden.protocol.model.Replay;
import org.slotwarden.protocol.wire.Request;
import org.slotwarden.simulator.model.ModelCondor;
import org.slotwarden.simulator.model.ModelJob;
import org.slotwarden.simulator.model.NodeSetup;
import org.slotwarden.simulator.model.Workload;

/** Under soft and hard, a job keeps what it has under HTCondor's own limit. */
class NoWorseOffTest {
    private static final NodeSetup NODE = NodeSetup.of(8 * GIB);
    private static final NodeSetup WITH_SWAP = NODE.withSwapBytes(GIB).with("DISABLE_SWAP_FOR_JOB", "false");

    @Test
    void anOverrunGetsHtcondorsOwnHoldAtOnceAndCostsNoReconfig() {
        Rig rig = new Rig(NODE);
        rig.policy("'mode':'hard'", false);
        ModelJob job = rig.start(Workload.of("alice", 256, 250, 250));
        rig.time.pass(30_000);
        int reconfigs = rig.node.condor().requests();

        rig.node.kernel().resize(job, 300 * MIB);
        rig.time.pass(300);

        assertThat(job.fate()).isEqualTo("oom-killed");
        rig.time.pass(30_000);
        assertThat(rig.node.condor().requests()).isEqualTo(reconfigs);
        assertThat(rig.findings("action.hold"))
                .singleElement()
                .matches(hold -> hold.summary().contains("page cache not counted"));
        assertThat(rig.findings("oom."))
                .singleElement()
                .matches(kill -> kill.summary().contains("on purpose, by Slotwarden")
                        && job.id().equals(kill.jobId()));
        assertThat(rig.runs()).singleElement().matches(run -> run.end().equals("held") && run.peakBytes() > 256 * MIB);
        assertThat(rig.preview("'mode':'hard'").replay().owners()).containsExactly(new Replay.Owner("alice", 0, 1, 0));
    }

    @ParameterizedTest
    @EnumSource(
            value = ModelCondor.Health.class,
            names = {"SILENT", "OVERRIDDEN", "IGNORES_FLAGS"})
    void thatHoldNeedsNoStartdAndNoBudget(ModelCondor.Health health) {
        Rig rig = new Rig(NODE);
        rig.node.condor().setHealth(health);
        rig.policy("'mode':'hard','maxEndingsPerHour':2", false);
        List<ModelJob> jobs = new ArrayList<>();
        for (int i = 0; i < 5; i++) {
            jobs.add(rig.start(Workload.of("alice", 128, 190, 400).withSeconds(1)));
            rig.time.pass(1500);
        }

        assertThat(jobs).extracting(ModelJob::fate).containsOnly("oom-killed");
        assertThat(rig.findings("agent.")).noneMatch(finding -> finding.is(FindingKind.AGENT_ENDING_CAP));
    }

    @Test
    void anOperatorsHoldAndAnOperatorsLowerLimitKeepOurOwnReason() {
        Rig rig = new Rig(NODE);
        rig.policy("'mode':'hard'", false);
        ModelJob asked = rig.start(Workload.of("alice", 256, 50, 100));
        ModelJob lowered = rig.start(Workload.of("bob", 256, 50, 100));
        rig.time.pass(3000);
        rig.admin.ask(new Request.Act(1, rig.runId(asked), "hold", null, null, null, "tester"));
        rig.admin.ask(new Request.Act(1, rig.runId(lowered), "set-limit", 100 * MIB, null, null, "tester"));
        rig.node.kernel().resize(lowered, 150 * MIB);
        rig.time.pass(40_000);

        assertThat(asked.fate()).startsWith("held: Held by tester");
        assertThat(lowered.fate()).startsWith("held: Used").contains("the limit is 100 MiB");
    }

    @Test
    void whereSwapIsAllowedAndIgnoredAJobIsPagedOutAndCompletes() {
        Rig rig = new Rig(WITH_SWAP);
        rig.policy("'mode':'hard','swap':'ignore'", false);
        ModelJob job =
                rig.start(Workload.of("alice", 256, 400, 100).withCacheMiB(600).withSeconds(60));
        rig.time.pass(30_000);
        assertThat(job.swappedBytes()).isEqualTo(144 * MIB);

        rig.restart();
        rig.time.pass(40_000);
        assertThat(job.fate()).isEqualTo("completed");
        assertThat(rig.kinds()).contains("action.page-out").doesNotContain("action.hold");
    }

    @Test
    void aJobThatWasPagedOutGetsItsCacheBackWhenItShrinks() {
        Rig rig = new Rig(WITH_SWAP);
        rig.policy("'mode':'hard','swap':'ignore'", false);
        ModelJob job = rig.start(Workload.of("alice", 256, 400, 100).withCacheMiB(600));
        rig.time.pass(20_000);
        rig.node.kernel().resize(job, 50 * MIB);
        rig.time.pass(20_000);

        assertThat(job.limit().bytes()).isGreaterThan(850 * MIB);
    }

    @Test
    void whereSwapIsForbiddenOrRunsOutTheJobIsHeld() {
        for (Rig rig : List.of(new Rig(NODE.withSwapBytes(GIB)), new Rig(WITH_SWAP.withSwapBytes(64 * MIB)))) {
            rig.policy("'mode':'hard','swap':'ignore'", false);
            ModelJob job = rig.start(Workload.of("alice", 256, 400, 100));
            rig.time.pass(20_000);
            assertThat(job.fate()).isEqualTo("oom-killed");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"hard", "soft"})
    void oneOwnersOverrunsLeaveReliefForTheNode(String mode) {
        Rig rig = new Rig(false);
        rig.policy("'mode':'soft','maxEndingsPerHour':4,'overrides':[{'owner':'alice','mode':'" + mode + "'}]", false);
        for (int i = 0; i < 4; i++) {
            ModelJob overrun = rig.start(Workload.of("alice", 256, 7850, 1000));
            rig.time.pass(60_000);
            assertThat(overrun.fate()).startsWith("held");
        }
        rig.restart();

        ModelJob over = rig.start(Workload.of("bob", 256, 3000, 1000));
        rig.time.pass(10_000);
        rig.node.kernel().setService("squid.service", 4800 * MIB);
        rig.time.pass(30_000);

        assertThat(over.fate()).contains("the node ran short of memory");
    }

    @Test
    void aDriversMemoryIsInTheFiguresThePeakAndThePreview() {
        Rig rig = new Rig(false);
        ModelJob job = rig.start(Workload.of("alice", 1024, 100, 100));
        ModelJob usual = rig.start(Workload.of("bob", 1024, 1020, 1000));
        rig.node.kernel().setDriverMemory(job, 3 * GIB);
        rig.node.kernel().setDriverMemory(usual, 12 * MIB);
        rig.time.pass(130_000);

        assertThat(rig.admin.ask(new Request.GetReport(1), NodeReport.class).slots())
                .extracting(slot -> Figure.KERNEL.in(slot.figures()))
                .containsExactly(3 * GIB, 0L);
        assertThat(rig.runs().get(0).peakBytes()).isBetween(3 * GIB, 3 * GIB + 100 * MIB);
        assertThat(((Number) rig.open("job.over-limit").evidence().get("usedBytes")).longValue())
                .isBetween(3 * GIB, 3 * GIB + 100 * MIB);
        PolicyPreview preview = rig.preview("'mode':'hard'");
        assertThat(preview.overLimit())
                .extracting(PolicyPreview.OverLimit::jobId)
                .containsExactly(job.id());
        assertThat(preview.replay().jobs()).extracting(Replay.Verdict::jobId).containsExactly(job.id());

        rig.policy("'mode':'hard'", true);
        rig.time.pass(30_000);
        assertThat(job.fate()).contains("with 3,055 MiB that the kernel or a driver holds for it");
        assertThat(usual.fate()).isNull();
    }

    @Test
    void inSoftModeTheCeilingFollowsADriversMemory() {
        Rig rig = new Rig(false);
        rig.policy("'mode':'soft'", false);
        ModelJob job = rig.start(Workload.of("alice", 256, 100, 100));
        for (long mib = 100; mib <= 6000; mib += 100) {
            rig.time.pass(500);
            rig.node.kernel().setDriverMemory(job, mib * MIB);
        }
        rig.time.pass(5000);

        assertThat(job.fate()).isNull();
    }
}
