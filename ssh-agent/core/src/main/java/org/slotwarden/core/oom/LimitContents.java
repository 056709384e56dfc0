package org.slotwarden.core.oom;

import static java.util.stream.Collectors.joining;

import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slotwarden.protocol.text.Sizes;

/**
 * What filled a cgroup's limit, from the breakdown in the kernel's report.
 *
 * @param parts largest first, without the empty ones; none if the report has no breakdown
 */
public record LimitContents(Map<Part, Long> parts) {
    /** Each part has the operator's remedy and the owner's advice for when that part is the largest. */
    public enum Part {
        PRIVATE("private memory", "The owner should request more memory.", "Please request more."),
        SWAP("swap", PRIVATE.remedy, PRIVATE.advice),
        LOCKED("locked file pages", PRIVATE.remedy, PRIVATE.advice),
        SHARED(
                "shared memory or tmpfs",
                "Files in /dev/shm or another tmpfs count as memory. The owner should put them in the job's scratch directory, or request more memory.",
                "Files in /dev/shm or another tmpfs count as memory. Please put them in the job's scratch directory, or request more."),
        UNWRITTEN(
                "unwritten file data",
                "The disk could not keep up with the job's writes. Slotwarden's soft and hard modes leave room for that.",
                "It wrote faster than the disk could take, and the waiting data counted against its memory limit. That is no leak in your program."),
        CACHE(
                "file cache that the kernel could not take back",
                "See to the file system that the job was using. Some, such as Lustre, keep written pages until the server has committed them.",
                null),
        HUGE_PAGES(
                "huge pages",
                "This node counts huge pages against a job's limit, so the owner should include them in the request.",
                "Huge pages count against the limit on this node. Please include them in your request."),
        SOCKETS(
                "socket buffers",
                "Data was waiting in the job's network connections. The owner should open fewer at once, or read from them sooner.",
                "Data was waiting in its network connections. Please open fewer at once, or read from them sooner."),
        PAGE_TABLES(
                "page tables",
                "Page tables grow when many processes map the same large memory, or one touches a little of a vast range. The owner should use fewer processes or huge pages.",
                "Page tables grow when many processes map the same large memory, or one touches a little of a vast range. Please try fewer processes, or huge pages."),
        KERNEL(
                "kernel memory",
                "A GPU driver keeps managed memory there, and then the owner should request more. Pipes, threads and entries for very many files are kernel memory too; slabtop shows those while the job runs.",
                "The kernel held that for the job, and it counts against the limit. If the job uses managed GPU memory, please include that in your request. Otherwise look for very many pipes, threads or files."),
        UNEXPLAINED(
                "something that the kernel's report does not name",
                "Look at the slot's memory.stat while such a job runs. The report does not show whether a larger request would help.",
                null);

        final String words;
        final String remedy;
        final @Nullable String advice;

        Part(String words, String remedy, @Nullable String advice) {
            this.words = words;
            this.remedy = remedy;
            this.advice = advice;
        }
    }

    /** Extra keys, from the report's usage lines above memory.stat. Only a v1 cgroup has the last two. */
    static final String USAGE = "usage";

    static final String V1_KERNEL = "kmem";
    static final String V1_WITH_SWAP = "memsw";

    public static LimitContents of(OomKill kill) {
        Map<String, Long> stat = kill.filled();
        if (Set.of(USAGE, V1_KERNEL, V1_WITH_SWAP).containsAll(stat.keySet())
                && sum(stat, V1_KERNEL) * 2 <= sum(stat, USAGE)) return new LimitContents(Map.of());
        boolean v1 = stat.containsKey(V1_KERNEL);
        long locked = lockedFileBytes(stat);
        long fileLists = stat.containsKey("active_file")
                ? sum(stat, "active_file", "inactive_file")
                : Math.max(0, sum(stat, "file") - sharedBytes(stat) - locked);
        long dirty = sum(stat, "file_dirty", "file_writeback");
        // Unwritten data that is locked as well is not on the file lists.
        if (locked > 0) dirty = Math.min(dirty, fileLists);
        long tables = sum(stat, "pagetables", "sec_pagetables");
        long kernel = stat.getOrDefault(
                "kernel",
                Math.max(
                        sum(stat, V1_KERNEL),
                        tables
                                + sum(
                                        stat,
                                        "kernel_stack",
                                        "percpu",
                                        "vmalloc",
                                        "slab_reclaimable",
                                        "slab_unreclaimable")));
        Map<Part, Long> parts = new EnumMap<>(Part.class);
        parts.put(Part.PRIVATE, sum(stat, "anon"));
        parts.put(Part.SHARED, sharedBytes(stat));
        parts.put(Part.LOCKED, locked);
        parts.put(Part.UNWRITTEN, dirty);
        parts.put(Part.CACHE, fileLists - dirty);
        parts.put(Part.HUGE_PAGES, sum(stat, "hugetlb"));
        // On v1 socket buffers have a counter of their own.
        parts.put(Part.SOCKETS, v1 ? 0 : sum(stat, "sock"));
        parts.put(Part.PAGE_TABLES, tables);
        parts.put(Part.KERNEL, kernel - tables);
        parts.values().removeIf(bytes -> bytes <= 0);
        long rest = sum(stat, USAGE) - total(parts);
        // The counters lag by some pages per processor, so a small remainder is ignored.
        if (rest * 4 > sum(stat, USAGE)) parts.put(Part.UNEXPLAINED, rest);
        if (sum(stat, V1_WITH_SWAP) > sum(stat, USAGE))
            parts.put(Part.SWAP, sum(stat, V1_WITH_SWAP) - sum(stat, USAGE));
        Map<Part, Long> sorted = new LinkedHashMap<>();
        parts.entrySet().stream()
                .sorted(Map.Entry.<Part, Long>comparingByValue().reversed())
                .forEach(part -> sorted.put(part.getKey(), part.getValue()));
        return new LimitContents(sorted);
    }

    /** EL7 does not report shmem, but shared pages are on the anonymous lists. */
    private static long sharedBytes(Map<String, Long> stat) {
        return stat.getOrDefault("shmem", Math.max(0, sum(stat, "active_anon", "inactive_anon") - sum(stat, "anon")));
    }

    /** "unevictable" also counts locked private and shared pages, which are the pages missing from the anonymous lists. */
    private static long lockedFileBytes(Map<String, Long> stat) {
        if (!stat.keySet().containsAll(List.of("active_anon", "inactive_anon"))) return 0;
        long lockedAnon = sum(stat, "anon") + sharedBytes(stat) - sum(stat, "active_anon", "inactive_anon");
        return Math.max(0, sum(stat, "unevictable") - Math.max(0, lockedAnon));
    }

    private static long sum(Map<String, Long> stat, String... keys) {
        return Stream.of(keys).mapToLong(key -> stat.getOrDefault(key, 0L)).sum();
    }

    private static long total(Map<Part, Long> parts) {
        return parts.values().stream().mapToLong(Long::longValue).sum();
    }

    public @Nullable Long bytes(Part part) {
        return parts.get(part);
    }

    /** The largest part, but UNWRITTEN instead of PRIVATE if over 10% is unwritten: the job would otherwise have fitted. */
    @Nullable
    Part cause() {
        Part largest = parts.keySet().stream().findFirst().orElse(null);
        return largest == Part.PRIVATE && share(Part.UNWRITTEN) > 0.1 ? Part.UNWRITTEN : largest;
    }

    double share(Part part) {
        return (double) parts.getOrDefault(part, 0L) / Math.max(1, total(parts));
    }

    long totalBytes() {
        return total(parts);
    }

    /** A sentence with a leading space, or empty. */
    String sentence(String holder) {
        String text = parts.entrySet().stream()
                .filter(part -> share(part.getKey()) > 0.05)
                .map(part -> Sizes.mib(part.getValue()) + " of " + part.getKey().words)
                .collect(joining(" and "));
        return text.isEmpty() ? "" : " " + holder + " held " + text + ".";
    }
}
