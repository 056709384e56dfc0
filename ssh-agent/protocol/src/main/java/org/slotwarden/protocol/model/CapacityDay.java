package org.slotwarden.protocol.model;

import static java.util.Objects.requireNonNullElse;

import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The capacity that one node offered and how it was used, on one day in UTC. Each figure is a sum over time.
 *
 * @param day the days since 1970
 * @param watchedSeconds how long the agent knew what the startd offered; the next four figures cover that time
 * @param starvedCoreSeconds cores that were unclaimed while the unclaimed memory was too little for jobs like the running ones
 * @param jobs totals of the jobs that ended on this day, since a peak is known only at the end. An owner's smallest classes share
 *     a row that has no name
 * @param overcommit null on a day without safe overcommit
 * @param events null on a day from before release 0.2.0
 */
@RecordBuilder
public record CapacityDay(
        long day,
        long watchedSeconds,
        long offeredCoreSeconds,
        long claimedCoreSeconds,
        long starvedCoreSeconds,
        long offeredMiBSeconds,
        List<JobTotals> jobs,
        @Nullable OvercommitTotals overcommit,
        @Nullable DayEvents events)
        implements CapacityDayBuilder.With {
    public static final long MILLIS = 86_400_000;

    public long startMillis() {
        return day * MILLIS;
    }

    /**
     * The ended jobs of one class.
     *
     * @param name with a star for the numbers in which its jobs' names differ; null if unknown
     * @param peakMiBSeconds as if each job had held its peak throughout; at most what it had requested
     * @param heldJobs the jobs that Slotwarden held; null for none
     * @param killedJobs the jobs that were killed for memory, and not by Slotwarden; null for none
     */
    @RecordBuilder
    public record JobTotals(
            @Nullable String owner,
            @Nullable String accountingGroup,
            @Nullable String name,
            long jobs,
            long seconds,
            long coreSeconds,
            long cpuSeconds,
            long requestedMiBSeconds,
            long peakMiBSeconds,
            @Nullable Long heldJobs,
            @Nullable Long killedJobs)
            implements CapacityDayJobTotalsBuilder.With {
        /** The sum keeps this row's owner, accounting group and name. */
        public JobTotals plus(JobTotals other) {
            return new JobTotals(
                    owner,
                    accountingGroup,
                    name,
                    jobs + other.jobs,
                    seconds + other.seconds,
                    coreSeconds + other.coreSeconds,
                    cpuSeconds + other.cpuSeconds,
                    requestedMiBSeconds + other.requestedMiBSeconds,
                    peakMiBSeconds + other.peakMiBSeconds,
                    sum(heldJobs, other.heldJobs),
                    sum(killedJobs, other.killedJobs));
        }

        private static @Nullable Long sum(@Nullable Long one, @Nullable Long other) {
            return one == null ? other : (Long) (one + requireNonNullElse(other, 0L));
        }
    }
}
