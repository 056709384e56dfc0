package org.slotwarden.core.oom;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slotwarden.protocol.model.ServiceMemory;
import org.slotwarden.protocol.text.Sizes;

/**
 * What filled a node, from the Mem-Info part of the kernel's report.
 *
 * @param parts largest first, without the empty ones; none if the report does not show enough
 * @param largestSlab null if not listed: the kernel lists slab caches only when they hold more than the processes do
 */
public record NodeContents(
        long totalBytes, Map<Part, Long> parts, @Nullable ServiceMemory largestSlab) {
    public static final NodeContents UNKNOWN = new NodeContents(0, Map.of(), null);

    /** Each part has the remedy for when that part fills much of the node. */
    public enum Part {
        PROCESSES(
                "processes' private memory",
                "See whose the largest processes were. If they were jobs, hold jobs to their requests or hand out less memory. If they were services, cap them or set RESERVED_MEMORY to cover them."),
        SHARED(
                "shared memory or tmpfs",
                "Files in /dev/shm or another tmpfs stay in memory until they are removed, and a kill does not free them. Find them with df -t tmpfs and ipcs -m, and limit each tmpfs with its size= option."),
        HUGE_PAGES(
                "reserved huge pages",
                "Ordinary programs cannot use reserved huge pages, even idle ones. Lower vm.nr_hugepages or the kernel's hugepages= parameter, or set RESERVED_MEMORY to cover them if they are needed."),
        LOCKED(
                "locked pages",
                "Look for programs that lock their memory (VmLck in /proc/PID/status), and for files in a ramfs."),
        UNWRITTEN(
                "unwritten file data",
                "A disk or a file server did not keep up with the writes. See to it, or lower vm.dirty_bytes."),
        CACHE(
                "file cache",
                "The kernel did not take its file cache back in time. See to the file systems that were in use."),
        PAGE_TABLES(
                "page tables",
                "Page tables grow when many processes map the same large memory, or one touches a little of a vast range. Run fewer such processes, or let them use huge pages."),
        KERNEL_STACKS(
                "threads' kernel stacks",
                "Find the program that starts so many threads, and limit it with TasksMax= or pids.max."),
        SLAB(
                "the kernel's slab",
                "The kernel or a driver held the slab, and may be leaking it. Watch with slabtop which cache grows, and update or unload the module that fills it. Reserving memory does not stop a leak."),
        RECLAIMABLE_SLAB(
                "the kernel's reclaimable slab",
                "The kernel did not take back its caches of directory entries and inodes in time. See with slabtop which is large, and look for a program that goes through very many files."),
        UNEXPLAINED(
                "something that the kernel's report does not name",
                "Memory that the report does not name is usually a driver's. Look at GPU and network drivers, ZFS's cache, zram and a virtual machine's balloon, and in /proc/meminfo and /proc/vmallocinfo.");

        private final String words;
        private final String remedy;

        Part(String words, String remedy) {
            this.words = words;
            this.remedy = remedy;
        }

        /** Whether the kernel holds this part, so that reserving memory for the node's services would not help. */
        boolean heldByKernel() {
            return switch (this) {
                case PROCESSES, SHARED, HUGE_PAGES, LOCKED -> false;
                default -> true;
            };
        }
    }

    @Nullable
    Part largest() {
        return parts.keySet().stream().findFirst().orElse(null);
    }

    /** A sentence with a leading space, or empty. */
    String sentence() {
        String text = parts.entrySet().stream()
                .filter(part -> part.getValue() * 20 > totalBytes)
                .map(part -> Sizes.mib(part.getValue()) + " of " + part.getKey().words)
                .collect(joining(" and "));
        if (text.isEmpty()) return "";
        return " Of its " + Sizes.mib(totalBytes) + ", the node held " + text + "."
                + (largestSlab == null || largestSlab.usedBytes() * 20 <= totalBytes
                        ? ""
                        : " The largest slab cache was " + largestSlab.name() + ", with "
                                + Sizes.mib(largestSlab.usedBytes()) + ".");
    }

    /**
     * The remedies for the largest part, and for any other part that took at least a quarter of the node.
     *
     * @param forProcesses a more specific remedy to use for {@link Part#PROCESSES}, or null
     */
    List<String> remedies(@Nullable String forProcesses) {
        if (parts.isEmpty()) return List.of(requireNonNullElse(forProcesses, Part.PROCESSES.remedy));
        return parts.entrySet().stream()
                .filter(part -> part.getKey() == largest() || part.getValue() * 4 >= totalBytes)
                .map(part ->
                        part.getKey() == Part.PROCESSES && forProcesses != null ? forProcesses : part.getKey().remedy)
                .toList();
    }
}
