package org.slotwarden.core.sample;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The readings that are too expensive to take with every sample. Not thread-safe: call from one thread. */
public interface SurveySource {
    Survey survey(DaemonFiles daemons);

    /** An upper bound: the sum of the processes' own figures, in which a shared page counts once for each process. */
    SlotMemory summed(List<Task> tasks);

    /** A lower bound, or null. Call rarely: each process stalls while the kernel walks its pages. */
    @Nullable
    SlotMemory apportioned(List<Task> tasks);

    /** A lower bound on the file data that the cgroup has read again soon after eviction from the cache. */
    @Nullable
    Long rereadBytes(SlotCgroup cgroup);

    /** Where the node has mounted a block device, such as "sda1"; or null. */
    @Nullable
    String mountPoint(String device);
}
