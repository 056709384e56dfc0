package org.slotwarden.daemon.enforce;

import org.jspecify.annotations.Nullable;
import org.slotwarden.core.condor.EndFlag;
import org.slotwarden.core.enforce.Decision;

/** One run on its way out: frozen, then confirmed and flagged, and if all else fails killed. */
final class Ending {
    /** Null when an operator asked for it. */
    final Decision.@Nullable Cause cause;

    final long startedMillis;
    /** Null until the breach is confirmed. */
    @Nullable
    EndFlag flag;

    boolean killing;

    Ending(Decision.@Nullable Cause cause, long startedMillis) {
        this.cause = cause;
        this.startedMillis = startedMillis;
    }

    boolean forBeingOver() {
        return cause == Decision.Cause.OVER_LIMIT || cause == Decision.Cause.FURTHEST_OVER;
    }
}
