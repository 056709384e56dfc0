package org.slotwarden.app.rollout;

import java.util.concurrent.CompletableFuture;
import java.util.function.LongFunction;
import java.util.stream.Stream;
import org.slotwarden.app.connect.NodeLink;
import org.slotwarden.app.fleet.Fleet;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.wire.Request;

/** What a rollout needs from the fleet. No call blocks. A request that the node refuses fails with a {@link NodeLink.Refusal}. */
interface Nodes {
    /** Keeps the node connected for a while. */
    void need(String node);

    boolean connected(String node);

    boolean changeable(String node);

    Stream<Finding> findings(String node);

    <T> CompletableFuture<T> ask(String node, LongFunction<Request> request, Class<T> result);

    /** Sends a change whose reply carries no result. */
    CompletableFuture<?> tell(String node, LongFunction<Request> request);

    record Live(Fleet fleet) implements Nodes {
        @Override
        public void need(String node) {
            fleet.need(node);
        }

        @Override
        public boolean connected(String node) {
            return fleet.node(node)
                    .filter(state -> state.connected() && state.roster().node() != null)
                    .isPresent();
        }

        @Override
        public boolean changeable(String node) {
            return connected(node)
                    && fleet.node(node)
                            .filter(state -> state.whyReadOnly() == null)
                            .isPresent();
        }

        @Override
        public Stream<Finding> findings(String node) {
            return fleet.node(node).stream().flatMap(state -> state.roster().findings().stream());
        }

        @Override
        public <T> CompletableFuture<T> ask(String node, LongFunction<Request> request, Class<T> result) {
            return fleet.ask(node, request, result);
        }

        @Override
        public CompletableFuture<?> tell(String node, LongFunction<Request> request) {
            return fleet.toChange(node).thenCompose(link -> link.tell(request));
        }
    }
}
