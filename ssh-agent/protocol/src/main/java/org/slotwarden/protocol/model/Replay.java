package org.slotwarden.protocol.model;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a policy would have done to a node's recorded jobs.
 *
 * @param coveredMillis how much of the period has history
 * @param runs how many jobs that history has
 * @param partial whether so many were over a limit that only some were replayed
 * @param jobs a bounded selection of the jobs that {@code owners} counts
 * @param overcommit null unless the change turns safe overcommit on
 */
public record Replay(
        long periodMillis,
        long coveredMillis,
        int runs,
        boolean partial,
        List<Owner> owners,
        List<Verdict> jobs,
        @Nullable Overcommit overcommit) {
    /** An estimate for safe overcommit. {@code jobs} and {@code extraJobs} are average numbers running at once. */
    public record Overcommit(double jobs, double extraJobs, long requeues) {}
    /** The new policy would have held the job, and the old policy would not. */
    public static final String HELD = "held";
    /** Both policies would have held the job. */
    public static final String STILL_HELD = "still-held";
    /** The job was held, or would have been, but the new policy allows the size that the job reached. */
    public static final String SPARED = "spared";

    public record Owner(String owner, int heldJobs, int stillHeldJobs, int sparedJobs) {
        public Owner plus(Owner other) {
            return new Owner(
                    owner,
                    heldJobs + other.heldJobs,
                    stillHeldJobs + other.stillHeldJobs,
                    sparedJobs + other.sparedJobs);
        }
    }

    /** @param limitBytes under the new policy */
    public record Verdict(String runId, String jobId, String owner, long peakBytes, long limitBytes, String outcome) {}
}
