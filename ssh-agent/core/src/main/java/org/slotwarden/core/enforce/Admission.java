package org.slotwarden.core.enforce;

import io.soabase.recordbuilder.core.RecordBuilder;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.overcommit.Allowance;
import org.slotwarden.core.overcommit.ClaimCheck;
import org.slotwarden.core.overcommit.Demand;
import org.slotwarden.protocol.model.OvercommitTotals;

/**
 * The state of safe overcommit on the node.
 *
 * @param allowance null where the startd's own total is the only bound
 * @param claimedBytes by all the running jobs
 * @param sampledMillis when the figures were computed; negative until the startd has first listed its jobs
 * @param totals since the agent started
 */
@RecordBuilder
public record Admission(
        @Nullable Allowance allowance,
        long claimedBytes,
        Demand demand,
        ClaimCheck check,
        long sampledMillis,
        OvercommitTotals totals)
        implements AdmissionBuilder.With {
    public static final Admission UNKNOWN =
            new Admission(null, 0, Demand.UNKNOWN, ClaimCheck.from(0), -1, OvercommitTotals.NONE);

    Admission lost(long mibSeconds) {
        return withTotals(totals.plus(new OvercommitTotals(0, 0, mibSeconds)));
    }
}
