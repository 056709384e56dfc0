package org.slotwarden.core.oom;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slotwarden.protocol.model.ServiceMemory;

/**
 * What the kernel's report of a kill says of the machine as a whole.
 *
 * @param allocator the thread that asked for memory, such as "job (1227)"; not necessarily in the victim process
 * @param confinedBy "a memory policy" or "a cpuset"; null if the allocator was not confined, or the report does not say how
 * @param allowedNodes the NUMA nodes that the allocator could use, such as "0-1"
 * @param freeBytesByNode omits the NUMA nodes that the allocator could not use, as the kernel's report does
 * @param largest the largest processes, largest first
 * @param unusable null unless much memory was free that the allocation could not use
 */
public record MachineReport(
        @Nullable String allocator,
        @Nullable Integer allocatorTid,
        @Nullable String confinedBy,
        @Nullable String allowedNodes,
        Map<Integer, Long> freeBytesByNode,
        List<ServiceMemory> largest,
        NodeContents contents,
        @Nullable UnusableMemory unusable) {
    public static final MachineReport NONE =
            new MachineReport(null, null, null, null, Map.of(), List.of(), NodeContents.UNKNOWN, null);
}
