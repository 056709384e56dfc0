package org.slotwarden.core.kernel;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.files.NodeFiles;
import org.slotwarden.core.sample.NodeFacts;
import org.slotwarden.core.sample.Room;
import org.slotwarden.protocol.model.NodeMemory;

/** Reads node-wide facts and memory figures. */
public record NodeReader(NodeFiles files) {
    private static final String ARC = "/proc/spl/kstat/zfs/arcstats";
    private static final String NUMA_NODES = "/sys/devices/system/node";
    private static final Pattern NUMA_FREE = Pattern.compile("MemFree: +(\\d{1,15}) kB");
    private static final Pattern DISK_SWAP =
            Pattern.compile("(?m)^/(?!dev/zram).*\\s(\\d{1,15})\\s+(\\d{1,15})\\s+-?\\d+$");
    private static final Pattern ARC_COLUMNS = Pattern.compile("(?m)^(\\S+) +\\d+ +");

    NodeFacts facts(@Nullable CgroupMounts mounts) {
        String stat = requireNonNullElse(files.read("/proc/stat"), "");
        long cpus = stat.lines().filter(line -> line.matches("cpu\\d+ .*")).count();
        return new NodeFacts(
                requireNonNullElse(line("/proc/sys/kernel/hostname"), "unknown"),
                mounts == null ? null : mounts.version(),
                line("/proc/sys/kernel/osrelease"),
                requireNonNullElse(line("/proc/sys/kernel/random/boot_id"), "unknown"),
                requireNonNullElse(bootSeconds(), 0L) * 1000,
                (int) Math.max(1, cpus),
                List.of());
    }

    /** The kernel derives the boot time from the clock, so the value changes when the clock is set. */
    @Nullable
    Long bootSeconds() {
        return Numbers.value(files.read("/proc/stat"), "btime");
    }

    public long uptimeMillis() {
        String uptime = requireNonNullElse(line("/proc/uptime"), "");
        return requireNonNullElse(Numbers.single(uptime.replaceFirst("\\.(\\d\\d).*", "$10")), 0L);
    }

    NodeMemory memory() {
        String meminfo = files.read("/proc/meminfo");
        @Nullable
        Long[] kib = Numbers.keyed(
                meminfo,
                "MemTotal:",
                "MemAvailable:",
                "Cached:",
                "Shmem:",
                "SwapTotal:",
                "SwapFree:",
                "HugePages_Total:",
                "Hugepagesize:",
                "Hugetlb:");
        Long huge = kib[8] != null || kib[6] == null || kib[7] == null ? kib[8] : Long.valueOf(kib[6] * kib[7]);
        return new NodeMemory(
                Numbers.kib(kib[0]),
                available(kib[1]),
                Numbers.kib(Numbers.less(kib[2], kib[3])),
                Numbers.kib(kib[3]),
                Numbers.kib(huge),
                Numbers.kib(kib[4]),
                Numbers.kib(Numbers.less(kib[4], kib[5])),
                Numbers.pressure(files.read("/proc/pressure/memory")));
    }

    @Nullable
    Room room() {
        @Nullable Long[] kib = Numbers.keyed(files.read("/proc/meminfo"), "MemTotal:", "MemAvailable:", "SwapFree:");
        Long total = Numbers.kib(kib[0]);
        Long available = available(kib[1]);
        long freeSwap = requireNonNullElse(Numbers.kib(kib[2]), 0L);
        return total == null || available == null
                ? null
                : new Room(available, total, freeSwap, freeSwap == 0 ? 0 : parkingBytes());
    }

    /** With a swappiness of 0 the kernel pages nothing out when a cgroup is asked to shrink. */
    private long parkingBytes() {
        if ("0".equals(line("/proc/sys/vm/swappiness"))) return 0;
        return DISK_SWAP
                .matcher(requireNonNullElse(files.read("/proc/swaps"), ""))
                .results()
                .mapToLong(swap -> Math.max(0, Long.parseLong(swap.group(1)) - Long.parseLong(swap.group(2))) * 1024)
                .sum();
    }

    /** The kernel's own caches, such as of directory entries, in all cgroups together. */
    @Nullable
    Long reclaimableSlabBytes() {
        return Numbers.kib(Numbers.value(files.read("/proc/meminfo"), "SReclaimable:"));
    }

    @Nullable
    Long oomKills() {
        return Numbers.value(files.read("/proc/vmstat"), "oom_kill");
    }

    /** ZFS shrinks its cache under pressure, down to c_min, but MemAvailable does not count that memory. */
    private @Nullable Long available(@Nullable Long availableKib) {
        String arc = files.exists(ARC) ? files.read(ARC) : null;
        if (arc == null) return Numbers.kib(availableKib);
        @Nullable Long[] bytes = Numbers.keyed(ARC_COLUMNS.matcher(arc).replaceAll("$1 "), "size", "c_min");
        return Numbers.sum(Numbers.kib(availableKib), requireNonNullElse(Numbers.less(bytes[0], bytes[1]), 0L));
    }

    private @Nullable String line(String path) {
        String text = files.read(path);
        return text == null ? null : text.strip();
    }

    Map<Integer, Long> freeBytesByNumaNode() {
        Map<Integer, Long> free = new TreeMap<>();
        for (String name : files.names(NUMA_NODES)) {
            if (!name.matches("node\\d{1,4}")) continue;
            Matcher line = NUMA_FREE.matcher(requireNonNullElse(files.read(NUMA_NODES + "/" + name + "/meminfo"), ""));
            if (line.find())
                free.put(Integer.valueOf(name.substring("node".length())), Long.parseLong(line.group(1)) * 1024);
        }
        return free;
    }
}
