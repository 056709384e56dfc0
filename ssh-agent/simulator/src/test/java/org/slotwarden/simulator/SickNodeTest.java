package org.slotwarden.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.slotwarden.protocol.text.Sizes.GIB;

import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.slotwarden.core.condor.AdExpression;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.Severity;
import org.slotwarden.simulator.model.ModelCondor;
import org.slotwarden.simulator.model.ModelJob;
import org.slotwarden.simulator.model.NodeSetup;
import org.slotwarden.simulator.model.Workload;

/** The ways in which a node eats jobs, other than by their memory. */
class SickNodeTest {
    private static final List<String> OWNERS = List.of("alice", "bob", "carol", "dave");

    private final Rig rig = new Rig(NodeSetup.of(64 * GIB));

    private void run(String owner, long seconds, int status) {
        rig.node
                .faults()
                .setExitStatus(rig.start(Workload.of(owner, 128, 10, 100).withSeconds(seconds)), status);
    }

    private List<Finding> aboveAdvice() {
        return rig.findings("").stream()
                .filter(finding -> finding.severity() != Severity.ADVICE)
                .toList();
    }

    @Test
    void jobsOfSeveralOwnersThatFailAlikeAreABlackHole() {
        rig.policy("'closeOn':'recommended'", false);
        for (int job = 0; job < 60; job++) {
            run(OWNERS.get(job % 4), 2, job < 30 ? 0 : 127);
            rig.time.pass(5000);
        }
        rig.time.pass(60_000);
        assertThat(rig.open("node.black-hole").summary()).contains("with exit status 127", "4 owners");
        assertThat(rig.node.condor().takesJobs()).isFalse();
        rig.time.pass(900_000);
        assertThat(rig.node.condor().takesJobs()).isTrue();
    }

    @Test
    void hundredsOfShortJobsOfWhichATenthFailRaiseNothing() {
        rig.policy("'closeOn':'recommended'", false);
        Random random = new Random(1);
        for (int wave = 0; wave < 6; wave++) {
            for (int job = 0; job < 120; job++) {
                boolean fails = random.nextInt(10) == 0;
                run(OWNERS.get(random.nextInt(4)), fails ? 1 : wave % 2 == 0 ? 20 : 200, fails ? 1 : 0);
            }
            rig.time.pass(210_000);
        }
        assertThat(aboveAdvice()).isEmpty();
        assertThat(rig.node.condor().knobFile()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"2, 1, 5", "4, 4, 5", "4, 1, 90"})
    void twoOwnersOrUnlikeOrLateFailuresAreNoBlackHole(int owners, int ways, long seconds) {
        for (int job = 0; job < 60; job++) {
            run(OWNERS.get(job % owners), seconds, 1 + job % ways);
            rig.time.pass(5000);
        }
        assertThat(aboveAdvice()).isEmpty();
    }

    @Test
    void fullScratchNamesAJobOnlyIfItHasHalfOfTheDisk() {
        ModelJob job = rig.start(Workload.of("alice", 128, 10, 100));
        rig.node.faults().fillScratch(null);
        rig.time.pass(60_000);
        assertThat(rig.open("node.scratch").summary()).endsWith("is full: 0 MiB of 512,000 MiB is free.");
        rig.node.faults().fillScratch(job);
        rig.time.pass(90_000);
        assertThat(rig.open("node.scratch").summary()).contains("job 1.0 of alice@example.org has written 460,800 MiB");
    }

    @Test
    void aJobThatBadMemoryKilledIsToldSo() {
        ModelJob job = rig.start(Workload.of("alice", 128, 10, 100));
        rig.start(Workload.of("bob", 128, 10, 100));
        rig.time.pass(30_000);
        rig.node.faults().killForMemoryError(job);
        rig.time.pass(30_000);
        assertThat(rig.open("node.hardware-kill").jobId()).isEqualTo(job.id());
        assertThat(rig.open("node.hardware-kill").ownerNote()).contains("hardware fault");
        assertThat(rig.open("node.memory-errors").severity()).isEqualTo(Severity.CRITICAL);
    }

    @Test
    void theCoresOfANodeThatTheSiteHasClosedAreNotIdleForLackOfMemory() {
        rig.start(Workload.of("alice", 60_000, 10, 100));
        ModelCondor condor = rig.node.condor();
        rig.node
                .kernel()
                .config()
                .define(
                        "NODE_IS_HEALTHY =?= true",
                        ad -> ad.path("NODE_IS_HEALTHY").asInt());
        rig.node.kernel().config().define("TARGET.WantsGpu =?= true", ad -> 0);
        rig.node.kernel().config().define("Memory > 4096", ad -> 0);
        condor.setSlotAttribute(
                "Start",
                AdExpression.of("((NODE_IS_HEALTHY =?= true) && (TARGET.WantsGpu =?= true)) && Memory > 4096"));
        condor.setSlotAttribute("NODE_IS_HEALTHY", BooleanNode.TRUE);
        rig.time.pass(150_000);
        assertThat(rig.kinds()).doesNotContain("node.site-closed");
        assertThat(rig.agent.snapshot().capacity().starvedCores()).isEqualTo(15);

        condor.setSlotAttribute("NODE_IS_HEALTHY", BooleanNode.FALSE);
        condor.setSlotAttribute("NODE_STATUS", TextNode.valueOf("CVMFS is broken"));
        rig.time.pass(150_000);
        assertThat(rig.open("node.site-closed").summary())
                .endsWith("because NODE_IS_HEALTHY =?= true is false. NODE_STATUS says: CVMFS is broken");
        assertThat(rig.agent.snapshot().capacity().starvedCores()).isZero();
    }

    @Test
    void aJobsCoresInUseStandBesideThoseThatItRequested() {
        ModelJob job = rig.start(Workload.of("alice", 128, 10, 100));
        rig.time.pass(70_000);
        assertThat(rig.subscribe(null).roster().usage().get(job.runId()).figures())
                .containsEntry("cores", 90L)
                .containsEntry("cpus", 1L);
    }
}
