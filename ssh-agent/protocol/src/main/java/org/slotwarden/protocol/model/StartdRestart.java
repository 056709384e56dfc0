package org.slotwarden.protocol.model;

import org.jspecify.annotations.Nullable;

/**
 * What a peaceful restart of the startd would cost now.
 *
 * @param needed whether the memory that the startd offers differs from the amount that is, or would be, configured
 * @param oldestJobMillis how long the oldest running job has run
 * @param offeredBytes what the startd hands out now
 * @param nextBytes what the startd would hand out after the restart; null if unknown
 */
public record StartdRestart(
        boolean needed,
        int runningJobs,
        long oldestJobMillis,
        @Nullable Long offeredBytes,
        @Nullable Long nextBytes,
        @Nullable Integer stuckJobs) {}
