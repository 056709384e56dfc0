package org.slotwarden.core.oom;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slotwarden.protocol.model.ServiceMemory;

/** Reads the parts of one OOM report that are about the machine: who asked for memory, the zones, and the tasks. */
final class MachineReportParser {
    private static final int LISTED_PROCESSES = 3;
    private static final int MAX_NODES = 1024;

    // The lowest bits of a gfp_mask, which are the same in every kernel.
    private static final int GFP_DMA = 1;
    private static final int GFP_HIGHMEM = 2;
    private static final int GFP_DMA32 = 4;
    private static final int GFP_MOVABLE = 8;

    private static final Pattern FREE_CMA = Pattern.compile(" free_cma:(\\d{1,13})kB");
    private static final Pattern CALLER = Pattern.compile(
            "CPU: \\d+ (?:UID: \\d+ )?PID: (\\d{1,9}) Comm: (.{1,16}?) (?:Kdump|Not tainted|Tainted).*");
    private static final Pattern CPUSET = Pattern.compile(".{1,16} cpuset=.* mems_allowed=([\\d,-]+)");
    private static final Pattern ZONE = Pattern.compile(
            "Node (\\d{1,4}) (DMA|DMA32|Normal|Movable|HighMem) free:(\\d{1,13})kB .*?min:(\\d{1,13})kB(?:.* present:(\\d{1,13})kB)?.*");
    private static final Pattern FREE_BLOCKS = Pattern.compile("Node \\d+ \\w+: \\d+\\*(\\d{1,3})kB .*");
    private static final Pattern RAM = Pattern.compile("(\\d{1,11}) pages RAM");
    private static final Pattern TASK =
            Pattern.compile("\\[ *(\\d{1,9})\\] +\\d+ +\\d+ +(\\d{1,15}) +(\\d{1,12})(?: +-?\\d+){3,7} (.{1,64})");

    private record ListedTask(int pid, long virtualPages, long residentPages, String name) {}

    private final Map<Integer, Long> freeBytes = new TreeMap<>();
    /** By NUMA node, the free memory that the allocation could use, minus what even a full node shows as free. */
    private final Map<Integer, Long> spareBytes = new TreeMap<>();

    private final Map<UnusableMemory.Kind, Long> unusableBytes = new EnumMap<>(UnusableMemory.Kind.class);
    private final MemInfoParser memInfo = new MemInfoParser();
    private final List<ListedTask> largest = new ArrayList<>();
    private @Nullable String allocator;
    private @Nullable Integer allocatorTid;
    private @Nullable String cpusetNodes;
    private int gfp = GFP_HIGHMEM | GFP_MOVABLE;
    private long presentBytes;
    private long pageBytes;
    private long ramPages;
    /** Whether the zone list is complete, so that a missing NUMA node was omitted by the kernel and not cut from the log. */
    private boolean zonesWhole;

    static boolean reads(String text) {
        return MemInfoParser.reads(text)
                || Stream.of(CALLER, CPUSET, ZONE, FREE_BLOCKS, RAM, TASK)
                        .anyMatch(form -> form.matcher(text).matches());
    }

    /** @param lastDigit the last hex digit of the allocation's gfp_mask, which selects the usable zones */
    void allocation(char lastDigit) {
        gfp = Character.digit(lastDigit, 16);
    }

    /** Returns whether the line was recognised. */
    boolean accept(String text) {
        boolean counted = memInfo.accept(text);
        Matcher match = TASK.matcher(text);
        if (match.matches()) {
            largest.add(new ListedTask(
                    Integer.parseInt(match.group(1)),
                    Long.parseLong(match.group(2)),
                    Long.parseLong(match.group(3)),
                    KernelRecord.unescape(match.group(4))));
            largest.sort(Comparator.comparingLong(ListedTask::residentPages).reversed());
            if (largest.size() > LISTED_PROCESSES) largest.remove(LISTED_PROCESSES);
        } else if (match.usePattern(ZONE).matches()) {
            readZone(match, text);
        } else if (match.usePattern(FREE_BLOCKS).matches()) {
            pageBytes = Long.parseLong(match.group(1)) * 1024;
        } else if (match.usePattern(RAM).matches()) {
            ramPages = Long.parseLong(match.group(1));
        } else if (match.usePattern(CPUSET).matches()) {
            cpusetNodes = match.group(1);
        } else if (allocator == null && match.usePattern(CALLER).matches()) {
            allocatorTid = Integer.valueOf(match.group(1));
            allocator = KernelRecord.unescape(match.group(2)) + " (" + allocatorTid + ")";
        } else {
            return counted;
        }
        return true;
    }

    private void readZone(Matcher zone, String text) {
        int node = Integer.parseInt(zone.group(1));
        if (node >= MAX_NODES) return;
        long free = Long.parseLong(zone.group(3)) * 1024;
        long present = zone.group(5) == null ? 0 : Long.parseLong(zone.group(5)) * 1024;
        freeBytes.merge(node, free, Long::sum);
        presentBytes += present;
        zonesWhole |= zone.group(2).equals("Normal") && zone.group(5) != null;
        UnusableMemory.Kind whyUnusable = whyUnusable(zone.group(2));
        if (whyUnusable != null) {
            unusableBytes.merge(whyUnusable, free, Long::sum);
            return;
        }
        Matcher cma = FREE_CMA.matcher(text);
        long cmaBytes = (gfp & GFP_MOVABLE) == 0 && cma.find() ? Long.parseLong(cma.group(1)) * 1024 : 0;
        unusableBytes.merge(UnusableMemory.Kind.CMA, cmaBytes, Long::sum);
        // The low zones keep a little from ordinary use, so a full node still shows some as free.
        long kept = 4 * Long.parseLong(zone.group(4)) * 1024 + (zone.group(5) == null ? free : present / 10);
        spareBytes.merge(node, free - cmaBytes - kept, Long::sum);
    }

    /** Why the allocation could not use a zone; null if it could. */
    private UnusableMemory.@Nullable Kind whyUnusable(String zone) {
        if (zone.equals("DMA")) return null;
        if ((gfp & GFP_DMA) != 0 || ((gfp & GFP_DMA32) != 0 && !zone.equals("DMA32")))
            return UnusableMemory.Kind.ABOVE_DMA;
        boolean high = (gfp & GFP_HIGHMEM) != 0;
        if (zone.equals("HighMem") && !high) return UnusableMemory.Kind.HIGH;
        return zone.equals("Movable") && !(high && (gfp & GFP_MOVABLE) != 0) ? UnusableMemory.Kind.MOVABLE : null;
    }

    /**
     * For kernels before 5.0, which name no constraint: the NUMA nodes that ran out while others had room or could
     * not be used. Null if the report does not show that.
     */
    @Nullable
    String exhaustedNodes() {
        String shown = names(freeBytes.keySet().stream());
        if (!showsAllMemory())
            return zonesWhole && ramPages * pageBytes > 0 && cpusetNodes != null && sameNodes(cpusetNodes)
                    ? shown
                    : null;
        String full = names(freeBytes.keySet().stream().filter(node -> !hasRoom(node)));
        return full.isEmpty() || full.equals(shown) ? null : full;
    }

    /** Whether every NUMA node had free memory, as when the allocation needed one large block. */
    boolean allHaveRoom() {
        return showsAllMemory() && freeBytes.keySet().stream().allMatch(this::hasRoom);
    }

    boolean showsAllMemory() {
        return ramPages * pageBytes() > 0 && presentBytes >= 0.9 * ramPages * pageBytes();
    }

    /** The page size, from the list of free blocks or else from the zones' total size; zero if neither shows it. */
    private long pageBytes() {
        if (pageBytes > 0) return pageBytes;
        return LongStream.of(4 << 10, 16 << 10, 64 << 10)
                .filter(size -> Math.abs(presentBytes - ramPages * size) < presentBytes / 10)
                .findFirst()
                .orElse(0);
    }

    private boolean hasRoom(int node) {
        return spareBytes.getOrDefault(node, 0L) > 0;
    }

    private @Nullable UnusableMemory unusable() {
        return unusableBytes.entrySet().stream()
                .filter(kind -> presentBytes > 0 && kind.getValue() * 20 > presentBytes)
                .max(Map.Entry.comparingByValue())
                .map(kind -> new UnusableMemory(kind.getKey(), kind.getValue()))
                .orElse(null);
    }

    private boolean sameNodes(String list) {
        Set<Integer> listed = new HashSet<>();
        for (Matcher range = Pattern.compile("(\\d{1,4})(?:-(\\d{1,4}))?").matcher(list); range.find(); )
            IntStream.rangeClosed(
                            Integer.parseInt(range.group(1)),
                            Integer.parseInt(requireNonNullElse(range.group(2), range.group(1))))
                    .forEach(listed::add);
        return listed.equals(freeBytes.keySet());
    }

    private static String names(Stream<Integer> nodes) {
        return nodes.map(String::valueOf).collect(joining(","));
    }

    /** @param victimVirtualBytes used to infer the page size if the report has no list of free blocks */
    MachineReport report(
            @Nullable String confinedBy, @Nullable String allowedNodes, int victimPid, long victimVirtualBytes) {
        long page = largest.stream()
                .filter(task ->
                        pageBytes == 0 && victimVirtualBytes > 0 && task.pid() == victimPid && task.virtualPages() > 0)
                .map(task -> Long.highestOneBit(victimVirtualBytes / task.virtualPages() * 3 / 2))
                .findFirst()
                .orElse(pageBytes());
        return new MachineReport(
                allocator,
                allocatorTid,
                confinedBy,
                allowedNodes,
                Collections.unmodifiableMap(freeBytes),
                largest.stream()
                        .filter(task -> page >= 4096)
                        .map(task -> new ServiceMemory(
                                task.name() + " (" + task.pid() + ")", task.residentPages() * page, null))
                        .toList(),
                memInfo.contents(ramPages, page),
                unusable());
    }
}
