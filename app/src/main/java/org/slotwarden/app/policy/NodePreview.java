package org.slotwarden.app.policy;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.fleet.Fleet;
import org.slotwarden.app.fleet.NodeState;
import org.slotwarden.app.past.FleetQuery;
import org.slotwarden.core.policy.Policy;
import org.slotwarden.core.policy.PolicyJson;
import org.slotwarden.core.policy.PolicyKeys;
import org.slotwarden.protocol.model.PolicyPreview;
import org.slotwarden.protocol.model.PolicyState;
import org.slotwarden.protocol.model.SubmitRules;
import org.slotwarden.protocol.text.BadInputException;
import org.slotwarden.protocol.wire.Request;

/**
 * What a proposal would do to one node.
 *
 * @param changes the keys that would change, or all the proposed keys if the node could not be asked
 * @param state null if the node is not connected, and then {@code preview} is null too
 */
public record NodePreview(
        ObjectNode changes,
        @Nullable PolicyState state,
        @Nullable PolicyPreview preview) {
    private static final int REPLAY_HOURS = 24;

    public static FleetQuery<NodePreview> of(Fleet fleet, Proposal proposal) {
        CompletableFuture<List<SubmitRules>> submitRules = submitRules(fleet);
        UnusedOverrideWarning unused = UnusedOverrideWarning.of(fleet.nodes());
        return new FleetQuery<>(
                proposal.nodes(),
                name -> submitRules.thenCompose(rules ->
                        proposal.wanted().apply(name).thenCompose(wanted -> of(fleet, name, wanted, rules, unused))));
    }

    /** An execute node cannot see its schedds' rules, so the console reads them from the connected submit nodes. */
    private static CompletableFuture<List<SubmitRules>> submitRules(Fleet fleet) {
        List<String> names = fleet.nodes().stream()
                .filter(node -> node.connected() && node.roster().health().schedd() != null)
                .map(NodeState::name)
                .toList();
        return new FleetQuery<>(names, name -> fleet.ask(name, Request.GetSubmitRules::new, SubmitRules.class))
                .result()
                .thenApply(read -> names.stream()
                        .map(name -> read.answers().getOrDefault(name, new SubmitRules(name, null)))
                        .toList());
    }

    private static CompletableFuture<NodePreview> of(
            Fleet fleet, String name, ObjectNode wanted, List<SubmitRules> rules, UnusedOverrideWarning unused) {
        if (fleet.node(name).map(NodeState::stale).orElse(false))
            return CompletableFuture.completedFuture(new NodePreview(wanted, null, null));
        return fleet.ask(name, Request.GetPolicy::new, PolicyState.class).thenCompose(state -> {
            ObjectNode changes = PolicyKeys.missing(state, wanted);
            return fleet.ask(
                            name,
                            id -> new Request.PreviewPolicy(id, changes, REPLAY_HOURS, rules),
                            PolicyPreview.class)
                    .thenApply(preview -> {
                        if (preview.revision() != state.revision())
                            throw new BadInputException("its policy changed during the preview");
                        return new NodePreview(changes, state, preview.with(unused.of(state.policy(), changes)));
                    });
        });
    }

    public List<PolicyKeys.Difference> differences() {
        return state == null ? List.of() : PolicyKeys.differences(state.policy(), changes);
    }

    public String describe() {
        List<String> overridden = state == null || state.override() == null
                ? List.of()
                : state.override().keys().keySet().stream().filter(changes::has).toList();
        List<String> parts = Stream.concat(
                        differences().stream().map(PolicyKeys.Difference::describe),
                        overridden.isEmpty()
                                ? Stream.empty()
                                : Stream.of("its temporary change of " + String.join(" and ", overridden) + " ends"))
                .toList();
        return parts.isEmpty() ? "nothing" : String.join(", ", parts);
    }

    public List<PolicyPreview.OverLimit> overLimit() {
        return preview == null ? List.of() : preview.overLimit();
    }

    public boolean needsRestart() {
        return preview != null && preview.restart() != null;
    }

    /** Whether the node is managed, and would accept the change only as a temporary override. */
    public boolean needsOverride() {
        return state != null
                && state.managed()
                && !PolicyKeys.missing(state.lasting(), changes).isEmpty();
    }

    /** The policy file that makes this change permanent on a managed node. */
    public Policy asFile() {
        return PolicyJson.change(PolicyJson.read(requireNonNull(state).lasting()), changes);
    }
}
