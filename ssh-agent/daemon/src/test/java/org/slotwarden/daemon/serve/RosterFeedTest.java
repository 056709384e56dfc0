package org.slotwarden.daemon.serve;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.slotwarden.protocol.text.Sizes.MIB;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.slotwarden.core.enforce.Admission;
import org.slotwarden.core.policy.PolicyInForce;
import org.slotwarden.core.run.Run;
import org.slotwarden.core.sample.Job;
import org.slotwarden.core.sample.NodeFacts;
import org.slotwarden.core.sample.NodeSample;
import org.slotwarden.core.sample.SlotMemory;
import org.slotwarden.core.sample.SlotStatus;
import org.slotwarden.daemon.watch.Snapshot;
import org.slotwarden.protocol.model.NodeHealth;
import org.slotwarden.protocol.model.Usage;
import org.slotwarden.protocol.wire.AgentMessage;
import org.slotwarden.protocol.wire.Wire;

class RosterFeedTest {
    private final RosterFeed feed = new RosterFeed();

    private AgentMessage.Summary next(long lockedBytes) {
        Job job = new Job("slot1@wn", "1.0", null, null, null, null, 1000 * MIB, 1);
        SlotMemory memory = new SlotMemory(100 * MIB, 10 * MIB, 0L, 0L, 0L, 0L, null, 0L, 0, 0, lockedBytes, 0);
        Run run = new Run("run", "slot1", job, null, null, memory, SlotStatus.UNKNOWN, 0L, null);
        NodeFacts facts = new NodeFacts("wn", 2, null, "boot", 0, 1, List.of());
        return feed.next(
                new Snapshot(
                        0,
                        facts,
                        NodeSample.NONE,
                        List.of(run),
                        null,
                        Map.of(),
                        PolicyInForce.INITIAL,
                        Map.of(),
                        Map.of(),
                        Map.of(),
                        Map.of(),
                        Admission.UNKNOWN,
                        List.of(),
                        List.of(),
                        NodeHealth.UNKNOWN),
                0);
    }

    @Test
    void aFigureIsSentOnlyWhenItIsThereAndHasMoved() throws IOException {
        assertThat(new String(Wire.line(next(4096)), UTF_8))
                .contains("sharedMiB")
                .doesNotContain("locked");
        assertThat(next(5 * MIB)).isNull();
        AgentMessage.Summary heard = (AgentMessage.Summary) Wire.message(Wire.line(next(300 * MIB + 4096)));
        assertThat(heard.usage())
                .containsEntry("run", new Usage(100L, 310L, 0L, 0L, Map.of("cpus", 1L, "locked", 300 * MIB)));
        assertThat(next(305 * MIB)).isNull();
        assertThat(next(0).usage()).containsEntry("run", new Usage(100L, 10L, 0L, 0L, Map.of("cpus", 1L)));
    }
}
