package org.slotwarden.app.rollout;

import org.jspecify.annotations.Nullable;
import org.slotwarden.protocol.text.BadInputException;

/**
 * How a change is rolled out.
 *
 * @param overrideSeconds how long the change lasts on managed nodes; null leaves managed nodes out
 * @param canary whether one node goes first
 * @param haltAfterHolds how many holds beyond twice the usual number halt the rollout
 * @param drainingNodes how many startds may drain at once; with 0, a change waits for each startd's next restart
 */
public record Plan(
        String operator,
        @Nullable String reason,
        boolean coverRunning,
        @Nullable Integer overrideSeconds,
        boolean canary,
        int batchNodes,
        int soakSeconds,
        int haltAfterHolds,
        int drainingNodes) {
    public static final int HALT_AFTER_HOLDS = 3;
    public static final int DRAIN_PERCENT = 5;
    public static final int MAX_SOAK_DAYS = 7;
    private static final int MAX_REASON_CHARS = 400;

    public Plan {
        if (reason != null && reason.length() > MAX_REASON_CHARS)
            throw new BadInputException("the reason is longer than " + MAX_REASON_CHARS + " characters");
        if (overrideSeconds != null && overrideSeconds < 1)
            throw new BadInputException("a temporary change must last at least a second");
        if (batchNodes < 1) throw new BadInputException("a batch is " + batchNodes + " nodes; expected at least 1");
        if (haltAfterHolds < 1)
            throw new BadInputException(
                    "the holds that halt a rollout are " + haltAfterHolds + "; expected at least 1");
    }

    /** All nodes at once, for new jobs only. */
    public static Plan atOnce(String operator, @Nullable String reason) {
        return new Plan(operator, reason, false, null, false, Integer.MAX_VALUE, 0, Integer.MAX_VALUE, 0);
    }

    /** A quarter of the nodes. */
    public static int usualBatch(int nodes) {
        return Math.max(1, (nodes + 3) / 4);
    }

    public static String usualSoak(int nodes) {
        return nodes == 1 ? "0" : "10 min";
    }

    /** The given percentage of the nodes, and at least one. */
    public static int share(int percent, int nodes) {
        if (percent < 1 || percent > 100)
            throw new BadInputException("the share that may drain is " + percent + "%; expected 1 to 100");
        return Math.max(1, nodes * percent / 100);
    }
}
