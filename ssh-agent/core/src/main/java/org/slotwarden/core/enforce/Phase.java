package org.slotwarden.core.enforce;

import org.jspecify.annotations.Nullable;
import org.slotwarden.core.policy.HoldCode;

/** Where a run is in its life. docs/architecture.md draws it. */
sealed interface Phase {
    /** Known from an earlier agent's record, and not seen yet. */
    record Recalled(boolean holdAudited) implements Phase {}

    /** @param leaveUntilMillis after an ending that failed, it is left to its ceiling for a while */
    record Running(long leaveUntilMillis, boolean dryRunRecorded) implements Phase {
        static final Running FRESH = new Running(0, false);
    }

    /** By an operator. */
    record Frozen(long untilMillis, Running after) implements Phase {}

    /**
     * Frozen by {@link ParkedPhase} until the node has room for it.
     *
     * @param frozenMillis when the freeze was last renewed
     */
    record Parked(Stage stage, long sinceMillis, long frozenMillis, Running after) implements Phase {
        /** How far it has been paged out. */
        enum Stage {
            /** Not at all. It only waits while others make room. */
            PAUSED,
            /** That is under way, and its limits must be left alone. */
            PAGING,
            PAGED,
            /** The kernel would take no more. */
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
     * Chosen on a reading of a moving job, and frozen to be measured again.
     *
     * @param operatorFreeze the one to go back to, if it is not ended
     */
    record Confirming(
            Decision.Cause cause,
            long sinceMillis,
            @Nullable Frozen operatorFreeze) implements Phase {}

    /**
     * Its end is decided, and the startd or the kernel is to bring it about.
     *
     * @param vacating null until the startd has sent a job that is requeued its soft kill
     */
    record Ending(
            SavedRun.Ending saved,
            long deadlineMillis,
            @Nullable Frozen operatorFreeze,
            @Nullable Vacating vacating) implements Phase {
        /** @param floorBytes with less available on the node than this, it is frozen again for a hard kill */
        record Vacating(boolean thawed, long floorBytes) {}

        Ending with(HoldCode code) {
            return new Ending(saved.with(code), deadlineMillis, operatorFreeze, vacating);
        }
    }

    /** The kernel is being asked to. */
    record Killing(Ending ending, long deadlineMillis) implements Phase {}

    /**
     * Until the kernel has taken the thaw.
     *
     * @param then what to record once it has
     * @param failed whether it has refused before
     */
    record Thawing(Phase next, Effect.@Nullable Audit then, boolean failed) implements Phase {}

    /** Gone, with a limit to put back, or with an operator's limit that its job may need under another run id. */
    record Left(long sinceMillis) implements Phase {}
}
