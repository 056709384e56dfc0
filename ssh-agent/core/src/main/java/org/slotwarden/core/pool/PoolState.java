package org.slotwarden.core.pool;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What the nodes of a pool publish about themselves. Any user who may write to the pool can forge this state.
 *
 * @param nodes only the nodes that have closed themselves or have notices
 */
public record PoolState(int size, List<Node> nodes) {
    /** @param host the name that the node's agent gives; the machine's name if the node has no notices */
    public record Node(String machine, String host, boolean closedItself, List<Notice> notices) {}

    private record Entry(Node node, Notice notice) {}

    private static final Comparator<Entry> IN_TURN = Comparator.comparingLong(
                    (Entry entry) -> entry.notice().sinceSeconds())
            .thenComparing(entry -> entry.node().host());

    /** Takes one ad at a time. A machine with several startds counts once. */
    public static final class Builder {
        private final Set<String> machines = new HashSet<>();
        private final List<Node> nodes = new ArrayList<>();

        public void add(Node node) {
            machines.add(node.machine());
            if (node.closedItself() || !node.notices().isEmpty()) nodes.add(node);
        }

        public PoolState build() {
            return new PoolState(machines.size(), List.copyOf(nodes));
        }
    }

    public boolean shows(String host, Notice notice) {
        return nodes.stream()
                .anyMatch(node -> node.host().equals(host) && node.notices().contains(notice));
    }

    /** However small the pool, one node may close. */
    public int closeLimit(int percent) {
        return Math.max(1, size * percent / 100);
    }

    /** How many other nodes have closed themselves, or asked to close before {@code host} did. */
    public long closingBefore(String host) {
        return nodes.stream()
                        .filter(node -> node.closedItself() && !node.host().equals(host))
                        .count()
                + entries(Notice.CLOSE)
                        .sorted(IN_TURN)
                        .takeWhile(entry -> !entry.node().host().equals(host))
                        .filter(entry -> !entry.node().closedItself())
                        .count();
    }

    /**
     * Whether {@code host} should send the notification about a cause: no node has sent one, and {@code host} saw the cause first.
     */
    public boolean shouldNotify(String host, String key) {
        return entries(key).allMatch(entry -> entry.notice().state() == Notice.State.WAITING)
                && entries(key)
                        .min(IN_TURN)
                        .filter(first -> first.node().host().equals(host))
                        .isPresent();
    }

    /** The nodes on which the cause is still present. */
    public List<String> hostsWith(String key) {
        return entries(key)
                .filter(entry -> entry.notice().state() != Notice.State.OVER)
                .map(entry -> entry.node().host())
                .sorted()
                .toList();
    }

    private Stream<Entry> entries(String key) {
        return nodes.stream()
                .flatMap(node -> node.notices().stream()
                        .filter(notice -> notice.key().equals(key))
                        .map(notice -> new Entry(node, notice)));
    }
}
