package org.slotwarden.core.enforce;

import org.jspecify.annotations.Nullable;
import org.slotwarden.core.policy.HoldCode;

/** Where a run is in its life. docs/architecture.md draws it. */
sealed interface Phase {
    /** Known from an earlier agent's record, and not seen yet. */
    record Recalled(boolean holdAudited) implements Phase {}

    /** @param leaveUntilMillis until when the run is not chosen again after a failed ending; only its ceiling bounds it */
    record Running(long leaveUntilMillis, boolean dryRunRecorded) implements Phase {
        static final Running FRESH = new Running(0, false);
    }

    /** Frozen by an operator. */
    record Frozen(long untilMillis, Running after) implements Phase {}

    /**
     * Frozen by {@link ParkedPhase} until the node has room.
     *
     * @param frozenMillis when the freeze was last renewed
     */
    record Parked(Stage stage, long sinceMillis, long frozenMillis, Running after) implements Phase {
        /** How far the run has been paged out. */
        enum Stage {
            /** Only frozen, while other jobs make room. */
            PAUSED,
            /** Being paged out, so the run's limits must be left alone. */
            PAGING,
            PAGED,
            /** The kernel could page out no more. */
            EXHAUSTED
        }

        Parked at(Stage next) {
            return new Parked(next, sinceMillis, frozenMillis, after);
        }

        boolean paged() {
            return stage != Stage.PAUSED;
        }
    }

    /**
     * Chosen for ending on a reading taken while the job ran, and frozen to be measured again.
     *
     * @param operatorFreeze the operator's freeze to go back to if the run is not ended
     */
    record Confirming(
            Decision.Cause cause,
            long sinceMillis,
            @Nullable Frozen operatorFreeze) implements Phase {}

    /**
     * The run is to be ended, by the startd or the kernel.
     *
     * @param vacating null until the startd has sent a requeued job the soft kill
     */
    record Ending(
            SavedRun.Ending saved,
            long deadlineMillis,
            @Nullable Frozen operatorFreeze,
            @Nullable Vacating vacating) implements Phase {
        /** @param floorBytes if the node's available memory falls below this, the job is frozen again for a hard kill */
        record Vacating(boolean thawed, long floorBytes) {}

        Ending with(HoldCode code) {
            return new Ending(saved.with(code), deadlineMillis, operatorFreeze, vacating);
        }
    }

    /** The kernel is being made to OOM-kill the run. */
    record Killing(Ending ending, long deadlineMillis) implements Phase {}

    /**
     * A thaw has been requested, and has yet to succeed.
     *
     * @param then the event to record once the thaw succeeds
     * @param failed whether an earlier attempt to thaw failed
     */
    record Thawing(Phase next, Effect.@Nullable Audit then, boolean failed) implements Phase {}

    /** The run has gone, but a kernel limit is still to be restored, or the job may need an operator's limit under a new run id. */
    record Left(long sinceMillis) implements Phase {}
}
