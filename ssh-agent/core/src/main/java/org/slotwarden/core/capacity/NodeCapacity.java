package org.slotwarden.core.capacity;

import java.util.List;
import org.slotwarden.core.run.Run;
import org.slotwarden.core.sample.Job;

/**
 * What a node offers and what its jobs have claimed, at one moment.
 *
 * @param starvedCores idle cores that jobs like the running ones cannot use, for lack of unclaimed memory
 */
public record NodeCapacity(long offeredCores, long claimedCores, long starvedCores, long offeredBytes) {
    /** @param takesJobs false for a closed or draining node, whose idle cores do not count as starved */
    public static NodeCapacity of(long offeredCores, long offeredBytes, List<Run> runs, boolean takesJobs) {
        long jobs = 0;
        long cores = 0;
        long bytes = 0;
        for (Run run : runs) {
            Job job = run.job();
            if (job == null || job.provisionedBytes() == null) continue;
            jobs++;
            cores += job.cpus();
            bytes += job.provisionedBytes();
        }
        long moreJobs = bytes == 0 ? 0 : Math.max(0, offeredBytes - bytes) * jobs / bytes;
        long starved = jobs == 0 || !takesJobs ? 0 : Math.max(0, offeredCores - cores - moreJobs * cores / jobs);
        // Fewer cores than an average job needs would be idle whatever the memory, so they are not starved.
        return new NodeCapacity(offeredCores, cores, starved * jobs < cores ? 0 : starved, offeredBytes);
    }
}
