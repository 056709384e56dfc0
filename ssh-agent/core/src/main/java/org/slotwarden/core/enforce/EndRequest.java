package org.slotwarden.core.enforce;

import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.policy.HoldCode;
import org.slotwarden.core.sample.Job;

/**
 * Asks for one run of one job to be ended.
 *
 * @param holdReason null to requeue the job instead of holding it
 * @param code null unless the job is held for being over its limit
 * @param requeueReason what the owner of a job that is requeued is told
 * @param hardKill true if a requeued job has had its soft kill, and can be given no more time
 */
@RecordBuilder
public record EndRequest(
        String globalJobId,
        long startSeconds,
        @Nullable String holdReason,
        @Nullable HoldCode code,
        @Nullable String requeueReason,
        @Nullable Boolean hardKill)
        implements EndRequestBuilder.With {
    /** Null if the startd has not said enough to name exactly this run. */
    static @Nullable EndRequest of(@Nullable Job job, boolean holds, String reason, @Nullable HoldCode code) {
        return job == null || job.globalId() == null || job.startSeconds() == null
                ? null
                : new EndRequest(
                        job.globalId(),
                        job.startSeconds(),
                        holds ? reason : null,
                        holds ? code : null,
                        holds ? null : reason,
                        null);
    }

    /** A request for a kill by the kernel, which needs no job id. */
    static EndRequest unnamed(String holdReason) {
        return new EndRequest("", 0, holdReason, HoldCode.OUT_OF_MEMORY, null, null);
    }

    boolean named() {
        return !globalJobId.isEmpty();
    }

    public boolean isFor(Job job) {
        return globalJobId.equals(job.globalId()) && Objects.equals(job.startSeconds(), startSeconds);
    }

    /** Whether the request can go to the startd as it is: the hold code is neither undecided nor 34. */
    public boolean forStartd() {
        return code != HoldCode.AUTO && code != HoldCode.OUT_OF_MEMORY;
    }
}
