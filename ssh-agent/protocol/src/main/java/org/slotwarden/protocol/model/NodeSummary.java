package org.slotwarden.protocol.model;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The node's own line in the roster.
 *
 * @param cores the cores that the startd offers
 * @param claimedCores the cores that running jobs have claimed
 */
public record NodeSummary(
        @Nullable Integer cgroupVersion,
        String mode,
        long policyRevision,
        @Nullable Long totalBytes,
        @Nullable Long availableBytes,
        List<String> notes,
        @Nullable Double pressurePercent,
        @Nullable Long cores,
        @Nullable Long claimedCores) {
    public NodeSummary(
            @Nullable Integer cgroupVersion,
            String mode,
            long policyRevision,
            @Nullable Long totalBytes,
            @Nullable Long availableBytes,
            List<String> notes,
            @Nullable Double pressurePercent) {
        this(cgroupVersion, mode, policyRevision, totalBytes, availableBytes, notes, pressurePercent, null, null);
    }
}
