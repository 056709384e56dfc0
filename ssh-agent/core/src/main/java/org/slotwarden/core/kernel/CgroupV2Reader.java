package org.slotwarden.core.kernel;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static org.slotwarden.protocol.text.Sizes.MIB;

import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.files.NodeFiles;
import org.slotwarden.core.sample.SlotMemory;
import org.slotwarden.core.sample.SlotNaming;
import org.slotwarden.core.sample.SlotStatus;
import org.slotwarden.protocol.model.KernelLimits;

/** Reads cgroup v2. */
final class CgroupV2Reader implements CgroupReader {
    private static final String[] KEYS = {
        "anon",
        "file",
        "shmem",
        "file_dirty",
        "file_writeback",
        "active_file",
        "inactive_file",
        "slab_reclaimable",
        "swapcached",
        "kernel",
        "active_anon",
        "inactive_anon",
        "unevictable",
        "sock",
        "zswap"
    };

    /** A larger gap between memory.stat and the charge is not usually due to kernel batching or growth between two reads. */
    private static final long STALE_BYTES = 4 * MIB;

    private final NodeFiles files;
    private final String mount;
    private final SlotNaming naming;

    CgroupV2Reader(NodeFiles files, CgroupMounts mounts) {
        this.files = files;
        mount = mounts.memory();
        naming = mounts.naming();
    }

    @Override
    public SlotMemory memory(String path) {
        return memory(path, Numbers.single(read(path, "memory.swap.current")));
    }

    @Override
    public SlotMemory memoryWithoutSwap(String path) {
        return memory(path, 0L);
    }

    /**
     * On Linux 7 a parent's memory.stat can be two seconds stale while its child grows by hundreds of MiB. memory.current never
     * lags, so when the two disagree, use the figures of the child cgroup, provided that the child holds the whole charge.
     */
    private SlotMemory memory(String path, @Nullable Long swap) {
        SlotMemory slot = read(path, swap);
        String leaf = unexplainedBytes(slot) > STALE_BYTES ? naming.leafName(path) : null;
        if (leaf == null) return slot;
        SlotMemory child = read(path + "/" + leaf, swap);
        long chargedBytes = requireNonNull(slot.chargedBytes());
        return child.chargedBytes() != null
                        && child.privateBytes() != null
                        && child.chargedBytes() >= chargedBytes - STALE_BYTES
                ? child.withChargedBytes(Math.max(chargedBytes, child.chargedBytes()))
                : slot;
    }

    private static long unexplainedBytes(SlotMemory memory) {
        Long named = Numbers.sum(
                Numbers.sum(memory.usedBytes(), memory.cacheBytes()), requireNonNullElse(memory.kernelBytes(), 0L));
        return named == null || memory.chargedBytes() == null ? 0 : Math.abs(memory.chargedBytes() - named);
    }

    private SlotMemory read(String path, @Nullable Long swap) {
        String stat = read(path, "memory.stat");
        @Nullable Long[] values = Numbers.keyed(stat, KEYS);
        Long cache = Numbers.less(values[1], values[2]);
        Long fileLists = Numbers.sum(values[5], values[6]);

        long locked = Numbers.lockedFile(
                cache, fileLists, Numbers.sum(values[0], values[2]), Numbers.sum(values[10], values[11]), values[12]);
        long countedTwice = Math.min(requireNonNullElse(values[8], 0L), requireNonNullElse(swap, 0L));
        Long kernel = values[9] != null ? values[9] : kernelFromParts(stat);
        // The "kernel" total excludes socket buffers. It includes zswap pages, which already count as swap.
        long pinned = requireNonNullElse(kernel, 0L)
                + requireNonNullElse(values[13], 0L)
                - requireNonNullElse(values[7], 0L)
                - requireNonNullElse(values[14], 0L);
        return new SlotMemory(
                values[0],
                values[2],
                Numbers.less(cache, locked),
                Numbers.sum(values[3], values[4]),
                kernel,
                swap,
                Numbers.single(read(path, "memory.current")),
                Numbers.sum(fileLists, requireNonNullElse(values[7], 0L)),
                countedTwice,
                Numbers.lazilyFreed(cache, fileLists),
                locked,
                Math.max(0, pinned));
    }

    /** The "kernel" total exists from Linux 5.18. */
    private static @Nullable Long kernelFromParts(@Nullable String stat) {
        Long total = null;
        for (Long part : Numbers.keyed(stat, "slab", "kernel_stack", "pagetables", "percpu", "vmalloc")) {
            if (part != null) total = part + (total == null ? 0 : total);
        }
        return total;
    }

    @Override
    public KernelLimits limits(String path) {
        return new KernelLimits(
                Numbers.limit(read(path, "memory.max")),
                Numbers.limit(read(path, "memory.swap.max")),
                null,
                Numbers.limit(read(path, "memory.high")));
    }

    @Override
    public SlotStatus status(String path) {
        @Nullable Long[] events = Numbers.keyed(read(path, "memory.events"), "oom_kill", "oom");
        Long own = events[1] == null || events[1] > 0
                ? Numbers.value(read(path, "memory.events.local"), "oom")
                : events[1];
        return new SlotStatus(
                limits(path),
                Numbers.single(read(path, "memory.peak")),
                Numbers.pressure(read(path, "memory.pressure")),
                events[0],
                own,
                events[1],
                frozen(path));
    }

    @Override
    public boolean frozen(String path) {
        return Objects.equals(Numbers.single(read(path, "cgroup.freeze")), 1L);
    }

    @Override
    public boolean frozenInD(int pid, int tid) {
        // On v2 a frozen task sleeps in S. A task in D has not reached the freezer, and is really blocked.
        return false;
    }

    private @Nullable String read(String path, String file) {
        return files.read(mount + path + "/" + file);
    }
}
