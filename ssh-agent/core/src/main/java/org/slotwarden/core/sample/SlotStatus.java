package org.slotwarden.core.sample;

import org.jspecify.annotations.Nullable;
import org.slotwarden.protocol.model.KernelLimits;

/**
 * The slow-changing state of a slot's cgroup. Null is unknown.
 *
 * @param oomKills victims of any OOM killer in the subtree
 * @param ownLimitOoms how often this cgroup's own limit was reached with nothing left to reclaim (v2)
 * @param subtreeOoms like {@code ownLimitOoms}, for the cgroup and its descendants together (v2)
 */
public record SlotStatus(
        KernelLimits limits,
        @Nullable Long peakBytes,
        @Nullable Double pressurePercent,
        @Nullable Long oomKills,
        @Nullable Long ownLimitOoms,
        @Nullable Long subtreeOoms,
        boolean frozen) {
    public static final SlotStatus UNKNOWN = new SlotStatus(KernelLimits.UNKNOWN, null, null, null, null, null, false);
}
