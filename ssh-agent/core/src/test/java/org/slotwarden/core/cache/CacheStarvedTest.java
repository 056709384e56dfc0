package org.slotwarden.core.cache;

import static org.assertj.core.api.Assertions.assertThat;
import static org.slotwarden.protocol.text.Sizes.GIB;
import static org.slotwarden.protocol.text.Sizes.MIB;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.slotwarden.core.condor.CondorConfig;
import org.slotwarden.core.run.Run;
import org.slotwarden.core.sample.NodeSample;
import org.slotwarden.core.sample.SlotCgroup;
import org.slotwarden.core.sample.SlotMemory;
import org.slotwarden.core.sample.SlotStatus;
import org.slotwarden.core.sample.Starter;
import org.slotwarden.core.view.NodeView;
import org.slotwarden.protocol.model.KernelLimits;
import org.slotwarden.protocol.model.Limit;
import org.slotwarden.protocol.model.NodeMemory;

class CacheStarvedTest {
    private static NodeView view(long limitMiB, boolean frozen, long oomKills, boolean starter) {
        Run run = new Run(
                "1",
                "slot1_1",
                null,
                new SlotCgroup("/htcondor/condor_x_slot1_1@wn1", 1),
                starter ? new Starter(1, 1, false) : null,
                new SlotMemory(0L, 0L, 0L, 0L, 0L, 0L, limitMiB * MIB, 0L, 0, 0, 0, 0),
                new SlotStatus(
                        new KernelLimits(new Limit(limitMiB * MIB), null, null, null),
                        null,
                        null,
                        oomKills,
                        null,
                        null,
                        frozen),
                0L,
                null);
        NodeMemory node = new NodeMemory(16 * GIB, 8 * GIB, null, null, null, null, null, null);
        return new NodeView(
                0, null, new NodeSample(node, null, List.of()), List.of(run), null, CondorConfig.UNKNOWN, null, null);
    }

    @ParameterizedTest
    @CsvSource({
        "running, 512, false, 0, true, 1",
        "limit set to zero, 0, false, 0, true, 0",
        "limit clamped at the charge, 300, false, 0, true, 0",
        "frozen, 512, true, 0, true, 0",
        "killed, 512, false, 1, true, 0",
        "starter gone, 512, false, 0, false, 0"
    })
    void aJobThatIsBeingEndedIsNotStarved(
            String what, long limitMiB, boolean frozen, long oomKills, boolean starter, int findings) {
        CacheStarved starved = new CacheStarved(false);
        assertThat(starved.update(view(512, false, 0, true), cgroup -> 0L, 0)).isEmpty();
        assertThat(starved.update(view(limitMiB, frozen, oomKills, starter), cgroup -> GIB, 20_000))
                .as(what)
                .hasSize(findings);
    }
}
