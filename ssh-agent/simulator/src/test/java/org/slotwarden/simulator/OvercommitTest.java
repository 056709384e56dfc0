package org.slotwarden.simulator;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.slotwarden.protocol.text.Sizes.GIB;
import static org.slotwarden.protocol.text.Sizes.MIB;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.slotwarden.core.condor.OvercommitConfig;
import org.slotwarden.core.overcommit.Tolerance;
import org.slotwarden.protocol.model.CapacityDay;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.NodeHealth;
import org.slotwarden.protocol.model.OvercommitTotals;
import org.slotwarden.protocol.model.PolicyPreview;
import org.slotwarden.protocol.model.SubmitRules;
import org.slotwarden.protocol.wire.Request;
import org.slotwarden.simulator.model.ModelCondor;
import org.slotwarden.simulator.model.ModelJob;
import org.slotwarden.simulator.model.NodeSetup;
import org.slotwarden.simulator.model.Workload;
import org.slotwarden.simulator.pool.StartdGate;

/** The node has 8 GiB, of which HTCondor hands out 6. */
class OvercommitTest {
    private static final String ON = "'mode':'hard','safeOvercommit':2.5,'nodeReserve':'1G'";
    private static final long BASE = 6 * GIB;
    private static final long MINUTE = 60_000;
    private static final Workload THIRD = Workload.of("alice", 1024, 340, 100).withSeconds(36_000);

    private final List<ModelJob> jobs = new ArrayList<>();
    private Rig rig = new Rig(true);
    private StartdGate gate;

    private void turnOn(long swapGiB) {
        rig = new Rig(NodeSetup.of(8 * GIB).withSwapBytes(swapGiB * GIB));
        turnOn();
    }

    private void turnOn() {
        rig.time.pass(5000);
        rig.policy(ON, false);
        rig.node.condor().restartStartdPeacefully();
        rig.time.pass(6 * MINUTE);
        gate = new StartdGate(rig.node.condor(), BASE, rig.time, () -> rig.agent.snapshot());
    }

    private List<ModelJob> running() {
        return jobs.stream().filter(job -> job.fate() == null).toList();
    }

    private boolean admits(long requestMiB, Tolerance tolerance) {
        return gate.admits(running().stream().mapToLong(ModelJob::requestBytes).sum(), requestMiB * MIB, tolerance);
    }

    private ModelJob start(Workload workload, Tolerance tolerance) {
        ModelJob job = rig.node.kernel().start(workload, (jobs.size() + 1) + ".0");
        StartdGate.setTolerance(rig.node.condor(), job, tolerance);
        jobs.add(job);
        return job;
    }

    private void fill(Workload workload, Tolerance tolerance, int minutes) {
        for (int round = 0; round < minutes * 2; round++) {
            while (admits(workload.requestMiB(), tolerance)) start(workload, tolerance);
            rig.time.pass(MINUTE / 2);
        }
    }

    private void growAll() {
        running().forEach(job -> rig.node.kernel().resize(job, job.requestBytes()));
    }

    private void leaveAvailable(long mib) {
        rig.node.kernel().setService("squid.service", rig.node.kernel().availableBytes() - mib * MIB);
    }

    @Test
    void fromAColdStartItPacksByWhatTheNodeUses() {
        turnOn();
        fill(THIRD, Tolerance.REQUEUE, 1);
        assertThat(running()).hasSize(6);
        fill(THIRD, Tolerance.REQUEUE, 15);
        assertThat(running().size()).isBetween(13, 15);
        assertThat(rig.kinds()).containsOnly("policy.changed");
        assertThat(rig.findings("config.overcommit")).isEmpty();
        assertThat(rig.subscribe(null).roster().health().overcommitted())
                .isEqualTo(new NodeHealth.Overcommitted(running().size() * GIB, BASE));
    }

    @Test
    void whenTheWorkloadChangesAtOnceItStopsLettingJobsIn() {
        turnOn(16);
        fill(THIRD.withSeconds(300), Tolerance.PARKING, 30);
        fill(Workload.of("bob", 1024, 1000, 100).withSeconds(300), Tolerance.PARKING, 30);
        assertThat(jobs).extracting(ModelJob::fate).containsOnly(null, "completed");
        assertThat(running()).hasSizeBetween(5, 6).noneMatch(ModelJob::frozen);
    }

    @ParameterizedTest
    @CsvSource({"0,PARKING,true,6", "3,PARKING,true,9", "16,NONE,true,6", "0,REQUEUE,false,6", "3,REQUEUE,false,9"})
    void claimsAboveTheNodesOwnStayWithinWhatCouldBeTakenBack(
            long swapGiB, Tolerance tolerance, boolean requeues, int most) {
        turnOn(swapGiB);
        rig.policy("'allowRequeues':" + requeues, false);
        fill(THIRD, tolerance, 30);
        assertThat(running()).hasSize(most);
    }

    @Test
    void aJobThatCanBearNothingStillGetsInBesideJobsThatCan() {
        turnOn();
        fill(THIRD, Tolerance.REQUEUE, 30);
        running().subList(0, 3).forEach(rig.node.kernel()::remove);
        rig.time.pass(5000);
        assertThat(admits(1024, Tolerance.NONE)).isTrue();
        assertThat(gate.reusesClaims()).as("a claim's next job could be any").isFalse();
    }

    @Test
    void jobsThatMayRunOnlyOnceAllGrowAndAllComplete() {
        turnOn(16);
        fill(THIRD.withSeconds(3600), Tolerance.PARKING, 20);
        assertThat(running()).hasSize(15);
        growAll();
        rig.time.pass(2 * MINUTE);
        assertThat(rig.subscribe(null).roster().runs().values())
                .anyMatch(run -> run.state().equals("parked"));
        assertThat(rig.findings("node.low-memory"))
                .isNotEmpty()
                .allMatch(low -> low.summary().contains("Safe overcommit has let jobs claim 9,216 MiB more"));
        assertThat(rig.findings("node.reserve")).isEmpty();
        assertThat(admits(1, Tolerance.REQUEUE)).as("parked jobs come first").isFalse();

        Map<ModelJob, Long> ran = jobs.stream().collect(toMap(job -> job, ModelJob::ranMillis));
        rig.time.pass(20 * MINUTE);
        assertThat(jobs).as("each has had a turn").allMatch(job -> job.ranMillis() > ran.get(job));
        rig.time.pass(150 * MINUTE);
        assertThat(jobs).extracting(ModelJob::fate).containsOnly("completed");
        OvercommitTotals totals =
                rig.admin.ask(new Request.GetCapacity(1, 0, null, null), CapacityDay[].class)[0].overcommit();
        assertThat(totals.extraMiBSeconds()).isGreaterThan(600 * 9 * 1024);
        assertThat(totals.parkedSeconds()).isGreaterThan(3600);
        assertThat(totals.lostMiBSeconds()).isZero();
    }

    @Test
    void aJobWithALimitOnItsRunTimeIsNeitherParkedNorRequeued() {
        turnOn(16);
        ModelJob timed = start(Workload.of("bob", 2048, 600, 100), Tolerance.NONE);
        fill(THIRD, Tolerance.REQUEUE, 20);
        growAll();
        rig.time.pass(30 * MINUTE);
        assertThat(jobs).extracting(ModelJob::fate).containsOnlyNulls();
        assertThat(rig.findings("action.park"))
                .isNotEmpty()
                .noneMatch(park -> timed.id().equals(park.jobId()));
    }

    @Test
    void withNoSwapTheJobsWithLeastWorkThatCanBearItAreRequeued() {
        turnOn();
        rig.policy("'maxEndingsPerHour':1", false);
        fill(THIRD, Tolerance.REQUEUE, 4);
        ModelJob once = start(THIRD, Tolerance.PARKING);
        ModelJob pilot = start(THIRD, Tolerance.REQUEUE);
        rig.node.kernel().countOomKill(pilot);
        fill(THIRD, Tolerance.REQUEUE, 20);
        jobs.forEach(job -> rig.node.kernel().setExitTime(job, 1000));
        growAll();
        rig.time.pass(5 * MINUTE);
        assertThat(jobs).extracting(ModelJob::fate).containsOnly(null, "requeued");
        assertThat(running())
                .contains(once, pilot)
                .hasSize(6)
                .noneMatch(ModelJob::frozen)
                .filteredOn(jobs.subList(0, 6)::contains)
                .hasSize(4);
        assertThat(rig.findings("action.freeze"))
                .noneMatch(freeze -> freeze.summary().contains("hard kill"));
        assertThat(rig.findings("action.requeue"))
                .allMatch(requeue -> requeue.ownerNote().contains("This job was not at fault"));
        assertThat(rig.agent.snapshot().admission().totals().lostMiBSeconds()).isPositive();
    }

    @Test
    void jobsThatIgnoreTheirSoftKillAndGrowOnKillNoOther() {
        turnOn();
        fill(THIRD, Tolerance.REQUEUE, 20);
        jobs.forEach(job -> rig.node.kernel().setExitTime(job, 3_600_000));
        growAll();
        rig.time.pass(60 * MINUTE);
        assertThat(jobs).extracting(ModelJob::fate).containsOnly(null, "requeued");
        assertThat(running()).hasSize(6).noneMatch(ModelJob::frozen);
    }

    @Test
    void swapThatIsTooSlowGivesWayToRequeues() {
        turnOn(16);
        rig.node.kernel().setSwapSpeed(MIB);
        fill(THIRD, Tolerance.REQUEUE, 20);
        growAll();
        rig.time.pass(10 * MINUTE);
        assertThat(jobs).extracting(ModelJob::fate).containsOnly(null, "requeued");
    }

    @Test
    void jobsStayPausedWhileASilentStartdComesBackButNotForEver() {
        turnOn();
        fill(THIRD, Tolerance.REQUEUE, 20);
        rig.node.condor().setHealth(ModelCondor.Health.SILENT);
        leaveAvailable(300);
        rig.time.pass(10 * MINUTE);
        assertThat(jobs).allMatch(ModelJob::frozen);
        rig.time.pass(7 * MINUTE);
        assertThat(jobs.stream().filter(ModelJob::frozen)).hasSizeLessThanOrEqualTo(1);
        rig.node.condor().setHealth(ModelCondor.Health.WELL);
        rig.time.pass(3 * MINUTE);
        assertThat(jobs).extracting(ModelJob::fate).containsOnly(null, "requeued");
        assertThat(running()).noneMatch(ModelJob::frozen);
    }

    @ParameterizedTest
    @CsvSource({"false,0,1024", "true,0,1024", "true,16,1024", "true,0,6144"})
    void aJobWithinWhatTheNodeHandsOutIsLeftAloneInAShortage(boolean restarted, long swapGiB, long requestMiB) {
        if (restarted) turnOn(swapGiB);
        else rig.policy(ON, false);
        ModelJob job = start(Workload.of("alice", requestMiB, requestMiB * 5 / 6, 500), Tolerance.REQUEUE);
        rig.time.pass(MINUTE);
        leaveAvailable(300);
        rig.time.pass(5 * MINUTE);
        assertThat(job.fate()).isNull();
        assertThat(rig.findings("action.")).isEmpty();
        assertThat(rig.open("node.low-memory").summary()).doesNotContain("overcommit");
    }

    @Test
    void jobsThatTheStartdLetInBeforeItsRestartAreNotExtraThoughTheReserveWasRaised() {
        for (int i = 0; i < 6; i++) start(THIRD, Tolerance.REQUEUE);
        rig.time.pass(5000);
        rig.policy(ON + ",'htcondor.RESERVED_MEMORY':4096", false);
        rig.time.pass(MINUTE);
        leaveAvailable(300);
        rig.time.pass(MINUTE);
        assertThat(rig.findings("action.")).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(
            value = {
                "'mode':'observe'|0",
                "'mode':'observe'|16",
                "'safeOvercommit':1|0",
                "'mode':'observe';'safeOvercommit':1|16"
            },
            delimiter = '|',
            quoteCharacter = '"')
    void extraJobsStayProtectedWhenItIsSwitchedOffAndAcrossARestart(String change, long swapGiB) {
        turnOn(swapGiB);
        fill(THIRD, swapGiB > 0 ? Tolerance.PARKING : Tolerance.REQUEUE, 20);
        rig.policy(change.replace(';', ','), false);
        rig.time.pass(MINUTE);
        rig.restart();
        running().subList(0, 2).forEach(rig.node.kernel()::remove);
        rig.time.pass(MINUTE);
        assertThat(admits(1024, Tolerance.REQUEUE)).isFalse();
        growAll();
        rig.time.pass(2 * MINUTE);
        rig.restart();
        rig.time.pass(10 * MINUTE);
        assertThat(jobs).extracting(ModelJob::fate).containsOnly(null, "removed", swapGiB > 0 ? null : "requeued");
    }

    @ParameterizedTest
    @ValueSource(longs = {0, 16})
    void jobsThatWouldGrowWhileTheAgentRestartsWaitForIt(long swapGiB) {
        turnOn(swapGiB);
        fill(THIRD, swapGiB > 0 ? Tolerance.PARKING : Tolerance.REQUEUE, 20);
        rig.kill();
        growAll();
        rig.time.pass(MINUTE + 50_000);
        assertThat(jobs).extracting(ModelJob::fate).containsOnlyNulls();
        rig.restart();
        rig.time.pass(10 * MINUTE);
        assertThat(jobs).extracting(ModelJob::fate).containsOnly(null, swapGiB > 0 ? null : "requeued");
        assertThat(rig.findings("action.thaw").get(0).summary())
                .startsWith("Thawed " + jobs.size() + " jobs after a pause: the agent has restarted");
    }

    @Test
    void aCrashPausesNoJobUnlessTheNodeIsOvercommitted() {
        turnOn();
        fill(THIRD, Tolerance.REQUEUE, 20);
        jobs.stream().skip(2).forEach(rig.node.kernel()::remove);
        rig.time.pass(MINUTE);
        rig.kill();
        assertThat(running()).hasSize(2).noneMatch(ModelJob::frozen);
    }

    @Test
    void aJobThatIsOverInObserveDoesNotKeepRoomFromBeingMade() {
        rig = new Rig(false);
        turnOn();
        rig.policy("'overrides':[{'owner':'bob','mode':'observe'}]", false);
        ModelJob over = start(Workload.of("bob", 512, 900, 100), Tolerance.PARKING);
        fill(THIRD, Tolerance.REQUEUE, 20);
        jobs.stream().skip(1).forEach(job -> rig.node.kernel().resize(job, GIB));
        rig.time.pass(5 * MINUTE);
        assertThat(jobs).extracting(ModelJob::fate).containsOnly(null, "requeued");
        assertThat(over.fate()).isNull();
    }

    @Test
    void aPauseThatFailsDoesNotKeepAJobFromBeingHeld() {
        turnOn();
        fill(THIRD, Tolerance.REQUEUE, 20);
        ModelJob first = jobs.get(0);
        rig.node.kernel().refuseFreezes(first, true);
        leaveAvailable(480);
        rig.time.pass(2000);
        assertThat(rig.findings("action.failed"))
                .singleElement()
                .matches(failure -> first.id().equals(failure.jobId()));
        rig.node.kernel().refuseFreezes(first, false);
        rig.node.kernel().setService("squid.service", 0);
        rig.node.kernel().resize(first, 1100 * MIB);
        rig.time.pass(20_000);
        assertThat(rig.findings("action.hold"))
                .singleElement()
                .matches(hold -> first.id().equals(hold.jobId()));
    }

    @ParameterizedTest
    @CsvSource({"16,so none need be killed.", "0,the kernel will kill some."})
    void aStopMakesExtraJobsSafeOrSaysWhatIsAtRisk(long swapGiB, String said) {
        turnOn(swapGiB);
        fill(THIRD, Tolerance.REQUEUE, 20);
        CompletableFuture<Void> stopped = rig.agent.stop();
        rig.time.pass(10_000);
        assertThat(stopped).isDone();
        assertThat(rig.findings("action.unprotected"))
                .singleElement()
                .matches(left -> left.summary().endsWith(said));
        rig.kill();
        growAll();
        rig.time.pass(MINUTE);
        assertThat(jobs.stream().anyMatch(job -> "oom-killed".equals(job.fate())))
                .isEqualTo(swapGiB == 0);
    }

    /** HTCondor 23 leaves such a macro unexpanded, and its startd then dies of the syntax error. */
    @Test
    void noMacroHasADefaultThatAnOlderHtcondorCannotRead() {
        turnOn();
        assertThat(rig.node.condor().knobFile())
                .contains("$(CLAIM_WORKLIFE:")
                .doesNotContainPattern("\\$\\([\\w.]+:[\\w$()]*?[-+]");
    }

    @Test
    void turnedOffItKeepsTheStartdToItsOwnMemoryUntilThatHasRestarted() {
        turnOn();
        rig.policy("'safeOvercommit':1", false);
        rig.time.pass(10 * MINUTE);
        assertThat(OvercommitConfig.in(rig.node.condor().knobFile()))
                .isEqualTo(new OvercommitConfig(6144, 0, false, 0));
        assertThat(rig.open("config.restart-pending").summary()).contains("6,144 MiB");
        rig.node.condor().restartStartdPeacefully();
        rig.time.pass(6 * MINUTE);
        assertThat(rig.node.condor().knobFile()).isEmpty();
    }

    @Test
    void aStartdThatTakesMoreThanItWasAllowedIsNoLongerTrusted() {
        turnOn();
        fill(Workload.of("alice", 1024, 1000, 100), Tolerance.REQUEUE, 5);
        start(THIRD, Tolerance.REQUEUE);
        rig.time.pass(MINUTE);
        assertThat(rig.open("config.overcommit-bypassed").summary()).contains("7,168 MiB");
        assertThat(rig.node.condor().knobFile())
                .doesNotContain("SlotwardenAllowedMiB")
                .contains("SLOTWARDEN_ADMITS");
    }

    @Test
    void aRestartOfTheAgentIsNotTakenForThatAndLosesNoGain() {
        turnOn();
        fill(THIRD.withSeconds(600), Tolerance.REQUEUE, 25);
        rig.restart();
        fill(THIRD.withSeconds(600), Tolerance.REQUEUE, 25);
        assertThat(rig.findings("config.overcommit")).isEmpty();
        assertThat(running().size()).isGreaterThan(11);
    }

    @ParameterizedTest
    @CsvSource({
        "NUM_SLOTS,4,single partitionable slot",
        "START,true,START is set at",
        "CLAIM_WORKLIFE,3600,CLAIM_WORKLIFE is set at",
        "MEMORY,8000,takes MEMORY from another file"
    })
    void aSiteThatItCannotBeSafeOnGetsNoExtraMemory(String knob, String value, String why) {
        rig.node.kernel().config().override(knob, value);
        rig.restart();
        turnOn();
        assertThat(rig.agent.snapshot().ads().advertisedBytes()).isLessThanOrEqualTo(BASE);
        assertThat(rig.open("config.overcommit-off").summary()).contains(why);
    }

    @Test
    void thePreviewEstimatesWhatAdmissionThenDoes() {
        for (int i = 0; i < 6; i++) start(THIRD, Tolerance.REQUEUE);
        rig.time.pass(120 * MINUTE);
        PolicyPreview calm = rig.preview(ON);
        assertThat(calm.restart().nextBytes()).isEqualTo(15 * GIB);
        assertThat(calm.replay().overcommit().jobs()).isBetween(5.5, 6.0);
        assertThat(calm.replay().overcommit().extraJobs()).isBetween(7.0, 9.0);
        assertThat(calm.replay().overcommit().requeues()).isZero();
        assertThat(rig.preview(ON + ",'allowRequeues':false")
                        .replay()
                        .overcommit()
                        .extraJobs())
                .isZero();

        rig.node.kernel().setService("squid.service", 3 * GIB);
        rig.time.pass(5 * MINUTE);
        assertThat(rig.preview(ON).replay().overcommit().requeues()).isPositive();
    }

    @Test
    void thePreviewSaysWhatSwapAllowsAndProposesToForbidRequeues() {
        rig = new Rig(NodeSetup.of(8 * GIB).withSwapBytes(3 * GIB));
        start(THIRD, Tolerance.PARKING);
        rig.time.pass(5000);
        List<SubmitRules> schedd = List.of(new SubmitRules("ap1", Map.of("SYSTEM_PERIODIC_REMOVE", "JobRunCount > 1")));
        PolicyPreview preview =
                rig.admin.ask(new Request.PreviewPolicy(1, Rig.json(ON), null, schedd), PolicyPreview.class);
        assertThat(preview.site().notes())
                .contains(
                        "Jobs that may run only once may claim up to 9,216 MiB (1.5 times), as far as swap has room to park them. Another 6,144 MiB of swap would raise that to 2.5 times.",
                        "Of what the running jobs claim, 0% could be requeued, 100% only parked, and 0% neither.");
        assertThat(preview.warnings())
                .extracting(Finding::summary)
                .containsExactly(
                        "SYSTEM_PERIODIC_REMOVE on ap1 may end a job for having been requeued. Set allowRequeues to false, so that jobs are only parked.");
    }
}
