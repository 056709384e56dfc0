package org.slotwarden.core.sample;

import static java.util.Objects.requireNonNullElse;
import static org.slotwarden.protocol.text.Sizes.MIB;

import io.soabase.recordbuilder.core.RecordBuilder;
import org.jspecify.annotations.Nullable;

/**
 * A cgroup's memory, its subtree included. Null is unknown.
 *
 * @param cacheBytes file pages, less those that are shared memory or locked
 * @param dirtyBytes cache that is dirty or being written
 * @param chargedBytes all that the kernel counts against the cgroup's limit
 * @param reclaimableBytes the part of the charge that the kernel can take back without harm
 * @param overcountedBytes pages that are counted both in memory and in swap
 * @param lazyBytes private pages that were handed back with MADV_FREE. They are free unless they have been written since
 * @param lockedBytes file pages that the job has locked in memory
 * @param pinnedKernelBytes the part of the kernel's memory that cannot be reclaimed, such as page tables and a GPU driver's pages
 */
@RecordBuilder
public record SlotMemory(
        @Nullable Long privateBytes,
        @Nullable Long sharedBytes,
        @Nullable Long cacheBytes,
        @Nullable Long dirtyBytes,
        @Nullable Long kernelBytes,
        @Nullable Long swapBytes,
        @Nullable Long chargedBytes,
        @Nullable Long reclaimableBytes,
        long overcountedBytes,
        long lazyBytes,
        long lockedBytes,
        long pinnedKernelBytes)
        implements SlotMemoryBuilder.With {
    public static final SlotMemory UNKNOWN = SlotMemoryBuilder.builder().build();

    /** The kernel memory that is normal for any job is this much plus 1% of the job's size. The ceiling's margin covers both. */
    public static final long USUAL_KERNEL_BYTES = 16 * MIB;

    /** Unreclaimable kernel memory beyond what is normal for a job of this size. Counts as the job's own memory. */
    public long extraKernelBytes() {
        return Math.max(0, pinnedKernelBytes - USUAL_KERNEL_BYTES - requireNonNullElse(usedBytes(), 0L) / 100);
    }

    public @Nullable Long usedBytes() {
        return privateBytes == null || sharedBytes == null ? null : privateBytes + sharedBytes + lockedBytes;
    }

    /** The figure that is compared with the job's limit. Unknown swap counts as zero. */
    public @Nullable Long judgedBytes(boolean countSwap) {
        Long used = usedBytes();
        if (used == null) return null;
        // Cap at the charge: the memory.stat counters lag per CPU, and the charge does not.
        long resident = Math.min(used + extraKernelBytes(), requireNonNullElse(chargedBytes, Long.MAX_VALUE));
        return Math.max(0, resident + (countSwap && swapBytes != null ? swapBytes : 0) - overcountedBytes - lazyBytes);
    }

    public SlotMemory with(long lazy, long locked) {
        return withLazyBytes(lazy).withLockedBytes(locked);
    }
}
