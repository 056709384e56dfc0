package org.slotwarden.core.kernel;

import static java.util.Objects.requireNonNullElse;

import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.files.NodeFiles;
import org.slotwarden.core.sample.PageCount;
import org.slotwarden.core.sample.SlotMemory;
import org.slotwarden.core.sample.Task;

/** Measures memory per process, for a job whose cgroup does not hold all its memory or cannot tell what kind the memory is. */
record ProcessMemory(NodeFiles files) {
    private static final int MAX_WALKED = 1024;
    private static final Pattern MAPPING = Pattern.compile("\\n(?=\\p{XDigit}+-\\p{XDigit}+ )");
    private static final Pattern OF_A_FILE = Pattern.compile("(?:\\S+ +){5}/(?!dev/|SYSV|memfd:)");
    private static final Pattern LOCKED = Pattern.compile("\\nVmFlags:.* lo\\b");

    SlotMemory summed(List<Task> tasks) {
        long[] kib = new long[3];
        for (Task task : tasks) {
            long[] own = statusKib(task.pid());
            Arrays.setAll(kib, i -> kib[i] + own[i]);
        }
        return memory(kib);
    }

    @Nullable
    SlotMemory apportioned(List<Task> tasks) {
        Map<Task, long[]> shares = new LinkedHashMap<>();
        Map<Integer, Long> anonKib = new HashMap<>();
        long[] largest = new long[3];
        for (Task task : tasks) {
            String path = "/proc/" + task.pid() + "/smaps_rollup";
            String rollup = files.read(path);
            long[] own = statusKib(task.pid());
            // The smaps_rollup read timed out. Without that file, pages freed with MADV_FREE would count as used.
            if (rollup == null && own[0] > 0 && files.exists(path)) return null;
            TaskStat stat = statIfAlive(task);
            if (stat == null) continue;
            @Nullable Long[] kib = Numbers.keyed(rollup, "Pss_Anon:", "Pss_Shmem:", "SwapPss:", "LazyFree:");
            long share = requireNonNullElse(kib[0], 0L);
            long handedBack = requireNonNullElse(kib[3], 0L);
            anonKib.put(task.pid(), own[0]);
            // After vfork a child uses its parent's address space, so shows the same size with no page marked as
            // shared.
            boolean vforked = share >= own[0] * 0.9
                    && Math.abs(own[0] - anonKib.getOrDefault(stat.parentPid(), Long.MAX_VALUE)) <= own[0] / 20;
            if (!vforked)
                shares.put(task, new long[] {
                    Math.max(0, share - handedBack), requireNonNullElse(kib[1], 0L), requireNonNullElse(kib[2], 0L)
                });
            own[0] = Math.max(0, own[0] - handedBack - skippedKib(own[0], rollup));
            if (total(own) > total(largest)) largest = own;
        }
        // Drop processes that have exited meanwhile: their share has passed to the processes that were read later.
        shares.keySet().removeIf(task -> statIfAlive(task) == null);
        long[] sum = new long[3];
        shares.values().forEach(share -> Arrays.setAll(sum, i -> sum[i] + share[i]));
        // Before Linux 5.3 there is no Pss_Anon or Pss_Shmem, so only the largest process's size is certain.
        return memory(total(sum) > total(largest) ? sum : largest);
    }

    /** Linux 6.1 can skip a whole mapping if the process maps memory during the walk. Skipped pages may be lazily freed. */
    private static long skippedKib(long anonKib, @Nullable String rollup) {
        return requireNonNullElse(Numbers.less(anonKib, Numbers.value(rollup, "Anonymous:")), 0L);
    }

    private @Nullable TaskStat statIfAlive(Task task) {
        TaskStat stat = TaskStat.parse(files.read("/proc/" + task.pid() + "/stat"));
        return stat == null || stat.startTicks() != task.startTicks() || stat.exiting() ? null : stat;
    }

    private long[] statusKib(int pid) {
        @Nullable
        Long[] kib = Numbers.keyed(files.read("/proc/" + pid + "/status"), "RssAnon:", "RssShmem:", "VmSwap:");
        return new long[] {
            requireNonNullElse(kib[0], 0L), requireNonNullElse(kib[1], 0L), requireNonNullElse(kib[2], 0L)
        };
    }

    private static long total(long[] kib) {
        return kib[0] + kib[1] + kib[2];
    }

    private static SlotMemory memory(long[] kib) {
        return new SlotMemory(kib[0] * 1024, kib[1] * 1024, null, null, null, kib[2] * 1024, null, null, 0, 0, 0, 0);
    }

    /** Null unless every live process could be read. A shared page counts once for each process. */
    @Nullable
    PageCount count(Set<Integer> pids, Supplier<@Nullable SlotMemory> cgroup) {
        SlotMemory before = cgroup.get();
        if (before == null || pids.isEmpty() || pids.size() > MAX_WALKED) return null;
        long freeKib = 0;
        long lockedKib = 0;
        for (int pid : pids) {
            String directory = "/proc/" + pid;
            if (before.lazyBytes() > 0) {
                // Read status before smaps_rollup, so that growth does not look like skipped pages.
                long anonKib = statusKib(pid)[0];
                String rollup = files.read(directory + "/smaps_rollup");
                Long free = Numbers.value(rollup, "LazyFree:");
                if (free == null && files.exists(directory)) return null;
                freeKib += requireNonNullElse(free, 0L) + skippedKib(anonKib, rollup);
            }
            if (before.lockedBytes() > 0) lockedKib += lockedFilesKib(directory);
        }
        SlotMemory after = cgroup.get();
        if (after == null) return null;
        // The job may change during the walk. Pages freed after their process was read must not count as used.
        boolean grew = requireNonNullElse(after.usedBytes(), 0L) > requireNonNullElse(before.usedBytes(), 0L);
        return new PageCount(
                grew ? before : after,
                freeKib * 1024 + (grew ? 0 : Math.max(0, after.lazyBytes() - before.lazyBytes())),
                lockedKib * 1024);
    }

    /** VmLck includes locked private memory, so locked files must be summed from smaps. */
    private long lockedFilesKib(String directory) {
        if (requireNonNullElse(Numbers.value(files.read(directory + "/status"), "VmLck:"), 0L) == 0) return 0;
        long kib = 0;
        for (String mapping : MAPPING.split(requireNonNullElse(files.read(directory + "/smaps"), ""), -1)) {
            if (!OF_A_FILE.matcher(mapping).lookingAt()
                    || !LOCKED.matcher(mapping).find()) continue;
            @Nullable Long[] pages = Numbers.keyed(mapping, "Rss:", "Anonymous:");
            kib += requireNonNullElse(Numbers.less(pages[0], pages[1]), 0L);
        }
        return kib;
    }
}
