package org.slotwarden.protocol.model;

import org.jspecify.annotations.Nullable;

/**
 * A cgroup that a pilot made below its slot's. Its figures include those below it. Null is unknown.
 *
 * @param path below the slot's cgroup; the job chose it
 */
public record SubCgroupReport(
        String path,
        @Nullable Long usedBytes,
        @Nullable Long cacheBytes,
        @Nullable Long swapBytes,
        @Nullable Limit limit) {}
