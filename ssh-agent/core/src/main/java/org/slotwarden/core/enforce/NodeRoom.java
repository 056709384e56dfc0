package org.slotwarden.core.enforce;

import org.slotwarden.core.finding.Evidence;
import org.slotwarden.core.policy.Policy;
import org.slotwarden.core.sample.Room;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.model.Severity;
import org.slotwarden.protocol.text.Sizes;

/**
 * How close the node is to running out of memory. The closer it is, the sooner the next poll is due.
 *
 * @param room {@link Room#UNKNOWN} if the node does not report its memory; such a node never counts as short
 */
record NodeRoom(Room room, long reserveBytes, long dueMillis) {
    static final NodeRoom UNREAD = new NodeRoom(Room.UNKNOWN, 0, 0);

    /** @param growers how many jobs may be growing at full speed together */
    static NodeRoom of(Room room, Policy policy, long nowMillis, int growers) {
        long reserve = policy.reserveBytes(room.totalBytes());
        // Aim for halfway into the reserve: several jobs can grow at once.
        return new NodeRoom(
                room,
                reserve,
                nowMillis + Ceiling.pollMillis((room.availableBytes() - reserve / 2) / Math.max(1, growers)));
    }

    /** What can be used before the reserve is touched. */
    long spareBytes() {
        return room.availableBytes() - reserveBytes;
    }

    boolean isShort() {
        return spareBytes() < 0;
    }

    /** Whether half the reserve is used up too, so that the node cannot wait the few seconds that the startd takes. */
    boolean critical() {
        return spareBytes() < -reserveBytes / 2;
    }

    /** @param makingRoom whether safe overcommit is making room, which is routine */
    Finding finding(Claims claims, boolean makingRoom) {
        return FindingKind.NODE_LOW_MEMORY.of(
                critical() && !makingRoom ? Severity.CRITICAL : Severity.WARNING,
                "Only " + Sizes.mib(room.availableBytes()) + " of " + Sizes.mib(room.totalBytes())
                        + " is left for jobs; the policy's minimum is " + Sizes.mib(reserveBytes) + "."
                        + (claims.overcommitted()
                                ? " Safe overcommit has let jobs claim " + Sizes.mib(claims.extraBytes())
                                        + " more than the node hands out."
                                : ""),
                claims.overcommitted()
                        ? "Slotwarden parks or requeues jobs until there is room. If this happens often, lower safeOvercommit."
                        : "See what the node's services hold, and which jobs are over their limit.",
                new Evidence()
                        .with("availableBytes", room.availableBytes())
                        .with("reserveBytes", reserveBytes)
                        .build());
    }
}
