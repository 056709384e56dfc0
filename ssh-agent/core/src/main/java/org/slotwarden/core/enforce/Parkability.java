package org.slotwarden.core.enforce;

import io.soabase.recordbuilder.core.RecordBuilder;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.overcommit.Tolerance;

/**
 * What decides whether a run can be parked, besides its phase.
 *
 * @param tolerance from the job's ad; null until the ad has been read
 * @param resumedMillis when the run was last thawed after being paged out
 * @param retryMillis when a failed freeze may be tried again
 */
@RecordBuilder
record Parkability(@Nullable Tolerance tolerance, long resumedMillis, long retryMillis)
        implements ParkabilityBuilder.With {
    static final Parkability UNKNOWN = new Parkability(null, Long.MIN_VALUE / 2, 0);
}
