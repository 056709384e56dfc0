package org.slotwarden.protocol.model;

import org.jspecify.annotations.Nullable;

/**
 * What a peaceful restart of the startd would cost now.
 *
 * @param needed whether the startd hands out another amount of memory than is, or would be, configured
 * @param oldestJobMillis how long the oldest running job has run
 * @param offeredBytes what the startd hands out now
 * @param nextBytes what it would hand out after the restart; null if that cannot be told
 */
public record StartdRestart(
        boolean needed,
        int runningJobs,
        long oldestJobMillis,
        @Nullable Long offeredBytes,
        @Nullable Long nextBytes,
        @Nullable Integer stuckJobs) {}
