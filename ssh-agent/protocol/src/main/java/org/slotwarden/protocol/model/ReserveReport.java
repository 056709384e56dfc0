package org.slotwarden.protocol.model;

import org.jspecify.annotations.Nullable;

/**
 * The memory that HTCondor offers to jobs, compared with the node's physical memory.
 *
 * @param advertisedBytes the startd's TotalMemory
 * @param peakOutsideBytes the peak of the unreclaimable memory held outside jobs
 * @param recommendedBytes the RESERVED_MEMORY that covers that peak; null if none is needed, or none could
 */
public record ReserveReport(
        long physicalBytes,
        long advertisedBytes,
        long peakOutsideBytes,
        @Nullable Long recommendedBytes) {}
