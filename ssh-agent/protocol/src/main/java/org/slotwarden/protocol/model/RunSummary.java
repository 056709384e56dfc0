package org.slotwarden.protocol.model;

import org.jspecify.annotations.Nullable;

/** A run's line in the roster. Memory figures change more often, so they are sent separately as {@link Usage}. */
public record RunSummary(
        String runId,
        String slot,
        @Nullable String jobId,
        @Nullable String globalJobId,
        @Nullable String owner,
        @Nullable String accountingGroup,
        @Nullable Long provisionedBytes,
        @Nullable Long limitBytes,
        String state,
        @Nullable Boolean approximate) {}
