package org.slotwarden.core.sample;

/** How much more memory the jobs can take, of how much: the node's, or less under a limit on a parent cgroup. */
public record Room(long availableBytes, long totalBytes, long freeSwapBytes) {
    public static final Room UNKNOWN = new Room(Long.MAX_VALUE, 0, 0);
}
