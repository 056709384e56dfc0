package org.slotwarden.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.slotwarden.protocol.text.Sizes.GIB;
import static org.slotwarden.protocol.text.Sizes.MIB;

import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.slotwarden.protocol.model.Limit;
import org.slotwarden.protocol.model.PolicyPreview;
import org.slotwarden.protocol.wire.Request;
import org.slotwarden.protocol.wire.Wire;
import org.slotwarden.simulator.model.ModelCondor;
import org.slotwarden.simulator.model.ModelJob;
import org.slotwarden.simulator.model.NodeSetup;
import org.slotwarden.simulator.model.Workload;

/** The agent's logic. What the kernel and HTCondor really do is for the lab to show. */
class EnforcementTest {
    private final Rig rig = new Rig(false);

    @Test
    void aFreshAgentWritesNothingAndRecordsWhatItWouldHaveDone() {
        ModelJob job = rig.start(Workload.of("alice", 256, 400, 100));
        rig.time.pass(60_000);
        assertThat(job.fate()).isNull();
        assertThat(job.limit()).isEqualTo(Limit.UNLIMITED);
        assertThat(rig.node.condor().flags()).isNull();
        assertThat(rig.node.untilReboot().names()).isEmpty();
        assertThat(rig.kinds()).containsExactlyInAnyOrder("action.would-hold", "job.over-limit");
    }

    @Test
    void hardHoldsAFastJobCloseToItsLimit() {
        rig.policy("'mode':'hard'", false);
        ModelJob fast = rig.start(Workload.of("alice", 1024, 4000, 1000));
        ModelJob reader = rig.start(Workload.of("bob", 256, 250, 500).withCacheMiB(3000));
        rig.time.pass(20_000);
        assertThat(fast.fate()).matches("held: Used 1,0[23]\\d MiB .* the limit is 1,024 MiB\\..*");
        assertThat(reader.fate()).isNull();
        assertThat(reader.limit().bytes()).isGreaterThan(3250 * MIB);
    }

    @Test
    void thePreviewNamesExactlyTheJobsThatAreThenHeld() throws IOException {
        ModelJob over = rig.start(Workload.of("alice", 256, 400, 400));
        ModelJob within = rig.start(Workload.of("alice", 256, 255, 400).withCacheMiB(900));
        ModelJob exempt = rig.start(Workload.of("bob", 256, 400, 400));
        rig.time.pass(5000);
        String changes = "'mode':'hard','overrides':[{'owner':'bob','mode':'observe'}]";
        PolicyPreview preview = Wire.read(
                rig.admin
                        .ask(new Request.PreviewPolicy(1, Rig.json(changes), null))
                        .result(),
                PolicyPreview.class);
        assertThat(preview.overLimit())
                .extracting(PolicyPreview.OverLimit::jobId, PolicyPreview.OverLimit::outcome)
                .containsExactly(tuple(over.id(), "hold"));
        rig.policy(changes, true);
        rig.time.pass(10_000);
        assertThat(over.fate()).startsWith("held");
        assertThat(Stream.of(within, exempt).map(ModelJob::fate)).containsOnlyNulls();
    }

    @Test
    void runningJobsStaySparedAcrossARestartAndALaterChange() {
        ModelJob old = rig.start(Workload.of("alice", 256, 400, 400));
        rig.time.pass(5000);
        rig.policy("'mode':'hard'", false);
        rig.restart();
        rig.policy("'graceSeconds':1", false);
        ModelJob fresh = rig.start(Workload.of("alice", 256, 400, 400));
        rig.time.pass(20_000);
        assertThat(old.fate()).isNull();
        assertThat(fresh.fate()).startsWith("held");
    }

    @Test
    void softHoldsOneJobAtATimeAndOnlyAsManyAsTheNodeNeeds() {
        rig.policy("'mode':'soft'", false);
        ModelJob within = rig.start(Workload.of("alice", 4096, 4000, 2000));
        ModelJob slightly = rig.start(Workload.of("alice", 256, 900, 500));
        ModelJob far = rig.start(Workload.of("bob", 256, 2500, 500));
        rig.time.pass(30_000);
        assertThat(Stream.of(within, slightly, far).map(ModelJob::fate)).containsOnlyNulls();
        rig.node.kernel().setService("squid.service", 400 * MIB);
        rig.time.pass(30_000);
        assertThat(far.fate()).contains("the node ran short of memory");
        assertThat(Stream.of(within, slightly).map(ModelJob::fate)).containsOnlyNulls();
    }

    @Test
    void aStartdThatIgnoresFlagsLeadsToTheKernelOnlyForAJobThatIsOver() {
        rig.policy("'mode':'hard'", false);
        rig.node.condor().setHealth(ModelCondor.Health.IGNORES_FLAGS);
        ModelJob over = rig.start(Workload.of("alice", 256, 400, 400));
        ModelJob within = rig.start(Workload.of("bob", 256, 100, 400));
        assertThat(rig.admin
                        .ask(new Request.Act(1, rig.runId(within), "hold", null, null, null, null))
                        .error())
                .isNull();
        rig.time.pass(55_000);
        assertThat(Stream.of(over, within)).allMatch(ModelJob::frozen);
        rig.time.pass(10_000);
        assertThat(over.fate()).isEqualTo("oom-killed");
        assertThat(within.fate()).isNull();
        assertThat(within.frozen()).isFalse();
        assertThat(rig.kinds()).contains("action.fallback", "action.abandoned");
    }

    @Test
    void whereAnOomVictimWouldLeaveAsCompletedTheKernelIsNotUsed() {
        Rig old = new Rig(NodeSetup.of(8 * GIB).running("24.0.7", 1));
        old.policy("'mode':'hard'", false);
        old.node.condor().setHealth(ModelCondor.Health.IGNORES_FLAGS);
        ModelJob job = old.start(Workload.of("alice", 256, 290, 100));
        old.time.pass(100_000);
        assertThat(job.fate()).isNull();
        assertThat(job.frozen()).isFalse();
        assertThat(old.kinds()).contains("action.abandoned").doesNotContain("action.fallback");
    }

    @Test
    void aJobThatTheStartdNeverNamedIsThawedAndNotKilledByUs() {
        Rig limited = new Rig(true);
        limited.policy("'mode':'hard','holdCode':9001", false);
        limited.time.pass(1000);
        limited.node.condor().setHealth(ModelCondor.Health.SILENT);
        ModelJob job = limited.start(Workload.of("alice", 256, 290, 400));
        limited.time.pass(5000);
        assertThat(job.frozen()).isTrue();
        assertThat(limited.subscribe(null).roster().node().notes())
                .singleElement()
                .asString()
                .contains("The startd does not answer");
        limited.time.pass(70_000);
        assertThat(job.frozen()).isFalse();
        assertThat(job.fate()).isNull();
    }

    @Test
    void theHourlyCapHoldsAcrossARestartAndThenLifts() {
        rig.policy("'mode':'hard','maxEndingsPerHour':1", false);
        rig.start(Workload.of("alice", 256, 300, 400));
        rig.time.pass(20_000);
        rig.restart();
        ModelJob second = rig.start(Workload.of("alice", 256, 300, 400).withSeconds(9000));
        rig.time.pass(3_500_000);
        assertThat(second.fate()).isNull();
        assertThat(rig.kinds()).containsOnlyOnce("agent.ending-cap");
        rig.time.pass(100_000);
        assertThat(second.fate()).startsWith("held");
    }

    @Test
    void aBrokenRouteStartsNoHoldUntilItIsMended() {
        rig.node.condor().setHealth(ModelCondor.Health.OVERRIDDEN);
        rig.policy("'mode':'hard'", false);
        ModelJob job = rig.start(Workload.of("alice", 256, 300, 100));
        rig.time.pass(100_000);
        assertThat(job.frozen()).isFalse();
        assertThat(rig.kinds()).contains("agent.hold-route").doesNotContain("action.hold");
        rig.node.condor().setHealth(ModelCondor.Health.WELL);
        rig.time.pass(40_000);
        assertThat(job.fate()).startsWith("held");
    }

    @Test
    void aStopRestoresWhatFitsEvenAfterARestart() {
        Rig limited = new Rig(true);
        limited.policy("'mode':'hard','factor':2", false);
        ModelJob fits = limited.start(Workload.of("alice", 256, 200, 400).withCacheMiB(900));
        ModelJob tooBig = limited.start(Workload.of("bob", 256, 400, 400));
        limited.time.pass(10_000);
        limited.restart();
        limited.time.pass(5000);
        assertThat(fits.limit().bytes()).isGreaterThan(GIB);
        CompletableFuture<Void> stopped = limited.agent.stop();
        limited.time.pass(30_000);
        assertThat(stopped).isCompleted();
        assertThat(fits.limit()).isEqualTo(new Limit(256 * MIB));
        assertThat(tooBig.limit().bytes()).isBetween(512 * MIB, 700 * MIB);
        assertThat(Stream.of(fits, tooBig).map(ModelJob::fate)).containsOnlyNulls();
        assertThat(limited.node.condor().flags()).isNull();
        assertThat(limited.kinds()).contains("action.ceiling-kept");
    }

    @Test
    void aRestartWithASilentStartdLeavesEveryCeilingAsItWas() {
        Rig limited = new Rig(true);
        limited.policy("'mode':'hard','allowancePerCore':64,'overrides':[{'owner':'bob','mode':'observe'}]", false);
        ModelJob job = limited.start(Workload.of("alice", 256, 200, 400).withCacheMiB(900));
        limited.time.pass(10_000);
        Limit ceiling = job.limit();
        limited.node.condor().setHealth(ModelCondor.Health.SILENT);
        limited.restart();
        limited.time.pass(100_000);
        assertThat(job.limit()).isEqualTo(ceiling).extracting(Limit::bytes).matches(bytes -> bytes > GIB);
    }

    @Test
    void aPolicyThatClearsAFlaggedJobCallsItsHoldOff() {
        rig.policy("'mode':'hard'", false);
        ModelJob job = rig.start(Workload.of("alice", 256, 400, 400));
        rig.time.pass(4000);
        assertThat(rig.node.condor().flags()).hasSize(1);
        rig.policy("'mode':'soft'", false);
        rig.time.pass(100_000);
        assertThat(job.fate()).isNull();
        assertThat(job.frozen()).isFalse();
    }

    @Test
    void aSlowHoldOfOneJobDoesNotLeaveTheNodeToAnother() {
        rig.policy("'mode':'soft'", false);
        rig.node.condor().setHealth(ModelCondor.Health.IGNORES_FLAGS);
        ModelJob waiting = rig.start(Workload.of("alice", 6000, 5000, 5000));
        rig.admin.ask(new Request.Act(1, rig.runId(waiting), "hold", null, null, null, null));
        ModelJob greedy = rig.start(Workload.of("bob", 256, 9000, 1000));
        rig.time.pass(20_000);
        assertThat(greedy.fate()).isEqualTo("oom-killed");
        assertThat(rig.kinds()).contains("action.fallback").doesNotContain("oom.node");
    }

    @Test
    void nothingIsWrittenThatCouldNotBeRecordedFirst() {
        rig.node.untilReboot().setFull(true);
        rig.policy("'mode':'hard'", false);
        ModelJob job = rig.start(Workload.of("alice", 256, 100, 400));
        rig.time.pass(5000);
        assertThat(job.limit()).isEqualTo(Limit.UNLIMITED);
        assertThat(rig.kinds()).contains("agent.ceiling-failed");
    }

    @Test
    void anOperatorsFreezeEndsByItselfAndNamesOneRun() {
        ModelJob job = rig.start(Workload.of("alice", 256, 100, 400).withSeconds(5));
        String run = rig.runId(job);
        rig.admin.ask(new Request.Act(1, run, "freeze", null, 30, null, null));
        rig.time.pass(29_000);
        assertThat(job.frozen()).isTrue();
        rig.time.pass(10_000);
        assertThat(job.fate()).isEqualTo("completed");
        ModelJob next = rig.start(Workload.of("bob", 256, 100, 400));
        assertThat(rig.admin
                        .ask(new Request.Act(1, run, "freeze", null, null, null, null))
                        .error())
                .contains("has ended");
        assertThat(next.frozen()).isFalse();
    }
}
