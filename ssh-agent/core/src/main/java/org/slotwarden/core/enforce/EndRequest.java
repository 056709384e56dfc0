package org.slotwarden.core.enforce;

import org.jspecify.annotations.Nullable;
import org.slotwarden.core.policy.HoldCode;
import org.slotwarden.core.sample.Job;

/**
 * Asks for one run of one job to be ended.
 *
 * @param holdReason null to requeue the job instead of holding it
 * @param code null unless it is held for being over its limit
 */
public record EndRequest(
        String globalJobId,
        long startSeconds,
        @Nullable String holdReason,
        @Nullable HoldCode code) {
    /** Null if the startd has not said enough to name exactly this run. */
    public static @Nullable EndRequest of(@Nullable Job job, @Nullable String holdReason, @Nullable HoldCode code) {
        return job == null || job.globalId() == null || job.startSeconds() == null
                ? null
                : new EndRequest(job.globalId(), job.startSeconds(), holdReason, code);
    }

    /** For the kernel, which needs no name. */
    static EndRequest unnamed(String holdReason) {
        return new EndRequest("", 0, holdReason, HoldCode.OUT_OF_MEMORY);
    }

    boolean named() {
        return !globalJobId.isEmpty();
    }

    public boolean isFor(@Nullable Job job) {
        return equals(of(job, holdReason, code));
    }

    /** Whether the startd can be given it as it is. */
    public boolean forStartd() {
        return code != HoldCode.AUTO && code != HoldCode.OUT_OF_MEMORY;
    }
}
