package org.slotwarden.app.view.act;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongFunction;
import org.slotwarden.app.connect.NodeLink;
import org.slotwarden.app.fleet.NodeState;
import org.slotwarden.app.workspace.Workspace;
import org.slotwarden.protocol.wire.Request;

/** Requests from a dialog to a node, refused at once where the console knows that the node would. */
final class Nodes {
    private Nodes() {}

    /** For what only an administrator may ask, or is of use only to one. */
    static CompletableFuture<NodeLink> toChange(Workspace workspace, String name) {
        String why = workspace.fleet().node(name).map(NodeState::whyReadOnly).orElse(null);
        Optional<NodeLink> link = workspace.fleet().link(name);
        return why != null || link.isEmpty()
                ? CompletableFuture.failedFuture(new IOException(requireNonNullElse(why, "it has been removed")))
                : CompletableFuture.completedFuture(link.get());
    }

    static <T> CompletableFuture<T> ask(
            Workspace workspace, String name, LongFunction<Request> request, Class<T> result) {
        return toChange(workspace, name).thenCompose(link -> link.ask(request, result));
    }

    static String names(List<String> nodes) {
        return nodes.size() <= 5
                ? String.join(", ", nodes)
                : String.join(", ", nodes.subList(0, 4)) + " and " + (nodes.size() - 4) + " more";
    }

    /** Each value once, with the nodes that gave it. */
    static <T> Map<T, List<String>> byValue(Map<String, T> byNode) {
        Map<T, List<String>> grouped = new LinkedHashMap<>();
        byNode.forEach((node, value) ->
                grouped.computeIfAbsent(value, unused -> new ArrayList<>()).add(node));
        return grouped;
    }
}
