package org.slotwarden.core.enforce;

import org.jspecify.annotations.Nullable;
import org.slotwarden.core.overcommit.Tolerance;

/**
 * What bears on parking a run, beside its phase.
 *
 * @param tolerance by its ad; null until that has been read
 * @param resumedMillis when it last came back from swap
 * @param retryMillis after a freeze that failed, when to try the next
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
