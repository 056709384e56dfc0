package org.slotwarden.core.sizing;

import java.util.List;
import org.slotwarden.protocol.model.ClassPeaks;

/**
 * What one class of job should request.
 *
 * @param jobs how many jobs the advice is based on, including jobs stopped for memory
 * @param retryMiB the sizes to retry with, in rising order
 * @param oldRequestMiB what the jobs requested
 * @param cacheMiB the part of each size that is room for page cache
 * @param requestedMiBSeconds what the jobs that finished had requested
 * @param savedMiBSeconds how much less the finished jobs would have taken, retries included; negative if they need more
 * @param retriedJobs how many of the jobs are known not to fit the request
 */
public record Advice(
        ClassPeaks peaks,
        long jobs,
        long requestMiB,
        List<Long> retryMiB,
        long oldRequestMiB,
        long cacheMiB,
        long requestedMiBSeconds,
        long savedMiBSeconds,
        long retriedJobs) {}
