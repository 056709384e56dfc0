package org.slotwarden.core.enforce;

import org.slotwarden.core.finding.Evidence;
import org.slotwarden.core.policy.Policy;
import org.slotwarden.core.sample.Room;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.model.Severity;
import org.slotwarden.protocol.text.Sizes;

/**
 * How near the node is to running out. It is polled faster the nearer it is.
 *
 * @param room {@link Room#UNKNOWN} for a node that does not say, which is not taken to be short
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

    /** Half the reserve is gone too: the startd's few seconds are more than the node has. */
    boolean critical() {
        return spareBytes() < -reserveBytes / 2;
    }

    /** @param makingRoom whether safe overcommit is seeing to it, as it often must */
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
