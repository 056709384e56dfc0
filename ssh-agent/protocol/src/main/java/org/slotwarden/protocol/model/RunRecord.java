package org.slotwarden.protocol.model;

import io.soabase.recordbuilder.core.RecordBuilder;
import org.jspecify.annotations.Nullable;

/**
 * One run, in a node's history. Null is unknown.
 *
 * @param peakBytes the most of its own memory that was seen, with swap and without cache. Null once it has ended, if too little of the run was seen
 * @param lastSeenMillis its end, once {@code end} is set
 * @param end "held" or "requeued" (by Slotwarden), "oom-killed", "left" (for any other reason), or "unseen" (while the
 *     agent was not running); null while it runs
 * @param limitBytes the last that Slotwarden had for it
 * @param name that of its step in a workflow, or else its batch's or its executable's
 * @param cpuMillis as last read, up to half a minute before its end
 * @param siteLimit the kernel limit that it had without Slotwarden
 * @param seenInPart true while it runs, if it may have been larger when no agent was watching
 * @param succeeded whether it exited with status 0, once the startd's history has said
 * @param cacheBytes the most page cache that it was seen with under HTCondor's own limit; null if it did not run under that
 * @param starved true if that limit kept it from having the cache that it needed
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
