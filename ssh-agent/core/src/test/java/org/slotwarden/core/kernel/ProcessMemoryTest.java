package org.slotwarden.core.kernel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.slotwarden.protocol.text.Sizes.MIB;

import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.slotwarden.core.files.MemoryFiles;
import org.slotwarden.core.sample.SlotMemory;
import org.slotwarden.core.sample.Task;

class ProcessMemoryTest {
    /** The process has 300 MiB, of which it once handed 200 back. */
    @ParameterizedTest
    @CsvSource(textBlock = """
            # MiB that the walk saw, of those free, known to be in use
            300, 200, 100
            300,   0, 300
            # The walk skipped a mapping: the one that was handed back, or another.
            100,   0, 100
            260, 200,  60
            """)
    void onlyPagesThatAWalkHasSeenInUseCount(long seenMiB, long freeMiB, long ownMiB) {
        ProcessMemory processes = new ProcessMemory(new MemoryFiles(Map.of(
                "/proc/7/stat",
                "7 (job) S 1 0 7 0 0 0 0 0 0 0 0 0 0 0 20 0 1 0 5 0\n",
                "/proc/7/status",
                "RssAnon:\t" + 300 * 1024 + " kB\n",
                "/proc/7/smaps_rollup",
                "Pss_Anon: %d kB\nAnonymous: %1$d kB\nLazyFree: %d kB\n".formatted(seenMiB * 1024, freeMiB * 1024))));
        SlotMemory cgroup = new SlotMemory(300 * MIB, 0L, 0L, 0L, 0L, 0L, 300 * MIB, 200 * MIB, 0, 200 * MIB, 0, 0);

        assertThat(processes.apportioned(List.of(new Task(7, 5))).judgedBytes(true))
                .isEqualTo(ownMiB * MIB);
        // The cgroup's counters prove 100 MiB by themselves.
        assertThat(processes.count(Set.of(7), () -> cgroup).own().judgedBytes(true))
                .isEqualTo(Math.max(100, ownMiB) * MIB);
    }
}
