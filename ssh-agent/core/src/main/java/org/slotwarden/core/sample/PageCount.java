package org.slotwarden.core.sample;

/**
 * A cgroup's memory, with the results of walking its processes' pages.
 *
 * @param freeBytes handed back with MADV_FREE, and not written since
 * @param lockedBytes file pages that the cgroup's own processes have locked
 */
public record PageCount(SlotMemory memory, long freeBytes, long lockedBytes) {
    /** The memory corrected by the walk: pages locked by others do not count, and MADV_FREE pages written again do. */
    public SlotMemory own() {
        return memory.with(Math.min(memory.lazyBytes(), freeBytes), Math.min(memory.lockedBytes(), lockedBytes));
    }

    /** How much of the lazily freed and locked memory the walk has shown not to count against the job. */
    public long clearedBytes() {
        SlotMemory own = own();
        return own.lazyBytes() + memory.lockedBytes() - own.lockedBytes();
    }
}
