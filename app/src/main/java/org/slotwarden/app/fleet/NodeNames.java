package org.slotwarden.app.fleet;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Formats lists of nodes for use in sentences. */
public final class NodeNames {
    private NodeNames() {}

    public static String of(List<String> nodes) {
        return nodes.size() <= 5
                ? String.join(", ", nodes)
                : String.join(", ", nodes.subList(0, 4)) + " and " + (nodes.size() - 4) + " more";
    }

    /** Each value once, with the nodes that gave it. */
    public static <T> Map<T, List<String>> byValue(Map<String, T> byNode) {
        Map<T, List<String>> grouped = new LinkedHashMap<>();
        byNode.forEach((node, value) ->
                grouped.computeIfAbsent(value, unused -> new ArrayList<>()).add(node));
        return grouped;
    }
}
