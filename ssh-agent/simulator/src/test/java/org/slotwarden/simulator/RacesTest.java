package org.slotwarden.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.slotwarden.protocol.text.Sizes.MIB;

import org.junit.jupiter.api.Test;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.Limit;
import org.slotwarden.protocol.wire.Request;
import org.slotwarden.simulator.model.ModelCondor;
import org.slotwarden.simulator.model.ModelJob;
import org.slotwarden.simulator.model.Workload;

/** Effects that come late, figures that have aged, and reads that fail, each at its worst moment. */
class RacesTest {
    private final Rig rig = new Rig(true);

    private ModelJob awaitingAStalledKill() {
        rig.policy("'mode':'hard','holdTimeoutSeconds':10", false);
        rig.node.condor().setHealth(ModelCondor.Health.IGNORES_FLAGS);
        rig.time.stall("fallback", 30_000);
        ModelJob job = rig.start(Workload.of("alice", 256, 300, 200));
        rig.time.pass(20_000);
        assertThat(rig.kinds()).contains("action.fallback");
        return job;
    }

    @Test
    void aQueuedKillDoesNotReachTheNextJobInTheCgroup() {
        rig.node.kernel().reuseCgroups();
        ModelJob first = awaitingAStalledKill();
        rig.time.stall("sampler", 15_000);
        rig.time.pass(2500);
        rig.node.kernel().remove(first);
        ModelJob next = rig.start(Workload.of("bob", 256, 100, 200));
        rig.time.pass(30_000);

        assertThat(next.cgroup()).isEqualTo(first.cgroup());
        assertThat(next.fate()).isNull();
    }

    @Test
    void aQueuedKillIsCalledOffWithItsPolicy() {
        ModelJob job = awaitingAStalledKill();
        rig.policy("'mode':'soft'", true);
        rig.time.pass(1000);
        assertThat(job.frozen()).isFalse();

        rig.time.pass(30_000);
        assertThat(job.fate()).isNull();
    }

    @Test
    void theCeilingOfAKilledJobIsNotLeftToTheNextThoughTheLastSampleIsOlder() {
        Rig unlimited = new Rig(false);
        unlimited.node.kernel().reuseCgroups();
        unlimited.node.condor().setHealth(ModelCondor.Health.IGNORES_FLAGS);
        ModelJob first = unlimited.start(Workload.of("alice", 256, 300, 200));
        unlimited.time.pass(10_000);
        unlimited.time.stall("sampler", 15_000);
        unlimited.time.pass(2500);
        unlimited.policy("'mode':'hard','holdTimeoutSeconds':10", true);
        for (int millis = 0; millis < 12_000 && first.fate() == null; millis++) unlimited.time.pass(1);
        assertThat(first.fate()).startsWith("oom-killed");
        unlimited.policy("'mode':'observe'", true);
        unlimited.time.pass(30_000);
        ModelJob next = unlimited.start(Workload.of("bob", 1024, 900, 200));
        unlimited.time.pass(30_000);

        assertThat(next.cgroup()).isEqualTo(first.cgroup());
        assertThat(next.limit()).isEqualTo(Limit.UNLIMITED);
        assertThat(next.fate()).isNull();
    }

    @Test
    void noJobIsRequeuedOnceTheNodeHasRoomAgain() {
        rig.policy("'mode':'soft','requeueWhenShort':true,'nodeReserve':'2G'", false);
        ModelJob job = rig.start(Workload.of("alice", 256, 100, 200));
        rig.time.pass(5000);
        rig.node.kernel().setService("squid.service", 6000 * MIB);
        for (int millis = 0; millis < 5000 && !job.frozen(); millis++) rig.time.pass(1);
        assertThat(job.frozen()).isTrue();
        rig.node.kernel().setService("squid.service", 0);
        rig.time.pass(20_000);

        assertThat(job.fate()).isNull();
        assertThat(job.frozen()).isFalse();
    }

    @Test
    void anOperatorsFreezeOutlastsAConfirmationThatFails() {
        rig.policy("'mode':'soft','requeueWhenShort':true,'nodeReserve':'2G'", false);
        ModelJob job = rig.start(Workload.of("alice", 256, 100, 200));
        rig.time.pass(5000);
        rig.admin.ask(new Request.Act(1, rig.runId(job), "freeze", null, 60, null, null));
        rig.node.kernel().setService("squid.service", 6900 * MIB);
        // A change of policy has the node's room read at once.
        rig.policy("'graceSeconds':1", false);
        rig.time.pass(20);
        rig.node.kernel().setService("squid.service", 0);
        rig.time.pass(50_000);
        assertThat(job.frozen()).isTrue();
        assertThat(rig.findings("action.thaw"))
                .singleElement()
                .extracting(Finding::summary)
                .asString()
                .contains("no cause");

        rig.time.pass(10_000);
        assertThat(job.frozen()).isFalse();
        assertThat(job.fate()).isNull();
    }

    @Test
    void htcondorsLimitIsNotForgottenWhenTheCgroupCannotBeRead() {
        rig.policy("'mode':'hard'", false);
        ModelJob job = rig.start(Workload.of("alice", 256, 100, 200));
        rig.time.pass(5000);
        rig.node.kernel().setLimitsReadable(job, false);
        rig.policy("'mode':'observe'", false);
        rig.time.pass(1000);
        rig.node.kernel().setLimitsReadable(job, true);
        rig.time.pass(5000);

        assertThat(job.limit()).isEqualTo(new Limit(256 * MIB));
    }
}
