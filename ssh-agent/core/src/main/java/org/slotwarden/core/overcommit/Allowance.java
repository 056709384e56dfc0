package org.slotwarden.core.overcommit;

import java.util.Map;
import java.util.function.LongBinaryOperator;

/**
 * For each {@link Tolerance}, the most that all jobs may claim together if a new job of that tolerance is to start. Each figure
 * keeps the claims beyond the node's own memory within what could be freed again, however many such jobs start at once.
 *
 * @param reusesClaims whether a claim may be reused for another job, which skips the test against these figures
 */
public record Allowance(long requeueBytes, long parkingBytes, long otherBytes, boolean reusesClaims) {
    /** No more than the node hands out by itself. */
    public static Allowance base(long baseBytes, boolean reusesClaims) {
        return new Allowance(baseBytes, baseBytes, baseBytes, reusesClaims);
    }

    /**
     * @param usableBytes what the jobs can have of the node's memory
     * @param swapBytes how much swap the jobs could use
     * @param mostBytes the most that the policy lets the jobs claim
     */
    public record Node(long baseBytes, long usableBytes, long swapBytes, long mostBytes, boolean requeues) {}

    /** @param claims the running jobs' claims, by tolerance, leaving out jobs whose ad has yet to be read */
    public static Allowance of(Node node, Demand demand, Map<Tolerance, Long> claims) {
        long base = node.baseBytes();
        long fixed = claims.getOrDefault(Tolerance.NONE, 0L);
        if (fixed >= base) return base(base, demand.claimedBytes() <= base);
        long usable = Math.min(base, node.usableBytes());
        long parking = clamp(node, Math.min(base + node.swapBytes(), demand.claimsAt(usable * Demand.FILL_WITH_SWAP)));
        long requeue = node.requeues()
                ? Math.max(parking, clamp(node, demand.claimsAt(usable * Demand.FILL_WITH_REQUEUES)))
                : parking;
        long takeable = claims.getOrDefault(Tolerance.REQUEUE, 0L)
                + Math.min(node.swapBytes(), claims.getOrDefault(Tolerance.PARKING, 0L));
        // A reused claim's next job may have any tolerance, so rely only on swap, not on requeues.
        boolean reuses = demand.claimedBytes() <= base || (demand.claimedBytes() <= parking && fixed <= base / 2);
        long other = Math.min(requeue, base + takeable);
        return new Allowance(requeue, Math.max(parking, other), other, reuses);
    }

    private static long clamp(Node node, long bytes) {
        return Math.max(node.baseBytes(), Math.min(node.mostBytes(), bytes));
    }

    public long bytesFor(Tolerance job) {
        return switch (job) {
            case REQUEUE -> requeueBytes;
            case PARKING -> parkingBytes;
            case NONE -> otherBytes;
        };
    }

    /** Every rise is sent to the collector, so a figure rises only by {@code stepBytes} or more. A fall applies at once. */
    public Allowance after(Allowance before, long stepBytes) {
        LongBinaryOperator steadied = (old, next) -> next > old && next < old + stepBytes ? old : next;
        return new Allowance(
                steadied.applyAsLong(before.requeueBytes, requeueBytes),
                steadied.applyAsLong(before.parkingBytes, parkingBytes),
                steadied.applyAsLong(before.otherBytes, otherBytes),
                reusesClaims);
    }
}
