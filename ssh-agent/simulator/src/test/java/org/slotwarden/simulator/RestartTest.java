package org.slotwarden.simulator;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.slotwarden.protocol.text.Sizes.GIB;
import static org.slotwarden.protocol.text.Sizes.MIB;

import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.slotwarden.protocol.model.Limit;
import org.slotwarden.simulator.model.ModelCondor;
import org.slotwarden.simulator.model.ModelJob;
import org.slotwarden.simulator.model.NodeSetup;
import org.slotwarden.simulator.model.Workload;

/** What a new agent makes of an earlier one's work. */
class RestartTest {
    private final Rig rig = new Rig(true);

    private ModelJob beingHeld() {
        rig.policy("'mode':'hard','holdCode':9001", false);
        rig.node.condor().setHealth(ModelCondor.Health.IGNORES_FLAGS);
        ModelJob job = rig.start(Workload.of("alice", 256, 900, 200));
        rig.time.pass(8000);
        assertThat(rig.kinds()).contains("action.hold");
        return job;
    }

    @Test
    void aHoldGoesOnAndIsRecordedOnce() {
        ModelJob job = beingHeld();
        rig.time.pass(47_000);
        rig.restart();
        rig.node.condor().setHealth(ModelCondor.Health.WELL);
        assertThat(job.frozen()).isTrue();
        rig.time.pass(20_000);

        assertThat(job.fate()).matches("held: Used 2[56]\\d MiB.*");
        assertThat(rig.kinds()).containsOnlyOnce("action.hold", "action.ended").doesNotContain("action.abandoned");
    }

    @Test
    void aResumedHoldIsNotLeftToAKernelThatWouldLetItComplete() {
        Rig old = new Rig(NodeSetup.of(8 * GIB).running("24.0.7", 1));
        old.policy("'mode':'hard'", false);
        old.node.condor().setHealth(ModelCondor.Health.IGNORES_FLAGS);
        ModelJob job = old.start(Workload.of("alice", 256, 290, 100));
        old.time.pass(10_000);
        old.node.condor().setHealth(ModelCondor.Health.SILENT);
        old.restart();
        old.time.pass(120_000);

        assertThat(job.fate()).isNull();
        assertThat(old.kinds()).contains("action.abandoned").doesNotContain("action.fallback");
    }

    @Test
    void withNoAgentAHoldIsThawedWhenItsTimeIsUp() {
        ModelJob job = beingHeld();
        rig.node.kernel().resize(job, 260 * MIB);
        rig.kill();
        rig.time.pass(85_000);
        assertThat(job.frozen()).isTrue();

        rig.time.pass(10_000);
        assertThat(job.frozen()).isFalse();
    }

    @Test
    void aRecordOfFormatOneGivesHtcondorsLimitAndAnOperatorsBack() throws IOException {
        rig.kill();
        ModelJob job = rig.start(Workload.of("alice", 256, 100, 200));
        rig.node.kernel().writeLimit(job, new Limit(700 * MIB));
        String record =
                "{'format':1,'original':{'memory':268435456,'swap':'unlimited'},'operatorLimitBytes':536870912,'inheritedBytes':0}";
        rig.node.untilReboot().replace(job.runId(), record.replace('\'', '"').getBytes(UTF_8));
        rig.restart();
        rig.time.pass(5000);

        assertThat(job.limit()).isEqualTo(new Limit(256 * MIB));
        assertThat(rig.agent.snapshot().limits()).containsEntry(job.runId(), 512 * MIB);
    }
}
