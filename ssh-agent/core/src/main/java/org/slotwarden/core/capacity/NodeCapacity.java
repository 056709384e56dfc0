package org.slotwarden.core.capacity;

import java.util.List;
import org.slotwarden.core.run.Run;
import org.slotwarden.core.sample.Job;

/**
 * What a node offers and what its jobs have claimed, at one moment.
 *
 * @param starvedCores those that no job like the running ones could take, for lack of unclaimed memory
 */
public record NodeCapacity(long offeredCores, long claimedCores, long starvedCores, long offeredBytes) {
    /** @param takesJobs false for a node that is closed or drains, whose cores are idle for that reason */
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
        // Cores that are too few for another such job are idle for that reason, whatever the memory.
        return new NodeCapacity(offeredCores, cores, starved * jobs < cores ? 0 : starved, offeredBytes);
    }
}
