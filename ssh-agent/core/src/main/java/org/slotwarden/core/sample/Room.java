package org.slotwarden.core.sample;

/**
 * How much more memory the jobs can take, of how much: the node's, or less under a limit on a parent cgroup.
 *
 * @param parkingBytes the part of the free swap that jobs can be paged out to, and that is not itself in memory
 */
public record Room(long availableBytes, long totalBytes, long freeSwapBytes, long parkingBytes) {
    public static final Room UNKNOWN = new Room(Long.MAX_VALUE, 0, 0, 0);
}
