package org.slotwarden.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.slotwarden.protocol.text.Sizes.MIB;

import org.junit.jupiter.api.Test;
import org.slotwarden.simulator.model.ModelActuator;
import org.slotwarden.simulator.model.ModelCondor;
import org.slotwarden.simulator.model.ModelJob;
import org.slotwarden.simulator.model.Workload;

/** How often a job is read: soon enough to stop it at its limit, and seldom when nothing can follow. */
class PollingTest {
    private final Rig rig = new Rig(false);

    @Test
    void aFastJobIsFrozenWithinTwoMillisecondsOfItsLimit() {
        rig.policy("'mode':'hard'", false);
        // Each limit is crossed at another point between two of the usual polls.
        for (long limitMiB = 1024; limitMiB < 1034; limitMiB++) {
            ModelJob job = rig.start(Workload.of("alice", limitMiB, 4000, 1000));
            rig.time.pass(1500);
            assertThat(job.frozen()).isTrue();
            assertThat(job.usedBytes()).isBetween(limitMiB * MIB, (limitMiB + 2) * MIB);
            rig.time.pass(30_000);
        }
    }

    @Test
    void aJobThatStopsJustShortOfItsLimitIsSeldomReadAgain() {
        rig.policy("'mode':'hard'", false);
        ModelJob job = rig.start(Workload.of("alice", 1024, 1023, 1000));
        rig.time.pass(1100);
        long before = job.memoryReads();
        rig.time.pass(10_000);
        assertThat(job.usedBytes()).isEqualTo(1023 * MIB);
        assertThat(job.frozen()).isFalse();
        assertThat(job.memoryReads() - before).isLessThan(10);
    }

    @Test
    void aFrozenJobIsSeldomReadWhileTheStartdHasYetToNameIt() {
        Rig limited = new Rig(true);
        limited.policy("'mode':'hard','holdCode':9001", false);
        limited.time.pass(1000);
        limited.node.condor().setHealth(ModelCondor.Health.SILENT);
        ModelJob job = limited.start(Workload.of("alice", 256, 290, 400));
        limited.time.pass(5000);
        long before = job.memoryReads();
        limited.time.pass(10_000);
        assertThat(job.frozen()).isTrue();
        assertThat(job.memoryReads() - before).isBetween(20L, 40L);

        limited.node.condor().setHealth(ModelCondor.Health.WELL);
        limited.time.pass(40_000);
        assertThat(limited.kinds()).contains("action.hold", "action.ended").doesNotContain("action.fallback");
    }

    @Test
    void aJobIsSeldomReadWhileItsStarterEndsIt() {
        rig.policy("'mode':'hard'", false);
        rig.node.condor().setHealth(ModelCondor.Health.IGNORES_FLAGS);
        ModelJob job = rig.start(Workload.of("alice", 256, 290, 400));
        rig.time.pass(5000);
        assertThat(rig.kinds()).contains("action.hold");
        // A starter thaws the job that it ends.
        new ModelActuator(rig.node.kernel()).thaw(job.cgroup());
        rig.time.pass(3000);
        long before = job.memoryReads();
        rig.time.pass(10_000);

        assertThat(job.frozen()).isFalse();
        assertThat(job.memoryReads() - before).isBetween(20L, 40L);
    }
}
