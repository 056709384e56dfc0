package org.slotwarden.app.view.common;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.slotwarden.app.fleet.NodeState;
import org.slotwarden.protocol.model.NodeSummary;
import org.slotwarden.protocol.text.Printable;

/** How many nodes are in each of Slotwarden's modes, such as "hard 100 · observe 20". */
public final class ModeCounts {
    private ModeCounts() {}

    public static String of(List<NodeState> nodes) {
        Map<String, Integer> counts = new TreeMap<>();
        for (NodeState node : nodes) {
            NodeSummary summary = node.roster().node();
            counts.merge(summary == null ? "unknown" : summary.mode(), 1, Integer::sum);
        }
        return counts.entrySet().stream()
                .map(count -> Printable.of(count.getKey()) + " " + count.getValue())
                .collect(joining(" · "));
    }
}
