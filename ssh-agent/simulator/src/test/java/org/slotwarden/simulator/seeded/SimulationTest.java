package org.slotwarden.simulator.seeded;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SimulationTest {
    @Test
    void noSeedBreaksAnInvariant() {
        assertThat(Seeds.run(400)).containsKeys("held", "requeued", "oom-killed", "completed");
    }

    /** In each, an operator freezes a job that has left its cgroup, just before it would be held. */
    @ParameterizedTest
    @ValueSource(longs = {18430, 30715, 52482})
    void anOperatorsFreezeEndsOnTimeThoughTheJobIsOverByItsProcesses(long seed) {
        List<String> log = new ArrayList<>();
        new Simulation(seed, log::add).run();
        assertThat(log).anyMatch(line -> line.contains("its time was up"));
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
