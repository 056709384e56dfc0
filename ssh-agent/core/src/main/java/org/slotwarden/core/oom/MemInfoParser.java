package org.slotwarden.core.oom;

import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.oom.NodeContents.Part;
import org.slotwarden.protocol.model.ServiceMemory;

/** Reads the node's totals in one OOM report: the page counts under "Mem-Info:", huge pages and slab caches. */
final class MemInfoParser {
    /** The kernel prints these counts as one multi-line record. The counts of a zone or NUMA node end in kB, and do not match. */
    private static final Pattern COUNT = Pattern.compile(
            "(?:^| |\\\\x0a)((?:active|inactive|isolated)_(?:anon|file)|unevictable|dirty|writeback|unstable|slab_(?:un)?reclaimable"
                    + "|shmem|mapped|(?:sec_)?pagetables|free(?:_pcp)?):(\\d{1,11})(?=$| |\\\\x0a)");

    private static final Pattern HUGE = Pattern.compile(
            "Node \\d+ hugepages_total=(\\d{1,8}) hugepages_free=\\d+ hugepages_surp=\\d+ hugepages_size=(\\d{1,8})kB");
    private static final Pattern RESERVED = Pattern.compile("(\\d{1,11}) pages reserved");
    private static final Pattern SLAB = Pattern.compile("(\\S{1,64}) +\\d+KB +(\\d{1,13})KB");
    private static final Pattern STACKS = Pattern.compile("Node \\d+ .* kernel_stack:(\\d{1,13})kB.*");
    private static final List<String> NEEDED = List.of(
            "active_anon", "inactive_anon", "inactive_file", "slab_unreclaimable", "shmem", "pagetables", "free");

    private final Map<String, Long> pages = new HashMap<>();
    private long hugeBytes;
    private long stackBytes;
    private long reservedPages;
    private @Nullable ServiceMemory largestSlab;

    static boolean reads(String text) {
        return COUNT.matcher(text).lookingAt()
                || Stream.of(HUGE, RESERVED, SLAB, STACKS)
                        .anyMatch(form -> form.matcher(text).matches());
    }

    /** Returns whether the line was recognised. */
    boolean accept(String text) {
        Matcher match = COUNT.matcher(text);
        if (match.lookingAt()) {
            for (match.reset(); match.find(); ) pages.putIfAbsent(match.group(1), Long.valueOf(match.group(2)));
        } else if (match.usePattern(HUGE).matches()) {
            hugeBytes += Long.parseLong(match.group(1)) * Long.parseLong(match.group(2)) * 1024;
        } else if (match.usePattern(RESERVED).matches()) {
            reservedPages = Long.parseLong(match.group(1));
        } else if (match.usePattern(STACKS).matches()) {
            stackBytes += Long.parseLong(match.group(1)) * 1024;
        } else if (match.usePattern(SLAB).matches()) {
            long bytes = Long.parseLong(match.group(2)) * 1024;
            if (largestSlab == null || bytes > largestSlab.usedBytes())
                largestSlab = new ServiceMemory(match.group(1), bytes, null);
        } else {
            return false;
        }
        return true;
    }

    NodeContents contents(long ramPages, long pageBytes) {
        long total = (ramPages - reservedPages) * pageBytes;
        if (total <= 0 || !pages.keySet().containsAll(NEEDED)) return NodeContents.UNKNOWN;
        // Shared pages are on the anonymous lists, unless they are locked.
        long anon = sum("active_anon", "inactive_anon", "isolated_anon") - sum("shmem");
        long file = sum("active_file", "inactive_file", "isolated_file");
        long unwritten = Math.min(file, sum("dirty", "writeback", "unstable"));
        Map<Part, Long> parts = new EnumMap<>(Part.class);
        parts.put(Part.PROCESSES, anon);
        parts.put(Part.SHARED, sum("shmem"));
        parts.put(Part.LOCKED, sum("unevictable") + Math.min(0, anon));
        parts.put(Part.UNWRITTEN, unwritten);
        parts.put(Part.CACHE, file - unwritten);
        parts.put(Part.PAGE_TABLES, sum("pagetables", "sec_pagetables"));
        parts.put(Part.SLAB, sum("slab_unreclaimable"));
        parts.put(Part.RECLAIMABLE_SLAB, sum("slab_reclaimable"));
        parts.replaceAll((part, count) -> Math.max(0, count) * pageBytes);
        parts.put(Part.HUGE_PAGES, hugeBytes);
        parts.put(Part.KERNEL_STACKS, stackBytes);
        long rest = total
                - sum("free", "free_pcp") * pageBytes
                - parts.values().stream().mapToLong(Long::longValue).sum();
        // Parts that exceed the whole show that the size of a page was misjudged.
        if (rest < -total / 10) return NodeContents.UNKNOWN;
        // Every kernel uses a little memory that the report does not list.
        if (rest * 10 > total) parts.put(Part.UNEXPLAINED, rest);
        Map<Part, Long> sorted = new LinkedHashMap<>();
        parts.entrySet().stream()
                .filter(part -> part.getValue() > 0)
                .sorted(Map.Entry.<Part, Long>comparingByValue().reversed())
                .forEach(part -> sorted.put(part.getKey(), part.getValue()));
        return new NodeContents(total, Collections.unmodifiableMap(sorted), largestSlab);
    }

    private long sum(String... keys) {
        return Stream.of(keys).mapToLong(key -> pages.getOrDefault(key, 0L)).sum();
    }
}
