package org.slotwarden.core.overcommit;

import java.util.List;

/**
 * The expected memory use by which new jobs are admitted. Jobs do not peak together, so the estimate is for the whole node: a new
 * job is expected to use the same share of its request as the running jobs do, and any other job what it uses now.
 *
 * @param share the share of its request that a new job is expected to use. Rises at once, and falls over minutes
 * @param averageShare the running jobs' share over the last minutes
 */
public record Demand(long claimedBytes, long expectedBytes, double share, double averageShare) {
    /** With nothing known, a job is expected to use all that it requests. */
    public static final Demand UNKNOWN = new Demand(0, 0, 1, 1);

    /** The target for the node's expected use, as a fraction, where jobs can be parked and a shortage costs only time. */
    public static final double FILL_WITH_SWAP = 0.94;
    /** The target where jobs must be requeued, so that a shortage loses work. */
    public static final double FILL_WITH_REQUEUES = 0.83;

    /** A younger job has hardly begun, and is left out of the share. */
    private static final long STARTED_MILLIS = 30_000;

    private static final long NEW_MILLIS = 120_000;
    private static final double AVERAGE_MILLIS = 300_000;
    private static final double LEAST_SHARE = 0.1;

    /** @param millis since the jobs were last seen */
    public Demand next(List<JobUse> jobs, long millis) {
        long requested = 0;
        long used = 0;
        for (JobUse job : jobs) {
            if (job.ageMillis() < STARTED_MILLIS) continue;
            requested += job.requestBytes();
            used += job.usedBytes();
        }
        double now = requested > 0 ? (double) used / requested : jobs.isEmpty() ? 1 : averageShare;
        double average = now + (averageShare - now) * Math.exp(-millis / AVERAGE_MILLIS);
        double next = Math.max(LEAST_SHARE, Math.max(now, average));
        long claimed = 0;
        long expected = 0;
        for (JobUse job : jobs) {
            claimed += job.requestBytes();
            expected +=
                    Math.max(job.usedBytes(), job.ageMillis() < NEW_MILLIS ? (long) (next * job.requestBytes()) : 0);
        }
        return new Demand(claimed, expected, next, average);
    }

    /**
     * The total claims at which the jobs are expected to use {@code usedBytes}. Below the current claims if they already use more.
     */
    public long claimsAt(double usedBytes) {
        return claimedBytes + (long) ((usedBytes - expectedBytes) / share);
    }
}
