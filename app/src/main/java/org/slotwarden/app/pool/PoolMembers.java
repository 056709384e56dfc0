package org.slotwarden.app.pool;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.slotwarden.app.fleet.Fleet;
import org.slotwarden.app.fleet.Hint;
import org.slotwarden.app.fleet.NodeState;
import org.slotwarden.app.ssh.Target;

/** Tracks one pool's nodes across collector queries, and chooses which to connect to. Not thread-safe. */
final class PoolMembers {
    /** In a pool of up to this size, every node is connected. */
    static final int ALL_LIVE_NODES = 1000;

    static final int MAX_SUBMIT_NODES = 100;
    static final int MAX_TROUBLED_NODES = 200;

    /** A collector that has restarted hears from every node again within this time. */
    private static final long GONE_MILLIS = 600_000;

    /** A dead node drops out of the collector just when the operator needs to see it, so keep it listed for this long. */
    private static final long FORGET_MILLIS = 6 * 3_600_000;

    private record Known(Target target, Collector.Node node, long listedMillis) {}

    private final Pool pool;
    private final Fleet fleet;
    private final Map<String, Known> known = new LinkedHashMap<>();

    PoolMembers(Pool pool, Fleet fleet) {
        this.pool = pool;
        this.fleet = fleet;
    }

    /** @param groups by node, the groups that the operator has chosen */
    void take(List<Collector.Node> nodes, Map<String, String> groups, long nowMillis) {
        known.replaceAll((host, was) -> nowMillis - was.listedMillis() < GONE_MILLIS
                ? was
                : new Known(
                        was.target(), new Collector.Node(host, was.node().submit(), Hint.GONE), was.listedMillis()));
        for (Collector.Node node : nodes) {
            Target target = pool.nodes()
                    .at(
                            node.host(),
                            node.host(),
                            null,
                            null,
                            node.submit() && node.hint().mode() == null ? "submit" : null);
            // Skip the collector's "wn001.example.org" if the operator already named it as "wn001".
            if (node.host().contains(".")
                    && fleet.named(
                            Target.name(node.host().substring(0, node.host().indexOf('.')), target.port()))) {
                if (known.remove(node.host()) != null) fleet.forget(List.of(target.name()));
                continue;
            }
            known.put(
                    node.host(),
                    new Known(
                            groups.containsKey(target.name()) ? target.withGroup(groups.get(target.name())) : target,
                            node,
                            nowMillis));
        }
        Predicate<Known> forgotten = one -> nowMillis - one.listedMillis() > FORGET_MILLIS
                && !fleet.node(one.target().name()).map(NodeState::connected).orElse(false);
        fleet.forget(known.values().stream()
                .filter(forgotten)
                .map(one -> one.target().name())
                .toList());
        known.values().removeIf(forgotten);

        Set<Known> submit = known.values().stream()
                .filter(one -> one.node().submit())
                .limit(MAX_SUBMIT_NODES)
                .collect(toSet());
        Set<Known> troubled = known.values().stream()
                .filter(one -> one.node().hint().trouble() != null)
                .sorted(Comparator.comparing(
                                (Known one) -> requireNonNull(one.node().hint().trouble()))
                        .reversed()
                        .thenComparing(one -> one.node().hint().gone()))
                .limit(MAX_TROUBLED_NODES)
                .collect(toSet());
        fleet.list(known.values().stream()
                .map(one -> new Fleet.Listing(
                        one.target(),
                        one.node().hint(),
                        known.size() <= ALL_LIVE_NODES || submit.contains(one)
                                ? Fleet.Interest.ALWAYS
                                : troubled.contains(one) ? Fleet.Interest.TROUBLED : Fleet.Interest.NONE))
                .toList());
    }

    void clear() {
        fleet.forget(known.values().stream().map(one -> one.target().name()).toList());
    }
}
