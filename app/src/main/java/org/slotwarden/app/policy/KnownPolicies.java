package org.slotwarden.app.policy;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.slotwarden.app.fleet.Fleet;
import org.slotwarden.app.fleet.NodeState;
import org.slotwarden.app.past.FleetQuery;
import org.slotwarden.protocol.model.PolicyState;
import org.slotwarden.protocol.wire.Request;

/** Each node's policy as it was last read. A node is asked again when its revision changes. No call blocks. */
public final class KnownPolicies {
    private final Fleet fleet;
    private final Map<String, PolicyState> states = new ConcurrentHashMap<>();
    private CompletableFuture<?> reading = CompletableFuture.completedFuture(null);

    public KnownPolicies(Fleet fleet) {
        this.fleet = fleet;
    }

    public synchronized void catchUp() {
        if (!reading.isDone()) return;
        List<String> behind = fleet.nodes().stream()
                .filter(node -> node.connected() && of(node).isEmpty())
                .map(NodeState::name)
                .toList();
        reading = new FleetQuery<>(
                        behind,
                        name -> fleet.ask(name, Request.GetPolicy::new, PolicyState.class)
                                .thenApply(state -> {
                                    states.put(name, state);
                                    return state;
                                }))
                .result();
    }

    /** Empty unless the cached policy has the revision that the node last reported. */
    public Optional<PolicyState> of(NodeState node) {
        return Optional.ofNullable(states.get(node.name()))
                .filter(state -> Objects.equals(state.revision(), node.policyRevision()));
    }
}
