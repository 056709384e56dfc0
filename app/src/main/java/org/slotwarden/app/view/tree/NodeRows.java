package org.slotwarden.app.view.tree;

import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.slotwarden.app.fleet.NodeState;

/** Caches each node's row across filters, until the node changes. Summing the nodes' jobs is half the cost of filtering. */
final class NodeRows {
    private record Kept(NodeState node, Row row) {}

    private final Map<String, Kept> byName = new ConcurrentHashMap<>();

    @SuppressWarnings("ReferenceEquality") // Comparing two rosters would cost as much as making the row.
    Row of(NodeState node, long nowMillis) {
        Kept kept = byName.get(node.name());
        // A disconnected node's state does not change, but its row shows the time since contact was lost.
        if (kept == null || kept.node != node || node.stale()) {
            kept = new Kept(node, Rows.node(node, nowMillis));
            byName.put(node.name(), kept);
        }
        return kept.row;
    }

    void keepOnly(Set<String> names) {
        byName.keySet().retainAll(names);
    }
}
