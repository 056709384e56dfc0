package org.slotwarden.core.enforce;

import static java.util.Objects.requireNonNullElse;
import static org.slotwarden.protocol.text.Sizes.GIB;
import static org.slotwarden.protocol.text.Sizes.MIB;

import org.slotwarden.core.sample.SlotMemory;
import org.slotwarden.protocol.model.Limit;

/**
 * Computes a run's ceiling: the memory that the run may use, plus what the kernel could reclaim from the run, plus a margin. So
 * page cache does not count, and private memory is still bounded if the agent dies.
 */
public final class Ceiling {
    public static final long MIN_POLL_MILLIS = 10;
    public static final long MAX_POLL_MILLIS = 2000;

    /**
     * The MemoryMax of a Docker job's systemd scope while the job has a ceiling. systemd writes MemoryMax to the cgroup at each
     * daemon-reload. This value is too high to kill anything, or to be mistaken for a site's limit.
     */
    public static final Limit OPEN_SCOPE = new Limit(1L << 50);

    /** Covers growth during one poll, and gives a writer at its limit room for dirty pages. */
    private static final long BASE_MARGIN_BYTES = 96 * MIB;
    /** The kernel batches 64 pages a CPU before its counters show them. */
    private static final long SLACK_PER_CPU_BYTES = 256 << 10;
    /** The growth that polling keeps up with: 2 GiB a second. */
    private static final long ASSUMED_BYTES_PER_MILLI = 2 * MIB;
    /** A run that may overrun gets half the node's spare memory as headroom, and at least this much if this much is spare. */
    private static final long LEAD_BYTES = GIB;

    private static final long MAX_WRITING_ROOM_BYTES = GIB;
    private static final long TIGHT_ROOM_BYTES = 64 * MIB;

    private Ceiling() {}

    public static long slackBytes(int cpus) {
        return cpus * SLACK_PER_CPU_BYTES;
    }

    /** Includes 1% of the limit for page tables and other kernel memory that cannot be reclaimed. */
    public static long marginBytes(long limitBytes, int cpus) {
        return BASE_MARGIN_BYTES + limitBytes / 100 + slackBytes(cpus);
    }

    /** What a run that may go over its limit can use before the agent must look again. */
    public static long allowedOverBytes(long limitBytes, long judgedBytes, long spareBytes) {
        return Math.max(
                limitBytes, judgedBytes + Math.max(0, Math.min(spareBytes, Math.max(LEAD_BYTES, spareBytes / 2))));
    }

    /**
     * The ceiling to set now, or {@code currentBytes} if that is close enough. The ceiling is never lowered to near or below the
     * cgroup's charge, since such a write reclaims and then kills. Nor is it raised for the charge alone, since a job could then
     * ratchet it up with kernel memory.
     *
     * @param currentBytes the kernel limit in force; {@code Long.MAX_VALUE} for none
     */
    public static long next(long currentBytes, long allowedBytes, SlotMemory memory, long marginBytes) {
        Long charged = memory.chargedBytes();
        if (charged == null) return currentBytes;
        // MADV_FREE pages may be in use again. If they are not, the kernel drops them at the ceiling.
        long reclaimable = Math.max(0, requireNonNullElse(memory.reclaimableBytes(), 0L) - memory.lazyBytes());
        long wanted = allowedBytes + reclaimable + marginBytes + writingRoom(memory);
        // Far from the limit, a ceiling that is a little off does no harm.
        long tolerance = Math.max(marginBytes / 8, (wanted - charged) / 8);
        if (wanted - tolerance > currentBytes || currentBytes < allowedBytes + marginBytes / 2) return wholeMib(wanted);
        long lowered = wholeMib(Math.max(wanted, charged + marginBytes / 2));
        return lowered < currentBytes - 2 * tolerance ? lowered : currentBytes;
    }

    /** The kernel throttles a writer once about a tenth of the room under its limit is dirty, so the room grows with that. */
    private static long writingRoom(SlotMemory memory) {
        return Math.min(MAX_WRITING_ROOM_BYTES, 10 * requireNonNullElse(memory.dirtyBytes(), 0L));
    }

    /** The longest safe poll interval for memory that has this much room to grow. */
    public static long pollMillis(long headroomBytes) {
        return Math.max(MIN_POLL_MILLIS, Math.min(MAX_POLL_MILLIS, headroomBytes / ASSUMED_BYTES_PER_MILLI));
    }

    /**
     * Whether a run can survive under HTCondor's own limit. Clean cache can be dropped, but under a tight limit the kernel kills a
     * job whose dirty pages are not written back in time. With little room one burst of writes is enough, so the job's peak of
     * dirty pages is used then, instead of the current figure.
     */
    public static boolean fitsUnder(long limitBytes, SlotMemory memory, long mostDirtyBytes) {
        Long charged = memory.chargedBytes();
        if (charged == null) return false;
        long left = limitBytes - (charged - requireNonNullElse(memory.reclaimableBytes(), 0L));
        boolean tight = left < Math.max(TIGHT_ROOM_BYTES, limitBytes / 10);
        long dirty = Math.max(requireNonNullElse(memory.dirtyBytes(), 0L), tight ? mostDirtyBytes : 0);
        return left >= 2 * MIB && dirty <= left / 4;
    }

    static long wholeMib(long bytes) {
        return (bytes + MIB - 1) / MIB * MIB;
    }
}
