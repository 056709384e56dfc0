package org.slotwarden.protocol.model;

import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The peaks of one class of job, as a histogram.
 *
 * @param name as in {@link CapacityDay.JobTotals}
 * @param firstMillis when the first job began or was submitted; {@code lastMillis} is the same for the last job
 * @param cacheMiB the most page cache that a job had under HTCondor's own limit, which counts cache; null if none ran under it
 * @param starved true if HTCondor's limit kept a job from having the cache that it needed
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
     * Jobs with the same request and about the same peak.
     *
     * @param stopped whether the jobs were held or killed for memory, and so needed an unknown amount more than {@code peakMiB}
     */
    public record Bin(long requestMiB, long peakMiB, boolean stopped, long jobs, long seconds) {}

    public static ClassPeaks of(@Nullable String owner, @Nullable String name, List<Bin> bins) {
        return new ClassPeaks(owner, null, name, bins, null, null, null, null, null);
    }

    /** Rounds a peak up to its bin, by at most 1/32. */
    public static long binMiB(long mib) {
        long step = Math.max(1, Long.highestOneBit(mib) / 32);
        return (mib + step - 1) / step * step;
    }
}
