package org.slotwarden.core.overcommit;

import java.util.Map;
import java.util.function.LongBinaryOperator;

/**
 * The most that all jobs may claim together, for a new job of each {@link Tolerance} to be let in. Each figure keeps the claims
 * above the node's own memory within what could be taken back, however many such jobs come at once.
 *
 * @param reusesClaims whether a claim may go on to its next job, which no figure is tested for
 */
public record Allowance(long requeueBytes, long parkingBytes, long otherBytes, boolean reusesClaims) {
    /** No more than the node hands out by itself. */
    public static Allowance base(long baseBytes, boolean reusesClaims) {
        return new Allowance(baseBytes, baseBytes, baseBytes, reusesClaims);
    }

    /**
     * @param usableBytes what the jobs can have of the node's memory
     * @param swapBytes what they could have in swap
     * @param mostBytes what the policy lets them claim
     */
    public record Node(long baseBytes, long usableBytes, long swapBytes, long mostBytes, boolean requeues) {}

    /** @param claims those of the running jobs, by tolerance. A job whose ad has yet to be read is in none */
    public static Allowance of(Node node, Demand demand, Map<Tolerance, Long> claims) {
        long base = node.baseBytes();
        long fixed = claims.getOrDefault(Tolerance.NONE, 0L);
        if (fixed >= base) return base(base, demand.claimedBytes() <= base);
        long usable = Math.min(base, node.usableBytes());
        long parking = within(node, Math.min(base + node.swapBytes(), demand.claimsAt(usable * Demand.FILL_WITH_SWAP)));
        long requeue = node.requeues()
                ? Math.max(parking, within(node, demand.claimsAt(usable * Demand.FILL_WITH_REQUEUES)))
                : parking;
        long takeable = claims.getOrDefault(Tolerance.REQUEUE, 0L)
                + Math.min(node.swapBytes(), claims.getOrDefault(Tolerance.PARKING, 0L));
        // A claim's next job can be of any kind, so only swap can vouch for it.
        boolean reuses = demand.claimedBytes() <= base || (demand.claimedBytes() <= parking && fixed <= base / 2);
        long other = Math.min(requeue, base + takeable);
        return new Allowance(requeue, Math.max(parking, other), other, reuses);
    }

    private static long within(Node node, long bytes) {
        return Math.max(node.baseBytes(), Math.min(node.mostBytes(), bytes));
    }

    public long bytesFor(Tolerance job) {
        return switch (job) {
            case REQUEUE -> requeueBytes;
            case PARKING -> parkingBytes;
            case NONE -> otherBytes;
        };
    }

    /** Each rise goes to the collector, so a figure falls at once, and rises only by this much or more. */
    public Allowance after(Allowance before, long stepBytes) {
        LongBinaryOperator steadied = (old, next) -> next > old && next < old + stepBytes ? old : next;
        return new Allowance(
                steadied.applyAsLong(before.requeueBytes, requeueBytes),
                steadied.applyAsLong(before.parkingBytes, parkingBytes),
                steadied.applyAsLong(before.otherBytes, otherBytes),
                reusesClaims);
    }
}
