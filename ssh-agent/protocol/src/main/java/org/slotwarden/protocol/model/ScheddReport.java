package org.slotwarden.protocol.model;

import org.jspecify.annotations.Nullable;

/**
 * A schedd, as its ad file and /proc show it. Null is unknown.
 *
 * @param heldGrowthJobs how many more are held than 15 minutes ago; likewise idle and running
 * @param workersPrivateBytes what its forked query workers do not share with it
 * @param releasesOn "34" or "102" if the schedd's SYSTEM_PERIODIC_RELEASE tests for that memory hold code
 */
public record ScheddReport(
        @Nullable Long heldJobs,
        @Nullable Long idleJobs,
        @Nullable Long runningJobs,
        @Nullable Long totalJobs,
        @Nullable Long heldGrowthJobs,
        @Nullable Long idleGrowthJobs,
        @Nullable Long runningGrowthJobs,
        @Nullable Long adWrittenMillis,
        @Nullable Long queueLogBytes,
        @Nullable Long spoolFreeBytes,
        @Nullable Long residentBytes,
        int workers,
        @Nullable Long workersPrivateBytes,
        @Nullable String releasesOn) {}
