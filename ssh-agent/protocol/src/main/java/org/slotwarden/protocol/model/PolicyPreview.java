package org.slotwarden.protocol.model;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a policy change would do to a node now.
 *
 * @param revision the revision that the change was laid over
 * @param overLimit the running jobs that are over their limit under the new policy, and that it would enforce on
 * @param warnings what the operator should know first
 */
public record PolicyPreview(long revision, List<OverLimit> overLimit, List<Finding> warnings) {
    /** @param outcome "hold" (at once), "hold-after-grace" or "hold-when-short" */
    public record OverLimit(
            String runId,
            String slot,
            String jobId,
            @Nullable String owner,
            long usedBytes,
            long limitBytes,
            String outcome) {}
}
