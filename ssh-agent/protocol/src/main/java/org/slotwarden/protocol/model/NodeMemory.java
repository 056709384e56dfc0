package org.slotwarden.protocol.model;

import org.jspecify.annotations.Nullable;

/**
 * A node's memory. Null is unknown.
 *
 * @param availableBytes {@code MemAvailable}, plus what the ZFS cache would give back
 * @param pressurePercent the share of the last 10 s in which some task waited for memory
 */
public record NodeMemory(
        @Nullable Long totalBytes,
        @Nullable Long availableBytes,
        @Nullable Long cacheBytes,
        @Nullable Long sharedBytes,
        @Nullable Long hugePageBytes,
        @Nullable Long swapTotalBytes,
        @Nullable Long swapUsedBytes,
        @Nullable Double pressurePercent) {}
