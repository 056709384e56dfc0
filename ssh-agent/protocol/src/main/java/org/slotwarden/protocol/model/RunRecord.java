package org.slotwarden.protocol.model;

import io.soabase.recordbuilder.core.RecordBuilder;
import org.jspecify.annotations.Nullable;

/**
 * One run, in a node's history. Null is unknown.
 *
 * @param peakBytes the highest usage seen, with swap and without cache. Null for an ended run of which too little was seen
 * @param lastSeenMillis the run's end time, once {@code end} is set
 * @param end "held" or "requeued" (by Slotwarden), "oom-killed", "left" (for any other reason), or "unseen" (while the
 *     agent was not running); null while it runs
 * @param limitBytes Slotwarden's last limit for the run
 * @param name the name of the job's workflow step, or else of its batch or executable
 * @param cpuMillis as last read, up to half a minute before its end
 * @param siteLimit the kernel limit that it had without Slotwarden
 * @param seenInPart true if the run may have been larger while no agent was watching; null once the run has ended
 * @param succeeded whether it exited with status 0, once the startd's history has said
 * @param cacheBytes the most page cache seen under HTCondor's own limit; null if the run was not under that limit
 * @param starved true if HTCondor's limit kept the run from having the cache that it needed
 */
@RecordBuilder
public record RunRecord(
        String runId,
        String slot,
        @Nullable String jobId,
        @Nullable String globalJobId,
        @Nullable String owner,
        @Nullable String accountingGroup,
        @Nullable String schedd,
        int cpus,
        @Nullable Long provisionedBytes,
        @Nullable Long peakBytes,
        long startMillis,
        long lastSeenMillis,
        @Nullable String end,
        @Nullable Long limitBytes,
        @Nullable String name,
        @Nullable Long cpuMillis,
        @Nullable Limit siteLimit,
        @Nullable Boolean seenInPart,
        @Nullable Boolean succeeded,
        @Nullable Long cacheBytes,
        @Nullable Boolean starved)
        implements RunRecordBuilder.With {}
