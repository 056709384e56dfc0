package org.slotwarden.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.slotwarden.protocol.text.Sizes.GIB;
import static org.slotwarden.protocol.text.Sizes.MIB;

import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.KernelLimits;
import org.slotwarden.protocol.model.Limit;
import org.slotwarden.protocol.wire.Request;
import org.slotwarden.simulator.model.ModelActuator;
import org.slotwarden.simulator.model.ModelJob;
import org.slotwarden.simulator.model.NodeSetup;
import org.slotwarden.simulator.model.Workload;

/** Jobs that have left their cgroup, or never had one. */
class UncontainedJobsTest {
    private static final NodeSetup NODE = NodeSetup.of(8 * GIB);

    private Rig rig = new Rig(NODE);

    @Test
    void anAdoptedJobIsStillJudgedByItsProcessesAfterARestart() {
        ModelJob job = rig.start(Workload.of("alice", 1024, 1500, 5));
        rig.node.kernel().escape(job);
        rig.time.pass(150_000);
        rig.fix(rig.open("containment.escaped").fix());
        rig.restart();
        rig.policy("'mode':'hard'", true);
        rig.time.pass(45_000);
        assertThat(job.fate()).isNull();
        rig.time.pass(120_000);
        assertThat(job.fate()).matches("held: Used 1,[0-4]\\d\\d MiB.*");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anOperatorsLimitFollowsAJobOutOfItsCgroupAndBack(boolean restart) {
        rig = new Rig(false);
        rig.policy("'mode':'hard'", true);
        ModelJob job = rig.start(Workload.of("alice", 1024, 1800, 3));
        rig.time.pass(5000);
        rig.admin.ask(new Request.Act(1, rig.runId(job), "set-limit", 3 * GIB, null, null, null));
        rig.node.kernel().escape(job);
        if (restart) rig.restart();
        rig.time.pass(60_000);
        assertThat(limitOf(job)).isEqualTo(3 * GIB);

        rig.node.kernel().renewCgroup(job);
        rig.time.pass(60_000);
        rig.fix(rig.open("containment.escaped").fix());
        rig.time.pass(600_000);
        assertThat(job.fate()).isNull();
        assertThat(limitOf(job)).isEqualTo(3 * GIB);

        rig.admin.ask(new Request.Act(1, rig.runId(job), "set-limit", 2 * GIB, null, null, null));
        rig.node.kernel().escape(job);
        rig.restart();
        rig.time.pass(60_000);
        assertThat(limitOf(job)).isEqualTo(2 * GIB);
    }

    @Test
    void anOperatorsFreezeEndsOnTimeThoughTheJobIsOverByItsProcesses() {
        ModelJob job = rig.start(Workload.of("alice", 256, 400, 400));
        rig.node.kernel().escape(job);
        rig.time.pass(150_000);
        rig.admin.ask(new Request.Act(1, rig.runId(job), "freeze", null, 100, null, null));
        rig.policy("'mode':'hard'", true);
        rig.time.pass(99_000);
        assertThat(job.fate()).isNull();
        rig.time.pass(2000);
        assertThat(rig.findings("action.thaw")).anyMatch(thaw -> thaw.summary().contains("its time was up"));
        rig.time.pass(120_000);
        assertThat(job.fate()).startsWith("held");
    }

    private Long limitOf(ModelJob job) {
        return rig.subscribe(null).roster().runs().get(rig.runId(job)).limitBytes();
    }

    @Test
    void aJobIsNotMovedUnderALimitBelowItsRequest() throws IOException {
        ModelJob job = rig.start(Workload.of("alice", 1024, 400, 1));
        rig.node.kernel().escape(job);
        rig.time.pass(60_000);
        new ModelActuator(rig.node.kernel())
                .setLimits(job.cgroup(), new KernelLimits(new Limit(128 * MIB), null, null, null));
        rig.policy("'automaticFixes':['adopt']", false);
        rig.time.pass(60_000);
        assertThat(rig.findings("action."))
                .singleElement()
                .extracting(Finding::summary)
                .asString()
                .contains("the move could kill it");
    }

    @Test
    void aJobThatGrowsOutsideItsCgroupIsNotTakenForAService() {
        rig.time.pass(47_000);
        rig.node.kernel().escape(rig.start(Workload.of("alice", 5000, 4900, 2000)));
        rig.time.pass(200_000);
        assertThat(rig.subscribe(null).roster().health().reserve().peakOutsideBytes())
                .isLessThan(GIB);
    }

    @Test
    void jobsWithNoCgroupAreHeldWithinTheHourlyCapAndNotInObserve() {
        rig = new Rig(NODE.with("BASE_CGROUP", ""));
        List<ModelJob> jobs = Stream.of(400, 500, 250)
                .map(mib -> rig.start(Workload.of("alice", 256, mib, 400)))
                .toList();
        rig.time.pass(200_000);
        assertThat(jobs).extracting(ModelJob::fate).containsOnlyNulls();
        assertThat(rig.findings("action.would-hold")).hasSize(2);
        rig.policy("'mode':'hard','maxEndingsPerHour':1", true);
        rig.time.pass(200_000);
        assertThat(jobs).extracting(job -> job.fate() != null).containsExactly(false, true, false);
        assertThat(rig.node.condor().flags()).hasSize(1);
        assertThat(rig.findings("agent.ending-cap")).hasSize(1);
    }
}
