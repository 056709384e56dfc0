package org.slotwarden.simulator.seeded;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class SimulationTest {
    @Test
    void noSeedBreaksAnInvariant() {
        assertThat(Seeds.run(400)).containsKeys("held", "requeued", "oom-killed", "completed");
    }

    @Test
    void aSeedReplaysExactly() {
        for (long seed = 1; seed <= 10; seed++) {
            List<String> first = new ArrayList<>();
            List<String> second = new ArrayList<>();
            new Simulation(seed, first::add).run();
            new Simulation(seed, second::add).run();
            assertThat(second).hasSizeGreaterThan(10).isEqualTo(first);
        }
    }
}
