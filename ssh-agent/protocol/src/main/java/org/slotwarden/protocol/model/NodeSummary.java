package org.slotwarden.protocol.model;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The node's own line in the roster. */
public record NodeSummary(
        @Nullable Integer cgroupVersion,
        String mode,
        long policyRevision,
        @Nullable Long totalBytes,
        @Nullable Long availableBytes,
        List<String> notes,
        @Nullable Double pressurePercent) {}
