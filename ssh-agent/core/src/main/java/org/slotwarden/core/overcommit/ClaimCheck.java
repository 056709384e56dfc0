package org.slotwarden.core.overcommit;

import static org.slotwarden.protocol.text.Sizes.MIB;

import org.jspecify.annotations.Nullable;
import org.slotwarden.protocol.text.Sizes;

/**
 * Detects claims that rise above every recent allowance. Any user who may write to the startd can forge our figures.
 *
 * @param mostBytes the most that was allowed or claimed in the period that began at {@code sinceMillis}
 * @param earlierBytes {@code mostBytes} of the previous period; negative in the first period, when older jobs may still appear
 * @param breach describes the first breach; null if there has been none
 */
public record ClaimCheck(
        long sinceMillis,
        long mostBytes,
        long earlierBytes,
        @Nullable String breach) {
    /** A job starts well within this time of its claim, unless its input is huge. */
    private static final long PERIOD_MILLIS = 900_000;

    private static final long FIRST_PERIOD_MILLIS = 240_000;

    public static ClaimCheck from(long nowMillis) {
        return new ClaimCheck(nowMillis, 0, -1, null);
    }

    public ClaimCheck next(long claimedBytes, long allowedBytes, long nowMillis) {
        long most = Math.max(mostBytes, earlierBytes);
        // Allow some slack: the startd may round a request up by more than its admission test accounts for.
        String found = breach == null && earlierBytes >= 0 && claimedBytes > most + most / 20 + 128 * MIB
                ? "The startd gave its jobs " + Sizes.mib(claimedBytes) + " while Slotwarden allowed at most "
                        + Sizes.mib(most) + "."
                : breach;
        if (nowMillis - sinceMillis >= (earlierBytes < 0 ? FIRST_PERIOD_MILLIS : PERIOD_MILLIS))
            return new ClaimCheck(nowMillis, Math.max(allowedBytes, Math.min(claimedBytes, most)), mostBytes, found);
        return new ClaimCheck(
                sinceMillis,
                Math.max(mostBytes, Math.max(allowedBytes, earlierBytes < 0 ? claimedBytes : 0)),
                earlierBytes,
                found);
    }
}
