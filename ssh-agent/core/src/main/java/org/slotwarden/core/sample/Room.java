package org.slotwarden.core.sample;

/**
 * The memory still available to jobs, and the total: the node's figures, or less under a limit on a parent cgroup.
 *
 * @param parkingBytes the free swap that jobs can be paged out to, excluding swap that is itself in memory (zram)
 */
public record Room(long availableBytes, long totalBytes, long freeSwapBytes, long parkingBytes) {
    public static final Room UNKNOWN = new Room(Long.MAX_VALUE, 0, 0, 0);
}
