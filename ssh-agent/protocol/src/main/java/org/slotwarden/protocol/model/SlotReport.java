package org.slotwarden.protocol.model;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One run in full. Null is unknown.
 *
 * @param state one of {@link RunStates}
 * @param limitBytes what Slotwarden's policy allows; a limit applies to used + swap
 * @param usedBytes private + shared + locked file pages
 * @param peakBytes the kernel's peak charge, which includes cache
 * @param approximate true when its memory is the sum of its processes', since not all of it is in its cgroup
 * @param subCgroups the sub-cgroups that hold the run's processes, and their parents; null if there are none
 * @param figures the figures that are known and not zero, by {@link Figure#key}; null if there are none
 */
public record SlotReport(
        String name,
        String runId,
        @Nullable String jobId,
        @Nullable String globalJobId,
        @Nullable String owner,
        String state,
        @Nullable Long provisionedBytes,
        @Nullable Long limitBytes,
        @Nullable Long usedBytes,
        @Nullable Long privateBytes,
        @Nullable Long sharedBytes,
        @Nullable Long cacheBytes,
        @Nullable Long dirtyBytes,
        @Nullable Long kernelBytes,
        @Nullable Long swapBytes,
        @Nullable Long peakBytes,
        @Nullable Double pressurePercent,
        KernelLimits kernelLimits,
        @Nullable String cgroup,
        List<ProcessReport> processes,
        @Nullable Boolean approximate,
        @Nullable List<SubCgroupReport> subCgroups,
        @Nullable Map<String, Long> figures) {
    public Usage usage() {
        return Usage.ofBytes(privateBytes, sharedBytes, cacheBytes, swapBytes, figures);
    }
}
