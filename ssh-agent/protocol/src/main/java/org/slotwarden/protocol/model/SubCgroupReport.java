package org.slotwarden.protocol.model;

import org.jspecify.annotations.Nullable;

/**
 * A cgroup that a pilot made below its slot's cgroup. The figures include descendant cgroups. Null is unknown.
 *
 * @param path below the slot's cgroup; the job chose it
 */
public record SubCgroupReport(
        String path,
        @Nullable Long usedBytes,
        @Nullable Long cacheBytes,
        @Nullable Long swapBytes,
        @Nullable Limit limit) {}
