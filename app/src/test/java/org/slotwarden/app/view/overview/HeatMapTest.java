package org.slotwarden.app.view.overview;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class HeatMapTest {
    @Test
    void aVerdictThatIsTooLongForItsTileBreaksBetweenWords() {
        assertThat(HeatMap.splitIntoLines("▲ Killed by a service", 14)).containsExactly("▲ Killed by a", "service");
        assertThat(HeatMap.splitIntoLines("▲ Stuck: file system", 14)).containsExactly("▲ Stuck:", "file system");
        assertThat(HeatMap.splitIntoLines("▲ Killed by a service", 21)).containsExactly("▲ Killed by a service");
    }

    @Test
    void aSignIsNotLeftAloneOnItsLine() {
        assertThat(HeatMap.splitIntoLines("▲ Unreachable", 8)).containsExactly("▲ Unreachable");
    }
}
