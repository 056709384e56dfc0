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
 * A run's latest memory figures, compared with its terms.
 *
 * @param ownBytes what the run is known to use; null if the run cannot be judged
 * @param likelyBytes {@code ownBytes} plus the pages in doubt that no page walk has ruled out
 * @param inDoubt whether a page walk is needed to tell if the run is over its limit, or by how much
 * @param nearingLimit whether the run has just grown, and could cross a hard limit before the next regular poll
 * @param overSinceMillis negative while the run is within its limit
 * @param processesOverSinceMillis like {@code overSinceMillis}, but for the per-process estimate, and timed by its readings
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
            // The job may have shrunk since the walk.
            likely = Math.max(least, most - count.clearedBytes());
            own = Math.max(least, Math.min(likely, walked));
        }
        long since = own <= terms.limitBytes() ? -1 : overSinceMillis < 0 ? nowMillis : overSinceMillis;
        Earlier before = earlier != null && earlier.limitBytes() == terms.limitBytes() ? earlier : null;
        // An old reading is reused while the charge hardly moves, so an unchanged figure keeps its earlier time.
        if (most <= terms.limitBytes() * 0.9 && (before == null || before.ownBytes() != most))
            before = new Earlier(most, terms.limitBytes(), nowMillis);
        boolean nearing = terms.holdsAtOnce()
                && likely - likelyBytes >= LEAST_GROWTH_BYTES
                && likely <= terms.limitBytes()
                && Ceiling.pollMillis(terms.limitBytes() - likely) == Ceiling.MIN_POLL_MILLIS;
        return new Measurement(read, dirty, own, likely, doubt, nearing, since, processesSince, before);
    }

    /**
     * The average growth rate on the run's final approach to its limit. Null unless the run has only just crossed the limit, since
     * it may have stopped growing later.
     */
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

    /** A full reading costs ten times as much as reading the charge, so one is taken only once the charge has moved enough. */
    boolean chargeHasMoved(long chargedBytes, @Nullable Limit ceiling, Terms terms) {
        // At the ceiling, private memory displaces cache and the charge does not change.
        return ceiling == null
                || chargedBytes > ceiling.bytes() - CEILING_NEAR_BYTES
                || moved(memory().chargedBytes(), chargedBytes, terms);
    }

    /** Detects changes that the charge hides: swap, private memory that displaced cache, and dirty pages written back. */
    boolean sampleHasMoved(SlotMemory sampled, Terms terms) {
        SlotMemory last = memory();
        return inDoubt
                || moved(last.judgedBytes(true), sampled.judgedBytes(true), terms)
                || moved(last.reclaimableBytes(), sampled.reclaimableBytes(), terms)
                || moved(last.dirtyBytes(), sampled.dirtyBytes(), terms)
                // The ceiling includes ten times the dirty bytes, so even a small drop matters.
                || requireNonNullElse(last.dirtyBytes(), 0L) > 2 * requireNonNullElse(sampled.dirtyBytes(), 0L) + MIB;
    }

    /** Whether a figure changed by over a quarter of the room left under the limit. Any change counts for a run that is over. */
    private boolean moved(@Nullable Long before, @Nullable Long now, Terms terms) {
        return ownBytes == null
                || before == null
                || now == null
                || Math.abs(now - before) > Math.max(0, (terms.limitBytes() - likelyBytes) / 4);
    }
}
