package org.slotwarden.app.view.tree;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toSet;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.filter.Filter;
import org.slotwarden.app.filter.Subjects;
import org.slotwarden.app.fleet.NaturalOrder;
import org.slotwarden.app.fleet.NodeState;
import org.slotwarden.app.view.table.Branch;
import org.slotwarden.app.view.table.Opened;
import org.slotwarden.protocol.model.RunSummary;
import org.slotwarden.protocol.text.Sizes;

/**
 * Builds the tree for one filter, grouping, order and set of open rows. Caches each node's rows until that node changes.
 * Not thread-safe: use from one thread.
 */
final class Outline {
    /** The tree starts expanded for a small fleet, or for a filter with few matches. */
    private static final int OPEN_UP_TO_NODES = 20;

    private static final int OPEN_UP_TO_MATCHES = 300;
    private static final int MAX_JOBS_IN_GROUP = 1000;

    /** @param lookedAt the nodes whose processes are visible */
    record Result(List<Branch<Row>> top, Set<String> lookedAt, int nodes, int jobs) {}

    private final NodeRows nodeRows;
    private final Filter filter;
    private final Grouping grouping;
    private final Comparator<Branch<Row>> order;
    private final Opened opened;
    private final AtomicReference<@Nullable Boolean> startsOpen;
    private Map<String, Matched> known = Map.of();

    /** The result of applying the filter to one node. */
    private final class Matched {
        final NodeState node;
        final List<RunSummary> runs;
        final boolean shown;
        final Set<String> lookedAt = new HashSet<>();

        private @Nullable List<Branch<Row>> slots;

        Matched(NodeState node) {
            this.node = node;
            runs = filter.runs(node);
            shown = !runs.isEmpty() || (grouping == Grouping.NODE && filter.matchesNode(node));
        }

        Row row(long nowMillis) {
            return nodeRows.of(node, nowMillis);
        }

        List<Branch<Row>> slots() {
            if (slots == null)
                slots = runs.stream().map(this::slot).sorted(order).toList();
            return slots;
        }

        Branch<Row> slot(RunSummary run) {
            String key = key(node.name(), run.runId());
            Row slot = Rows.slot(node, run, grouping != Grouping.NODE);
            // History keeps no processes.
            if (node.origin() == NodeState.Origin.PAST) return Branch.leaf(key, slot);
            return Branch.of(key, slot, opened.is(key, false), () -> {
                lookedAt.add(node.name());
                return new SlotOutline(node, run, key, opened, order).children();
            });
        }
    }

    /**
     * @param startsOpen whether rows start expanded; shared by the outlines of one filter and grouping, and set by the first
     *     with a match
     */
    Outline(
            NodeRows nodeRows,
            Filter filter,
            Grouping grouping,
            Optional<Comparator<Row>> chosen,
            Opened opened,
            AtomicReference<@Nullable Boolean> startsOpen) {
        this.startsOpen = startsOpen;
        this.nodeRows = nodeRows;
        this.filter = filter;
        this.grouping = grouping;
        this.opened = opened;
        Comparator<Row> byName = Comparator.comparing(Row::name, NaturalOrder::compare);
        order = Comparator.comparing(
                Branch::row, chosen.map(first -> first.thenComparing(byName)).orElse(byName));
    }

    static String key(String node, @Nullable String runId) {
        return runId == null ? "node " + node : "run " + node + "\n" + runId;
    }

    static String groupKey(Grouping grouping, String group) {
        return grouping.name() + " " + group;
    }

    @SuppressWarnings("ReferenceEquality") // Comparing two rosters would cost as much as making their rows.
    Result of(List<NodeState> nodes, long nowMillis) {
        Map<String, Matched> now = new HashMap<>();
        List<Matched> shown = new ArrayList<>();
        for (NodeState node : nodes) {
            Matched matched = known.get(node.name());
            if (matched == null || matched.node != node) matched = new Matched(node);
            now.put(node.name(), matched);
            if (matched.shown) shown.add(matched);
        }
        known = now;
        nodeRows.keepOnly(now.keySet());
        int jobs = shown.stream().mapToInt(matched -> matched.runs.size()).sum();
        boolean few = (grouping == Grouping.NODE && shown.size() <= OPEN_UP_TO_NODES)
                || (!filter.isEmpty() && jobs <= OPEN_UP_TO_MATCHES);
        // Decide once per filter, or the tree would open and close as matches come and go.
        if (!shown.isEmpty()) startsOpen.compareAndSet(null, few);
        // Collapse after all if a fleet that began small has grown very large.
        if (shown.size() > 5 * OPEN_UP_TO_NODES && jobs > 10 * OPEN_UP_TO_MATCHES) startsOpen.set(false);
        boolean open = Boolean.TRUE.equals(startsOpen.get());
        List<Branch<Row>> top = grouping == Grouping.NODE ? byNode(shown, open, nowMillis) : byJob(shown, open);
        return new Result(
                top,
                shown.stream().flatMap(matched -> matched.lookedAt.stream()).collect(toSet()),
                shown.size(),
                jobs);
    }

    private List<Branch<Row>> byNode(List<Matched> shown, boolean open, long nowMillis) {
        Map<String, List<Branch<Row>>> groups = new HashMap<>();
        for (Matched matched : shown) {
            String key = key(matched.node.name(), null);
            groups.computeIfAbsent(matched.node.group(), unused -> new ArrayList<>())
                    .add(
                            matched.runs.isEmpty()
                                    ? Branch.leaf(key, matched.row(nowMillis))
                                    : Branch.of(key, matched.row(nowMillis), opened.is(key, open), matched::slots));
        }
        return groups.entrySet().stream()
                .map(group -> Branch.of(
                        groupKey(grouping, group.getKey()),
                        Rows.nodeGroup(
                                group.getKey(),
                                group.getValue().stream().map(Branch::row).toList()),
                        opened.is(groupKey(grouping, group.getKey()), true),
                        () -> group.getValue().stream().sorted(order).toList()))
                .sorted(order)
                .toList();
    }

    private List<Branch<Row>> byJob(List<Matched> shown, boolean open) {
        Map<String, List<Subjects.OfRun>> groups = new HashMap<>();
        for (Matched matched : shown)
            for (RunSummary run : matched.runs)
                groups.computeIfAbsent(grouping.of(matched.node, run), unused -> new ArrayList<>())
                        .add(new Subjects.OfRun(matched.node, run));
        if (grouping == Grouping.NONE) return jobs(groupKey(grouping, ""), groups.getOrDefault("", List.of()));
        return groups.entrySet().stream()
                .map(group -> {
                    String key = groupKey(grouping, group.getKey());
                    return Branch.of(
                            key,
                            Rows.jobGroup(group.getKey(), group.getValue()),
                            opened.is(key, open),
                            () -> jobs(key, group.getValue()));
                })
                .sorted(order)
                .toList();
    }

    private List<Branch<Row>> jobs(String key, List<Subjects.OfRun> runs) {
        List<Branch<Row>> first = runs.stream()
                .map(one -> requireNonNull(known.get(one.node().name())).slot(one.run()))
                .sorted(order)
                .limit(MAX_JOBS_IN_GROUP)
                .collect(toCollection(ArrayList::new));
        if (runs.size() > first.size())
            first.add(Branch.leaf(
                    key + "\nmore",
                    Row.note(
                            List.of(),
                            null,
                            Sizes.count((long) runs.size() - first.size()) + " more: sort or filter")));
        return first;
    }
}
