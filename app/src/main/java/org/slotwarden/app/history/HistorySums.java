package org.slotwarden.app.history;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.slotwarden.app.capacity.Days;
import org.slotwarden.app.capacity.JobClass;
import org.slotwarden.app.filter.Filter;
import org.slotwarden.app.filter.Subjects;
import org.slotwarden.app.fleet.Fleet;
import org.slotwarden.app.fleet.NodeState;
import org.slotwarden.protocol.model.CapacityDay;
import org.slotwarden.protocol.model.DayEvents;
import org.slotwarden.protocol.wire.Request;

/** Asks nodes for their daily counts, and merges each answer as it arrives. Thread-safe. */
public final class HistorySums {
    private static final int MAX_MARKS = 2000;

    /** The key for merging one policy change across nodes. */
    private record Change(String what, long day) {}

    private final Days days;
    private final Filter filter;
    private final long today;
    private final Map<Long, Counts> byDay = new HashMap<>();
    private final Map<Change, PolicyMark> marks = new HashMap<>();
    private int nodes;

    public HistorySums(Days days, Filter filter, long nowMillis) {
        this.days = days;
        this.filter = filter;
        today = nowMillis / CapacityDay.MILLIS;
    }

    /** Whether anything on the node can match the filter. */
    public boolean concerns(NodeState node) {
        return node.present() && (!filter.ofNodesAlone() || filter.matches(new Subjects.OfNode(node)));
    }

    /** The future fails with the reason if the node cannot answer. */
    public CompletableFuture<Boolean> ask(Fleet fleet, String name) {
        NodeState node = fleet.node(name).orElse(null);
        if (node == null || node.agent().missing())
            return CompletableFuture.failedFuture(
                    new IOException(node == null ? "it has been removed" : Fleet.NO_HISTORY));
        long margin = PolicyMark.COMPARED_DAYS * CapacityDay.MILLIS;
        return fleet.ask(
                        name,
                        id -> new Request.GetCapacity(
                                id,
                                days.fromMillis() - margin,
                                days.last() * CapacityDay.MILLIS + margin,
                                filter.ofNodesAlone()),
                        CapacityDay[].class)
                .thenApply(totals -> {
                    add(node, List.of(totals));
                    return true;
                });
    }

    void add(NodeState node, List<CapacityDay> totals) {
        Map<Long, Counts> own = new HashMap<>();
        boolean matches = false;
        for (CapacityDay day : totals) {
            Counts counts = Counts.of(node, day, filter);
            matches |= counts != null;
            own.put(day.day(), requireNonNullElse(counts, Counts.empty(day)));
        }
        if (!matches && !filter.matches(JobClass.REST.on(node))) return;
        Map<Change, PolicyMark> changes = new HashMap<>();
        for (CapacityDay day : totals)
            if (days.has(day.day()) && day.events() != null)
                day.events()
                        .policyChanges()
                        .forEach(change -> changes.putIfAbsent(
                                new Change(change.what(), day.day()), mark(change, day.day(), own)));
        merge(own, changes);
    }

    /** Leaves out the day of the change, which spans both policies, and today, which is incomplete. */
    private PolicyMark mark(DayEvents.PolicyChange change, long day, Map<Long, Counts> own) {
        long span = Math.min(PolicyMark.COMPARED_DAYS, today - day - 1);
        return new PolicyMark(
                change.what(),
                change.atMillis(),
                change.atMillis(),
                1,
                sum(own, new Days(day - span, day - 1)),
                sum(own, new Days(day + 1, day + span)));
    }

    private static Counts sum(Map<Long, Counts> own, Days some) {
        return some.each().mapToObj(day -> own.getOrDefault(day, Counts.NONE)).reduce(Counts.NONE, Counts::plus);
    }

    private synchronized void merge(Map<Long, Counts> own, Map<Change, PolicyMark> changes) {
        nodes++;
        own.forEach((day, counts) -> {
            if (days.has(day)) byDay.merge(day, counts, Counts::plus);
        });
        changes.forEach((change, mark) -> {
            if (marks.size() < MAX_MARKS || marks.containsKey(change)) marks.merge(change, mark, PolicyMark::plus);
        });
    }

    public synchronized PoolHistory result(Map<String, String> problems) {
        return new PoolHistory(days, Map.copyOf(byDay), mergedMarks(), nodes, Map.copyOf(problems));
    }

    /** Merges marks of the same change that are close in time, since a rollout can continue past midnight. */
    private List<PolicyMark> mergedMarks() {
        List<PolicyMark> merged = new ArrayList<>();
        Map<String, Integer> latest = new HashMap<>();
        for (PolicyMark mark : marks.values().stream()
                .sorted(Comparator.comparingLong(PolicyMark::firstMillis))
                .toList()) {
            Integer at = latest.get(mark.what());
            if (at != null && mark.firstMillis() - merged.get(at).lastMillis() < CapacityDay.MILLIS / 4)
                merged.set(at, merged.get(at).plus(mark));
            else {
                latest.put(mark.what(), merged.size());
                merged.add(mark);
            }
        }
        return List.copyOf(merged);
    }
}
