package org.slotwarden.app.incident;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.slotwarden.protocol.model.HeldGroup;
import org.slotwarden.protocol.model.NodeHealth;
import org.slotwarden.protocol.model.ScheddReport;

class OwnerCapTest {
    private static final List<HeldGroup> HELD = List.of(
            new HeldGroup("a", "alice", 13, "input", 9000),
            new HeldGroup("b", "alice", 34, "memory", 5400),
            new HeldGroup("c", "bob", 1, "by hand", 2000));

    private static NodeHealth schedd(long totalJobs, String cap) {
        return new NodeHealth(
                null,
                new ScheddReport(
                        16_400L, null, null, totalJobs, null, null, null, null, null, null, null, 0, null, null),
                null,
                null,
                Map.of(),
                Map.of("MAX_JOBS_PER_OWNER", cap),
                null,
                null);
    }

    @Test
    void itIsAtOrBelowAllThatTheOwnerHasHeld() {
        assertThat(OwnerCap.of("alice", HELD, schedd(20_000, "100000")).knobs())
                .isEqualTo(Map.of("MAX_JOBS_PER_OWNER", "14000"));
    }

    @Test
    void itNeverStopsAnotherOwnerOrLoosensACap() {
        assertThatThrownBy(() -> OwnerCap.of("bob", HELD, schedd(20_000, "100000")))
                .hasMessageContaining("could stop others");
        assertThatThrownBy(() -> OwnerCap.of("alice", HELD, schedd(28_400, "100000")))
                .hasMessageContaining("could stop others");
        assertThatThrownBy(() -> OwnerCap.of("alice", HELD, schedd(20_000, "5000")))
                .hasMessageContaining("no more already");
    }
}
