package org.slotwarden.protocol.model;

import org.jspecify.annotations.Nullable;

/**
 * What HTCondor hands out, against what the node has.
 *
 * @param advertisedBytes the startd's TotalMemory
 * @param peakOutsideBytes the most that anything but jobs has held and that could not be reclaimed
 * @param recommendedBytes the RESERVED_MEMORY that covers that peak; null if none is needed, or none could
 */
public record ReserveReport(
        long physicalBytes,
        long advertisedBytes,
        long peakOutsideBytes,
        @Nullable Long recommendedBytes) {}
