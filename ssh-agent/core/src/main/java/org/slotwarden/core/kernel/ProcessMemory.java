package org.slotwarden.core.kernel;

import static java.util.Objects.requireNonNullElse;

import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.files.NodeFiles;
import org.slotwarden.core.sample.SlotMemory;
import org.slotwarden.core.sample.Task;

/** Measures processes by their own figures, for a job whose cgroup does not hold all its memory. */
record ProcessMemory(NodeFiles files) {
    SlotMemory summed(List<Task> tasks) {
        long[] kib = new long[3];
        for (Task task : tasks) {
            long[] own = status(task);
            Arrays.setAll(kib, i -> kib[i] + own[i]);
        }
        return memory(kib);
    }

    @Nullable
    SlotMemory apportioned(List<Task> tasks) {
        long[] kib = new long[3];
        long[] largest = new long[3];
        Set<String> seen = new HashSet<>();
        for (Task task : tasks) {
            String path = "/proc/" + task.pid() + "/smaps_rollup";
            String rollup = files.read(path);
            long[] own = status(task);
            // It has not answered in time. Without it, pages that were handed back would count.
            if (rollup == null && own[0] > 0 && files.exists(path)) return null;
            TaskStat stat = TaskStat.parse(files.read("/proc/" + task.pid() + "/stat"));
            if (stat == null || stat.startTicks() != task.startTicks()) continue;
            @Nullable Long[] shares = Numbers.keyed(rollup, "Pss_Anon:", "Pss_Shmem:", "SwapPss:", "LazyFree:");
            long handedBack = requireNonNullElse(shares[3], 0L);
            own[0] = Math.max(0, own[0] - handedBack);
            if (total(own) > total(largest)) largest = own;
            // Processes with one address space, as after vfork, each show all of it, to the letter.
            if (rollup != null && !seen.add(rollup)) continue;
            kib[0] += Math.max(0, requireNonNullElse(shares[0], 0L) - handedBack);
            kib[1] += requireNonNullElse(shares[1], 0L);
            kib[2] += requireNonNullElse(shares[2], 0L);
        }
        // Before Linux 5.3 there are no shares by kind, and only the largest process is certain.
        return memory(total(kib) > total(largest) ? kib : largest);
    }

    private long[] status(Task task) {
        @Nullable
        Long[] kib = Numbers.keyed(files.read("/proc/" + task.pid() + "/status"), "RssAnon:", "RssShmem:", "VmSwap:");
        return new long[] {
            requireNonNullElse(kib[0], 0L), requireNonNullElse(kib[1], 0L), requireNonNullElse(kib[2], 0L)
        };
    }

    private static long total(long[] kib) {
        return kib[0] + kib[1] + kib[2];
    }

    private static SlotMemory memory(long[] kib) {
        return new SlotMemory(kib[0] * 1024, kib[1] * 1024, null, null, null, kib[2] * 1024, null, null, 0);
    }
}
