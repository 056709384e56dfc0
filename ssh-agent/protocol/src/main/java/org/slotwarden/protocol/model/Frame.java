package org.slotwarden.protocol.model;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A node at one moment of its history.
 *
 * @param outsideMiB the unreclaimable memory held outside jobs
 * @param servicesMiB the largest holders of memory outside jobs
 * @param runs by run id, in MiB: private, shared with locked, swap, cache, and the most used + swap since the frame before. -1 is unknown
 * @param heldJobs the held jobs in the queue of the node's schedd, if there is one
 */
public record Frame(
        long atMillis,
        @Nullable Long availableMiB,
        @Nullable Long outsideMiB,
        @Nullable Double pressurePercent,
        Map<String, Long> servicesMiB,
        Map<String, List<Integer>> runs,
        @Nullable Long heldJobs) {}
