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

    /** The cgroup has HTCondor's limits. */
    record Untouched() implements CeilingState {}

    /** The cgroup has our limits, or is about to get them. */
    sealed interface Replaced extends CeilingState {
        Limits limits();

        /** Whether nothing more will be written for this run. */
        default boolean settled() {
            return this instanceof Kept || this instanceof HandedOver;
        }
    }

    /**
     * The ceiling is adjusted as the run's memory changes.
     *
     * @param pollMillis how often the run is polled
     * @param problem why the ceiling could not be written, or null
     */
    record Following(
            Limits limits, long pollMillis, @Nullable String problem) implements Replaced {}

    /**
     * The ceiling is the run's limit, with no margin, so that the kernel swaps the excess out.
     *
     * @param terms the terms that the limit came from
     * @param result of the write; null while the write is under way, and then nothing else may be written
     */
    record Paging(Limits limits, Terms terms, Input.@Nullable Result result) implements Replaced {}

    /** A kill is lowering the kernel limit, so nothing else may be written. */
    record Clamped(Limits limits) implements Replaced {}

    /** @param underWay whether an attempt awaits its outcome, so that nothing else may be written */
    record Restoring(Limits limits, long sinceMillis, long retryMillis, boolean underWay) implements Replaced {}

    /** The ceiling stays, because the job did not fit under HTCondor's limit. */
    record Kept(Limits limits) implements Replaced {}

    /** The ceiling has passed to the cgroup's next run. It stays in the old run's record until the new run's is saved. */
    record HandedOver(Limits limits) implements Replaced {}

    /**
     * @param original HTCondor's limits, to be restored
     * @param written the limits last seen in the kernel; null if whatever the kernel has counts as ours
     * @param attempted the limits of an unconfirmed write, which may have been applied in part
     */
    record Limits(
            KernelLimits original,
            @Nullable KernelLimits written,
            @Nullable KernelLimits attempted) {
        static Limits taken(KernelLimits read) {
            return new Limits(new KernelLimits(read.memory(), read.swap(), read.memoryAndSwap(), null), read, null);
        }

        /** Whether an earlier agent left the ceiling, on a job that had no limit from HTCondor at the time. */
        boolean inheritedWithoutSiteLimit() {
            return written == null && !requireNonNull(original.memory()).finite();
        }

        /** HTCondor may have written its limit while no agent ran. That limit equals the provisioned memory, as no ceiling does. */
        Limits seen(KernelLimits read, @Nullable Long provisionedBytes) {
            if (!inheritedWithoutSiteLimit()) return seen(read);
            if (provisionedBytes == null) return this;
            return new Limit(provisionedBytes).equals(read.memory()) ? taken(read) : seen(read);
        }

        /** Any limit that we did not write ourselves becomes the original to restore. */
        private Limits seen(KernelLimits read) {
            if (read.memory() == null) return this;
            return new Limits(
                    new KernelLimits(
                            originalOf(read, KernelLimits::memory),
                            originalOf(read, KernelLimits::swap),
                            originalOf(read, KernelLimits::memoryAndSwap),
                            null),
                    read,
                    null);
        }

        private @Nullable Limit originalOf(KernelLimits read, Function<KernelLimits, @Nullable Limit> which) {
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
