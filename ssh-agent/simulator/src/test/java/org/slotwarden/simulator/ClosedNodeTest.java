package org.slotwarden.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.slotwarden.protocol.text.Sizes.GIB;

import org.junit.jupiter.api.Test;
import org.slotwarden.protocol.model.Fix;
import org.slotwarden.protocol.wire.Request;
import org.slotwarden.simulator.model.ModelJob;
import org.slotwarden.simulator.model.NodeSetup;
import org.slotwarden.simulator.model.Workload;

/** Closing a node to new jobs, and reopening it. */
class ClosedNodeTest {
    private final Rig rig = new Rig(NodeSetup.of(8 * GIB));

    @Test
    void aTimedClosureOutlastsARestartAndEndsOnlyWhenNothingIsStuck() {
        assertThat(rig.admin
                        .ask(new Request.ApplyFix(1, Fix.of(Fix.CLOSE_NODE_FOR, "", "soon"), "why", null))
                        .error())
                .contains("expected a time");
        ModelJob stuck = rig.start(Workload.of("bob", 256, 100, 100).withHangAfterSeconds(1));
        rig.fix(Fix.of(Fix.CLOSE_NODE_FOR, "", "10 min"));
        rig.time.pass(545_000);
        assertThat(rig.open("node.closed").remedy()).isEqualTo("It reopens by itself in 60 s.");
        rig.time.pass(50_000);
        rig.restart();
        rig.time.pass(300_000);
        assertThat(rig.node.condor().takesJobs()).isFalse();
        assertThat(rig.open("node.closed").remedy()).contains("as soon as no task is stuck");
        rig.node.kernel().remove(stuck);
        rig.time.pass(30_000);
        assertThat(rig.node.condor().takesJobs()).isTrue();
        assertThat(rig.findings("action.reopen-node")).hasSize(1);
    }

    @Test
    void closingAgainWithNoTimeEndsTheTimedReopening() {
        rig.fix(Fix.of(Fix.CLOSE_NODE_FOR, "", "3 min"));
        rig.fix(Fix.of(Fix.CLOSE_NODE, "", null));
        rig.time.pass(600_000);
        assertThat(rig.node.condor().takesJobs()).isFalse();
    }

    @Test
    void aNodeStaysClosedAcrossARestartAndIsNotClosedWhereThatWouldEvict() {
        Fix close = Fix.of(Fix.CLOSE_NODE, "", null);
        assertThat(rig.admin.ask(new Request.ApplyFix(1, close, " ", null)).error())
                .contains("needs a reason");
        rig.fix(close);
        rig.restart();
        rig.policy("'htcondor':{}", false);
        rig.time.pass(5000);
        assertThat(rig.node.condor().takesJobs()).isFalse();
        rig.fix(rig.open("node.closed").fix());
        assertThat(rig.node.condor().takesJobs()).isTrue();

        rig.node.kernel().config().override("PREEMPT", "!MY.Start");
        assertThat(rig.admin.ask(new Request.ApplyFix(1, close, "why", null)).error())
                .contains("PREEMPT depends on START");
        rig.restart();
        assertThat(rig.node.condor().knobFile()).isEmpty();
        rig.node.kernel().config().override("PREEMPT", "false");
        rig.node.state().setFull(true);
        assertThat(rig.admin.ask(new Request.ApplyFix(1, close, "why", null)).error())
                .contains("No space");
        assertThat(rig.findings("action.failed")).hasSize(3);
    }
}
