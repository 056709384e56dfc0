package org.slotwarden.core.sample;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slotwarden.protocol.model.NodeMemory;

/**
 * The node and its slot cgroups at one instant.
 *
 * @param oomKills the node's count of OOM victims since boot
 */
public record NodeSample(NodeMemory memory, @Nullable Long oomKills, List<SlotSample> slots) {
    public static final NodeSample NONE =
            new NodeSample(new NodeMemory(null, null, null, null, null, null, null, null), null, List.of());
}
