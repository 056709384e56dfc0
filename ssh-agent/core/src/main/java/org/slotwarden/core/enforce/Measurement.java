package org.slotwarden.core.enforce;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static org.slotwarden.protocol.text.Sizes.MIB;

import org.jspecify.annotations.Nullable;
import org.slotwarden.core.policy.Terms;
import org.slotwarden.core.run.Estimate;
import org.slotwarden.core.run.Run;
import org.slotwarden.core.sample.PageCount;
import org.slotwarden.core.sample.SlotMemory;
import org.slotwarden.protocol.model.KernelLimits;
import org.slotwarden.protocol.model.Limit;

/**
 * A run's last figures, against its terms.
 *
 * @param ownBytes what it is known to use; null if it cannot be judged
 * @param likelyBytes the same, with the pages in doubt that no walk has cleared
 * @param inDoubt whether it takes a walk of its pages to say if it is over, or by how much
 * @param nearingLimit whether it has just grown, and could cross a hard limit before the next of the usual polls
 * @param overSinceMillis negative while it is within its limit
 * @param processesOverSinceMillis the same for a job that is measured by its processes, by the times of their readings
 */
record Measurement(
        Reading reading,
        long mostDirtyBytes,
        @Nullable Long ownBytes,
        long likelyBytes,
        boolean inDoubt,
        boolean nearingLimit,
        long overSinceMillis,
        long processesOverSinceMillis,
        @Nullable Earlier earlier) {
    /** The last reading that was well within this same limit. */
    record Earlier(long ownBytes, long limitBytes, long atMillis) {}

    static final Measurement NONE = new Measurement(
            new Reading(SlotMemory.UNKNOWN, KernelLimits.UNKNOWN), 0, null, 0, false, false, -1, -1, null);

    private static final long JUST_CROSSED_MILLIS = 5000;
    private static final long LEAST_DOUBT_BYTES = 4 * MIB;
    private static final long LEAST_GROWTH_BYTES = MIB / 2;
    private static final long CEILING_NEAR_BYTES = 8 * MIB;

    Measurement next(Reading read, Run run, @Nullable Terms terms, @Nullable PageCount count, long nowMillis) {
        SlotMemory memory = read.memory();
        long dirty = Math.max(mostDirtyBytes, requireNonNullElse(memory.dirtyBytes(), 0L));
        if (terms == null) return new Measurement(read, dirty, null, 0, false, false, -1, -1, null);
        long processesSince = !over(byProcesses(run, terms), terms)
                ? -1
                : processesOverSinceMillis < 0 ? requireNonNull(run.estimate()).readMillis() : processesOverSinceMillis;
        Long counted = run.ownBytes(memory, terms.countsSwap());
        if (counted == null) return new Measurement(read, dirty, null, 0, false, false, -1, processesSince, null);

        long least = Math.max(0, counted - memory.lockedBytes());
        long most = counted + memory.lazyBytes();
        // The pages of processes that have left the cgroup would be missed by a walk.
        boolean doubt = most > terms.limitBytes() && most - least >= LEAST_DOUBT_BYTES && run.estimate() == null;
        long own = least;
        long likely = most;
        if (count != null && doubt) {
            long walked = requireNonNullElse(run.ownBytes(count.own(), terms.countsSwap()), 0L);
            // It may have shrunk since.
            likely = Math.max(least, most - count.clearedBytes());
            own = Math.max(least, Math.min(likely, walked));
        }
        long since = own <= terms.limitBytes() ? -1 : overSinceMillis < 0 ? nowMillis : overSinceMillis;
        Earlier before = earlier != null && earlier.limitBytes() == terms.limitBytes() ? earlier : null;
        // An old reading stands in for a new one while the charge has hardly moved.
        if (most <= terms.limitBytes() * 0.9 && (before == null || before.ownBytes() != most))
            before = new Earlier(most, terms.limitBytes(), nowMillis);
        boolean nearing = terms.holdsAtOnce()
                && likely - likelyBytes >= LEAST_GROWTH_BYTES
                && likely <= terms.limitBytes()
                && Ceiling.pollMillis(terms.limitBytes() - likely) == Ceiling.MIN_POLL_MILLIS;
        return new Measurement(read, dirty, own, likely, doubt, nearing, since, processesSince, before);
    }

    /** The average on its last way to the limit, if it has only just crossed that; otherwise it may have stopped growing. */
    @Nullable
    Double bytesPerSecondAtLimit(long nowMillis) {
        return earlier == null
                        || ownBytes == null
                        || !over()
                        || nowMillis - overSinceMillis > JUST_CROSSED_MILLIS
                        || overSinceMillis <= earlier.atMillis()
                ? null
                : (ownBytes - earlier.ownBytes()) * 1000.0 / (nowMillis - earlier.atMillis());
    }

    static @Nullable Long byProcesses(Run run, Terms terms) {
        Estimate estimate = run.estimate();
        return estimate == null || !estimate.lookedInto()
                ? null
                : estimate.memory().judgedBytes(terms.countsSwap());
    }

    private static boolean over(@Nullable Long bytes, Terms terms) {
        return bytes != null && bytes > terms.limitBytes();
    }

    SlotMemory memory() {
        return reading.memory();
    }

    boolean over() {
        return overSinceMillis >= 0;
    }

    /** A full reading costs ten times a look at the charge, so it waits until the charge has moved enough to matter. */
    boolean chargeHasMoved(long chargedBytes, @Nullable Limit ceiling, Terms terms) {
        // At the ceiling, private memory displaces cache and the charge stands still.
        return ceiling == null
                || chargedBytes > ceiling.bytes() - CEILING_NEAR_BYTES
                || moved(memory().chargedBytes(), chargedBytes, terms);
    }

    /** Catches what the charge hides: swap, private memory that took the place of cache, and writes that have drained. */
    boolean sampleHasMoved(SlotMemory sampled, Terms terms) {
        SlotMemory last = memory();
        return inDoubt
                || moved(last.judgedBytes(true), sampled.judgedBytes(true), terms)
                || moved(last.reclaimableBytes(), sampled.reclaimableBytes(), terms)
                || moved(last.dirtyBytes(), sampled.dirtyBytes(), terms)
                // The ceiling has ten times the dirty pages in it, so even a few matter when they go.
                || requireNonNullElse(last.dirtyBytes(), 0L) > 2 * requireNonNullElse(sampled.dirtyBytes(), 0L) + MIB;
    }

    /** By a quarter of the way to the limit; for a run that is over, by anything. */
    private boolean moved(@Nullable Long before, @Nullable Long now, Terms terms) {
        return ownBytes == null
                || before == null
                || now == null
                || Math.abs(now - before) > Math.max(0, (terms.limitBytes() - likelyBytes) / 4);
    }
}
