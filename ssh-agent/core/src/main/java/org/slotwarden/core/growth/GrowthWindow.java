package org.slotwarden.core.growth;

import static org.slotwarden.protocol.text.Sizes.MIB;

import org.jspecify.annotations.Nullable;
import org.slotwarden.core.run.Growth;

/** One job's minimum and maximum use in each of its last eight periods. The minimum hides a garbage collector's sawtooth. */
final class GrowthWindow {
    private static final int PERIODS = 8;
    private static final long LEAST_RISE_BYTES = 8 * MIB;
    /** How far a period may be from the straight line, as a fraction of the whole rise. */
    private static final double TOLERANCE = 0.1;

    private final long periodMillis;
    /** Oldest first; the last element is for the current period. */
    private final long[] least = new long[PERIODS + 1];

    private final long[] most = new long[PERIODS + 1];
    private long mostBeforeBytes;
    private long periodEndsMillis;
    private int finished;

    GrowthWindow(long periodMillis, long nowMillis) {
        this.periodMillis = periodMillis;
        periodEndsMillis = nowMillis + periodMillis;
        least[PERIODS] = Long.MAX_VALUE;
    }

    /** Returns true if a period has just ended. */
    boolean add(long bytes, long nowMillis) {
        least[PERIODS] = Math.min(least[PERIODS], bytes);
        most[PERIODS] = Math.max(most[PERIODS], bytes);
        if (nowMillis < periodEndsMillis) return false;
        mostBeforeBytes = Math.max(mostBeforeBytes, most[0]);
        System.arraycopy(least, 1, least, 0, PERIODS);
        System.arraycopy(most, 1, most, 0, PERIODS);
        least[PERIODS] = Long.MAX_VALUE;
        most[PERIODS] = 0;
        // After a gap in the samples the periods are no longer evenly spaced.
        finished = nowMillis - periodEndsMillis > periodMillis / 2 ? 0 : finished + 1;
        periodEndsMillis = finished == 0 ? nowMillis + periodMillis : periodEndsMillis + periodMillis;
        return true;
    }

    /** The growth over the last two periods; null unless memory rose in both. */
    @Nullable
    Growth recent() {
        long rise = least[PERIODS - 1] - least[PERIODS - 3];
        return finished < 3
                        || rise < LEAST_RISE_BYTES / 2
                        || least[PERIODS - 1] <= least[PERIODS - 2]
                        || least[PERIODS - 2] <= least[PERIODS - 3]
                ? null
                : new Growth(perHour(rise, 2), 0);
    }

    /** Null unless the whole window is near one rising line that has not begun to flatten, and that leads above all earlier use. */
    @Nullable
    Growth steady() {
        long rise = least[PERIODS - 1] - least[0];
        if (finished < PERIODS || rise < LEAST_RISE_BYTES || most[PERIODS - 1] < mostBeforeBytes + rise / 2)
            return null;
        double step = (double) rise / (PERIODS - 1);
        for (int period = 1; period < PERIODS - 1; period++)
            if (Math.abs(least[period] - least[0] - period * step) > TOLERANCE * rise) return null;
        boolean keepsOn =
                least[PERIODS - 1] - least[PERIODS - 3] >= 1.5 * step && most[PERIODS - 1] - most[PERIODS - 3] >= step;
        return keepsOn ? new Growth(perHour(rise, PERIODS - 1), PERIODS * periodMillis) : null;
    }

    private long perHour(long riseBytes, int periods) {
        return (long) (riseBytes * 3_600_000.0 / (periods * periodMillis));
    }
}
