package org.slotwarden.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.slotwarden.protocol.text.Sizes.GIB;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.slotwarden.core.policy.HoldCode;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.model.Fix;
import org.slotwarden.protocol.model.PolicyPreview;
import org.slotwarden.protocol.model.Severity;
import org.slotwarden.protocol.wire.Request;
import org.slotwarden.simulator.model.ModelCondor;
import org.slotwarden.simulator.model.ModelJob;
import org.slotwarden.simulator.model.NodeSetup;
import org.slotwarden.simulator.model.Workload;

/** Which hold a job gets where HTCondor sets no limit, and what that costs the startd. */
class HoldRouteTest {
    private final Rig rig =
            new Rig(NodeSetup.of(8 * GIB).with("NUM_SLOTS_TYPE_1", "1").with("CGROUP_MEMORY_LIMIT_POLICY", "none"));

    private ModelJob overrun(HoldCode awaited) {
        ModelJob job = rig.start(Workload.of("alice", 128, 200, 100));
        rig.node.condor().setAwaitedCode(job, awaited);
        return job;
    }

    @ParameterizedTest
    @CsvSource({"auto, 9001 102 34", "34, 34 34 34", "102, 102 102 102", "9001, 9001 9001 9001"})
    void aJobGetsTheCodeThatItWaitsForUnlessThePolicyForcesOne(String setting, String codes) {
        rig.policy("'mode':'hard','holdCode':'" + setting + "'", false);
        List<ModelJob> jobs = Stream.of(HoldCode.OWN, HoldCode.RETRY, HoldCode.OUT_OF_MEMORY)
                .map(this::overrun)
                .toList();
        rig.time.pass(30_000);
        assertThat(jobs)
                .extracting(job ->
                        "oom-killed".equals(job.fate()) ? "34" : job.heldWith().label())
                .containsExactly(codes.split(" ", -1));
        assertThat(rig.findings("action.fallback"))
                .allMatch(kill -> kill.summary().endsWith("HTCondor's own hold, code 34."));
        assertThat(rig.findings("oom."))
                .hasSameSizeAs(rig.findings("action.fallback"))
                .allMatch(kill -> kill.ownerNote().contains("its limit is 128 MiB"));
    }

    @Test
    void aJobThatTheKernelCannotTakeGetsTheNearestHold() {
        rig.policy("'mode':'hard'", false);
        ModelJob job = overrun(HoldCode.OUT_OF_MEMORY);
        rig.node.kernel().escape(job);
        rig.time.pass(200_000);
        assertThat(job.heldWith()).isEqualTo(HoldCode.RETRY);
    }

    @Test
    void fiftyOverrunsInAMinuteCostAHandfulOfReconfigs() {
        rig.policy("'mode':'hard'", false);
        rig.time.pass(1000);
        int before = rig.node.condor().requests();
        List<ModelJob> jobs = new ArrayList<>();
        for (int i = 0; i < 50; i++) {
            jobs.add(overrun(HoldCode.OWN));
            rig.time.pass(1190);
        }
        rig.time.pass(900_000);
        assertThat(jobs).extracting(ModelJob::heldWith).containsOnly(HoldCode.OWN);
        assertThat(rig.node.condor().requests() - before).isEqualTo(5);
    }

    @Test
    void jobsThatTheKernelTakesCostNoFurtherReconfig() {
        rig.policy("'mode':'hard'", false);
        rig.node.condor().setHealth(ModelCondor.Health.IGNORES_FLAGS);
        List<ModelJob> jobs = new ArrayList<>();
        for (int i = 0; i < 5; i++) {
            jobs.add(overrun(HoldCode.OWN));
            rig.time.pass(3000);
        }
        rig.time.pass(20_000);
        int before = rig.node.condor().requests();
        rig.time.pass(100_000);
        assertThat(jobs).extracting(ModelJob::fate).containsOnly("oom-killed");
        assertThat(rig.node.condor().requests()).isEqualTo(before);
    }

    @Test
    void aHoldThatIsCalledOffDoesNotWaitItsTurn() {
        rig.policy("'mode':'hard','holdTimeoutSeconds':60", false);
        rig.node.condor().setHealth(ModelCondor.Health.IGNORES_FLAGS);
        ModelJob asked = rig.start(Workload.of("bob", 128, 100, 100));
        rig.time.pass(3000);
        rig.admin.ask(new Request.Act(1, rig.runId(asked), "requeue", null, null, null, "tester"));
        rig.time.pass(55_000);
        ModelJob over = overrun(HoldCode.OWN);
        rig.time.pass(4000);
        assertThat(rig.node.condor().flags()).hasSize(2);
        rig.time.pass(2000);
        rig.node.condor().setHealth(ModelCondor.Health.WELL);
        rig.time.pass(10_000);
        assertThat(over.heldWith()).isEqualTo(HoldCode.OWN);
        assertThat(asked.fate()).isNull();
    }

    @Test
    void aPreviewNamesWhatWouldDefeatTheHoldsAndWhoseRulesAForcedCodeWouldBreak() {
        ModelJob waits = rig.start(Workload.of("alice", 128, 50, 100));
        rig.node.condor().setAwaitedCode(waits, HoldCode.OUT_OF_MEMORY);
        rig.node.condor().setAwaitedCode(rig.start(Workload.of("bob", 128, 50, 100)), HoldCode.RETRY);
        rig.time.pass(5000);
        assertThat(warnings("'mode':'hard'")).isEmpty();
        assertThat(warnings("'mode':'hard','holdCode':102"))
                .singleElement()
                .asString()
                .endsWith("subcode 102: " + waits.id() + ".");
        rig.node.kernel().config().override("SLOT_TYPE_1_PREEMPT", "false");
        assertThat(warnings("'mode':'observe'")).isEmpty();
        assertThat(warnings("'mode':'soft'"))
                .singleElement()
                .asString()
                .contains("SLOT_TYPE_1_PREEMPT is set at /etc/condor/condor_config.local");
    }

    @Test
    void closingAndReopeningSucceedOnlyOnceTheSlotsHaveFollowed() {
        Request close = new Request.ApplyFix(1, new Fix(Fix.CLOSE_NODE, null, null, null), "because", "tester");
        rig.node.condor().setHealth(ModelCondor.Health.SILENT);
        assertThat(rig.admin.ask(close).error()).contains("may still take jobs");
        rig.node.condor().setHealth(ModelCondor.Health.WELL);
        rig.time.pass(60_000);
        assertThat(rig.node.condor().takesJobs()).isFalse();

        rig.node.condor().setHealth(ModelCondor.Health.SILENT);
        assertThat(rig.admin
                        .ask(new Request.ApplyFix(1, new Fix(Fix.REOPEN_NODE, null, null, null), null, "tester"))
                        .error())
                .contains("may still be closed");
        rig.node.condor().setHealth(ModelCondor.Health.WELL);
        rig.time.pass(60_000);
        assertThat(rig.node.condor().takesJobs()).isTrue();

        rig.node.kernel().config().override("SLOT_TYPE_1_START", "true");
        assertThat(rig.admin.ask(close).error())
                .contains("may still take jobs", "SLOT_TYPE_1_START", "condor_config.local");
    }

    @Test
    void aStartdThatHasNotStartedYetIsNoFaultUntilAJobRuns() {
        rig.policy("'mode':'hard'", false);
        rig.node.condor().setHealth(ModelCondor.Health.SILENT);
        rig.restart();
        rig.time.pass(90_000);
        assertThat(rig.kinds()).doesNotContain("agent.hold-route");

        rig.start(Workload.of("alice", 128, 50, 100));
        rig.time.pass(5000);
        assertThat(rig.open("agent.hold-route").severity()).isEqualTo(Severity.CRITICAL);
    }

    private List<String> warnings(String changes) {
        return rig
                .admin
                .ask(new Request.PreviewPolicy(1, Rig.json(changes), null), PolicyPreview.class)
                .warnings()
                .stream()
                .filter(warning ->
                        !warning.is(FindingKind.CONFIG_CACHE_COUNTED) && !warning.is(FindingKind.CONFIG_STRICTER))
                .map(Finding::summary)
                .toList();
    }
}
