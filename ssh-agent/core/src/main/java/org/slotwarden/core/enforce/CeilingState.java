package org.slotwarden.core.enforce;

import static java.util.Objects.requireNonNull;

import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.policy.Terms;
import org.slotwarden.protocol.model.KernelLimits;
import org.slotwarden.protocol.model.Limit;

/** Whose limits a run's cgroup has. */
sealed interface CeilingState {
    Untouched UNTOUCHED = new Untouched();

    /** HTCondor's. */
    record Untouched() implements CeilingState {}

    /** Ours, or about to be. */
    sealed interface Replaced extends CeilingState {
        Limits limits();

        /** Whether nothing more will be written for this run. */
        default boolean settled() {
            return this instanceof Kept || this instanceof HandedOver;
        }
    }

    /**
     * It follows the run.
     *
     * @param pollMillis how often the run is looked at
     * @param problem why it could not be written, or null
     */
    record Following(
            Limits limits, long pollMillis, @Nullable String problem) implements Replaced {}

    /**
     * It stands at the run's limit, with no margin, so that the kernel pages the rest of the job out.
     *
     * @param terms those that set the limit
     * @param result of the write; null while that is under way, and then nothing else may be written
     */
    record Paging(Limits limits, Terms terms, Input.@Nullable Result result) implements Replaced {}

    /** A kill is lowering it, so nothing else may be written. */
    record Clamped(Limits limits) implements Replaced {}

    /** @param underWay whether an attempt awaits its outcome, so that nothing else may be written */
    record Restoring(Limits limits, long sinceMillis, long retryMillis, boolean underWay) implements Replaced {}

    /** The job did not fit under HTCondor's limit. */
    record Kept(Limits limits) implements Replaced {}

    /** It is now that of the cgroup's next job, and stays on this run's record until it is on that one's. */
    record HandedOver(Limits limits) implements Replaced {}

    /**
     * @param original HTCondor's, to be put back
     * @param written what the kernel was last seen to have; null if whatever it has is ours
     * @param attempted what a write that failed may have left in part
     */
    record Limits(
            KernelLimits original,
            @Nullable KernelLimits written,
            @Nullable KernelLimits attempted) {
        static Limits taken(KernelLimits read) {
            return new Limits(new KernelLimits(read.memory(), read.swap(), read.memoryAndSwap(), null), read, null);
        }

        /** Whether an earlier agent left it, on a job that had no limit of HTCondor's then. */
        boolean unexplained() {
            return written == null && !requireNonNull(original.memory()).finite();
        }

        /** HTCondor may have written its limit while no agent ran. It is known by its size, which no ceiling has. */
        Limits seen(KernelLimits read, @Nullable Long provisionedBytes) {
            if (!unexplained()) return seen(read);
            if (provisionedBytes == null) return this;
            return new Limit(provisionedBytes).equals(read.memory()) ? taken(read) : seen(read);
        }

        /** Whatever limit we did not write ourselves is the one to put back. */
        private Limits seen(KernelLimits read) {
            if (read.memory() == null) return this;
            return new Limits(
                    new KernelLimits(
                            theirs(read, KernelLimits::memory),
                            theirs(read, KernelLimits::swap),
                            theirs(read, KernelLimits::memoryAndSwap),
                            null),
                    read,
                    null);
        }

        private @Nullable Limit theirs(KernelLimits read, Function<KernelLimits, @Nullable Limit> which) {
            Limit now = which.apply(read);
            boolean ours = written == null
                    || now == null
                    || now.equals(Ceiling.OPEN_SCOPE)
                    || now.equals(which.apply(written))
                    || (attempted != null && now.equals(which.apply(attempted)));
            return ours ? which.apply(original) : now;
        }

        /** After a write that succeeded. */
        Limits confirmed() {
            return new Limits(original, attempted, null);
        }

        boolean areBack(KernelLimits read) {
            return taken(read).original.equals(original);
        }
    }
}
