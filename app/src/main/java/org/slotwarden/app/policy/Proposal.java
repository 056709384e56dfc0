package org.slotwarden.app.policy;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.slotwarden.app.fleet.Fleet;
import org.slotwarden.app.fleet.NodeState;
import org.slotwarden.core.policy.PolicyJson;
import org.slotwarden.core.policy.PolicyKeys;
import org.slotwarden.protocol.model.Fix;
import org.slotwarden.protocol.model.PolicyRevision;
import org.slotwarden.protocol.model.PolicyState;
import org.slotwarden.protocol.text.BadInputException;
import org.slotwarden.protocol.wire.Request;
import org.slotwarden.protocol.wire.Wire;

/**
 * A policy change for some nodes, before any node has previewed it.
 *
 * @param wanted gives a node's {@link PolicyKeys keys}
 */
public record Proposal(String title, List<String> nodes, Function<String, CompletableFuture<ObjectNode>> wanted) {
    public static Proposal of(String title, List<String> nodes, ObjectNode keys) {
        return new Proposal(title, nodes, node -> CompletableFuture.completedFuture(keys));
    }

    /** Titled by its keys. */
    public static Proposal of(List<String> nodes, ObjectNode keys) {
        String title = keys.properties().stream()
                .map(key -> key.getKey().replace(PolicyJson.KNOB_PREFIX, "")
                        + (key.getValue().isContainerNode()
                                ? ""
                                : key.getValue().equals(PolicyKeys.UNSET)
                                        ? " unset"
                                        : " " + PolicyKeys.text(key.getValue())))
                .limit(4)
                .collect(joining(", ", "Set ", keys.size() > 4 ? " and " + (keys.size() - 4) + " more" : ""));
        return of(title, nodes, keys);
    }

    /**
     * The list of overrides is replaced whole, so the change fails on a node whose overrides differ from what the editor showed.
     *
     * @param read by node, the policies that the editor showed
     */
    public static Proposal edited(Fleet fleet, List<String> nodes, ObjectNode keys, Map<String, PolicyState> read) {
        ObjectNode differing = Wire.JSON.createObjectNode();
        read.values().forEach(state -> differing.setAll(PolicyKeys.missing(state, keys)));
        Proposal plain = of(of(nodes, differing.isEmpty() ? keys : differing).title, nodes, keys);
        return !keys.has(Setting.OVERRIDES)
                ? plain
                : new Proposal(
                        plain.title,
                        nodes,
                        node -> fleet.ask(node, Request.GetPolicy::new, PolicyState.class)
                                .thenApply(now -> {
                                    PolicyState shown = read.get(node);
                                    if (shown == null
                                            || !shown.policy()
                                                    .path(Setting.OVERRIDES)
                                                    .equals(now.policy().path(Setting.OVERRIDES)))
                                        throw new BadInputException(
                                                "its overrides are not those that the editor showed; open the editor again");
                                    return keys;
                                }));
    }

    /** Takes each node back to the revision before the one that the console last saw. */
    public static Proposal undo(Fleet fleet, List<String> nodes) {
        Map<String, Long> seen = new HashMap<>();
        nodes.forEach(name ->
                seen.put(name, fleet.node(name).map(NodeState::policyRevision).orElse(0L)));
        return new Proposal(
                "Undo the last change",
                nodes,
                name -> fleet.ask(name, Request.GetRevisions::new, PolicyRevision[].class)
                        .thenApply(kept -> {
                            if (kept.length < 2) throw new BadInputException("it has no earlier revision");
                            if (!Objects.equals(kept[kept.length - 1].revision(), seen.get(name)))
                                throw new BadInputException("its policy has just changed; look again");
                            return PolicyKeys.back(kept[kept.length - 1], kept[kept.length - 2]);
                        }));
    }

    /** The knobs that a fix would set. */
    public static ObjectNode keysOf(Fix fix) {
        ObjectNode keys = Wire.JSON.createObjectNode();
        requireNonNullElse(fix.knobs(), Map.<String, String>of())
                .forEach((knob, value) -> keys.put(PolicyJson.KNOB_PREFIX + knob, value));
        return keys;
    }

    public Proposal with(ObjectNode typed, Collection<String> where) {
        return new Proposal(
                title,
                nodes,
                node -> wanted.apply(node)
                        .thenApply(keys ->
                                where.contains(node) ? keys.deepCopy().setAll(PolicyKeys.canonical(typed)) : keys));
    }
}
