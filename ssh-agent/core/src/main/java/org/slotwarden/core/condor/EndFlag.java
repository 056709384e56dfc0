package org.slotwarden.core.condor;

import org.jspecify.annotations.Nullable;

/**
 * Asks the startd to end one run of one job.
 *
 * @param holdReason null to requeue the job instead of holding it
 */
public record EndFlag(
        String globalJobId, long startSeconds, @Nullable String holdReason) {
    /** Null if the startd has not said enough to name exactly this run. */
    public static @Nullable EndFlag of(@Nullable Job job, @Nullable String holdReason) {
        return job == null || job.globalId() == null || job.startSeconds() == null
                ? null
                : new EndFlag(job.globalId(), job.startSeconds(), holdReason);
    }
}
