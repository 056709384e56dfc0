package org.slotwarden.core.sample;

import org.jspecify.annotations.Nullable;

/**
 * The job that the startd says a slot runs.
 *
 * @param slotName in full, such as "slot1_1@host"
 * @param startSeconds {@code JobStart}; together with the global id, identifies this run of the job
 */
public record Job(
        String slotName,
        String id,
        @Nullable String globalId,
        @Nullable String owner,
        @Nullable String accountingGroup,
        @Nullable Long startSeconds,
        @Nullable Long provisionedBytes,
        int cpus) {}
