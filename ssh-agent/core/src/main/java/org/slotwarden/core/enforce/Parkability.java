package org.slotwarden.core.enforce;

import org.jspecify.annotations.Nullable;
import org.slotwarden.core.overcommit.Tolerance;

/**
 * What decides whether a run can be parked, besides its phase.
 *
 * @param tolerance from the job's ad; null until the ad has been read
 * @param resumedMillis when the run was last thawed after being paged out
 * @param retryMillis when a failed freeze may be tried again
 */
record Parkability(@Nullable Tolerance tolerance, long resumedMillis, long retryMillis) {
    static final Parkability UNKNOWN = new Parkability(null, Long.MIN_VALUE / 2, 0);

    Parkability with(Tolerance read) {
        return new Parkability(read, resumedMillis, retryMillis);
    }

    Parkability resumedAt(long nowMillis) {
        return new Parkability(tolerance, nowMillis, retryMillis);
    }

    Parkability retryAt(long atMillis) {
        return new Parkability(tolerance, resumedMillis, atMillis);
    }
}
