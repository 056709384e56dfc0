package org.slotwarden.core.sample;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The readings that are too dear to take with every sample. One thread calls these. */
public interface SurveySource {
    Survey survey(DaemonFiles daemons);

    /** Adds up processes' own figures. Pages that they share count once for each, so it is an upper bound. */
    SlotMemory summed(List<Task> tasks);

    /** A lower bound, or null. It stalls each process while the kernel walks its pages, so it is asked for rarely. */
    @Nullable
    SlotMemory apportioned(List<Task> tasks);

    /** How much file data the cgroup has read again soon after losing it, at least. */
    @Nullable
    Long rereadBytes(SlotCgroup cgroup);

    /** Where the node has mounted a block device, such as "sda1"; or null. */
    @Nullable
    String mountPoint(String device);
}
