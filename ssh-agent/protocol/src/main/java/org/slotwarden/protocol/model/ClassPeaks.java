package org.slotwarden.protocol.model;

import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The peaks of one class of job, as a histogram.
 *
 * @param name as in {@link CapacityDay.JobTotals}
 * @param firstMillis when its first job began or was submitted, and the next its last
 * @param cacheMiB the most file data that one of its jobs had under HTCondor's own limit, which counts that. Null if none ran under it
 * @param starved true if that limit kept a job from having the cache that it needed
 */
@RecordBuilder
public record ClassPeaks(
        @Nullable String owner,
        @Nullable String accountingGroup,
        @Nullable String name,
        List<Bin> bins,
        @Nullable Integer cores,
        @Nullable Long firstMillis,
        @Nullable Long lastMillis,
        @Nullable Long cacheMiB,
        @Nullable Boolean starved)
        implements ClassPeaksBuilder.With {
    /**
     * Jobs that had one request and about one peak.
     *
     * @param stopped whether they were held or killed for memory, and so needed more than this by an unknown amount
     */
    public record Bin(long requestMiB, long peakMiB, boolean stopped, long jobs, long seconds) {}

    /** With nothing else known. */
    public static ClassPeaks of(@Nullable String owner, @Nullable String name, List<Bin> bins) {
        return new ClassPeaks(owner, null, name, bins, null, null, null, null, null);
    }

    /** Rounds up by at most a thirty-second. */
    public static long binMiB(long mib) {
        long step = Math.max(1, Long.highestOneBit(mib) / 32);
        return (mib + step - 1) / step * step;
    }
}
