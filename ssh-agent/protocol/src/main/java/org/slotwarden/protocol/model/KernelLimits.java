package org.slotwarden.protocol.model;

import org.jspecify.annotations.Nullable;

/**
 * What the kernel enforces on one cgroup.
 *
 * @param swap the limit on swap alone (v2)
 * @param memoryAndSwap the limit on memory plus swap (v1)
 * @param high {@code memory.high} (v2), which throttles and never kills
 */
public record KernelLimits(
        @Nullable Limit memory,
        @Nullable Limit swap,
        @Nullable Limit memoryAndSwap,
        @Nullable Limit high) {
    public static final KernelLimits UNKNOWN = new KernelLimits(null, null, null, null);
}
