package org.slotwarden.app.view.history;

import java.time.InstantSource;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.capacity.Days;
import org.slotwarden.app.filter.Filter;
import org.slotwarden.app.fleet.Fleet;
import org.slotwarden.app.fleet.NodeState;
import org.slotwarden.app.history.HistorySums;
import org.slotwarden.app.history.PoolHistory;
import org.slotwarden.app.past.FleetQuery;
import org.slotwarden.app.view.common.Widgets;

/**
 * Keeps a page's history current. Queries each node as it connects, and all nodes again after 15 minutes or when the filter or
 * the days change. Use from the UI thread.
 */
public final class HistoryLoader {
    /** A new filter queries every node again, so wait this long after the last keystroke. */
    private static final long TYPING_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    private static final long ROUND_NANOS = TimeUnit.SECONDS.toNanos(2);
    private static final long FRESH_NANOS = TimeUnit.MINUTES.toNanos(15);

    private final Fleet fleet;
    private final InstantSource clock;

    private final Consumer<PoolHistory> shown;
    private final Set<String> asked = new HashSet<>();
    private final Map<String, String> problems = new HashMap<>();
    private Filter filter = Filter.NONE;
    private LongFunction<Days> days;
    private @Nullable HistorySums sums;
    private @Nullable FleetQuery<?> query;
    private boolean needsShowing;
    private long dueNanos = System.nanoTime();
    private long begunNanos;

    /** @param days maps the current time in milliseconds to the days to load */
    public HistoryLoader(Fleet fleet, InstantSource clock, LongFunction<Days> days, Consumer<PoolHistory> shown) {
        this.fleet = fleet;
        this.clock = clock;

        this.days = days;
        this.shown = shown;
    }

    public void setFilter(Filter next) {
        if (next.text().equals(filter.text())) return;
        filter = next;
        restart();
        dueNanos += TYPING_NANOS;
    }

    public void setDays(LongFunction<Days> next) {
        days = next;
        restart();
    }

    public void restart() {
        FleetQuery<?> old = query;
        query = null;
        if (old != null) old.cancel();
        sums = null;
        dueNanos = System.nanoTime();
    }

    public void refresh() {
        if (query != null || System.nanoTime() - dueNanos < 0) return;
        dueNanos = System.nanoTime() + ROUND_NANOS;
        HistorySums now = sums == null || System.nanoTime() - begunNanos > FRESH_NANOS ? begin() : sums;
        List<NodeState> nodes = fleet.nodes().stream()
                .filter(node -> !asked.contains(node.name()) && now.concerns(node))
                .toList();
        for (NodeState node : nodes)
            needsShowing |= !node.connected() && problems.put(node.name(), "not connected") == null;
        List<String> names = nodes.stream()
                .filter(node -> node.connected() && node.roster().node() != null)
                .map(NodeState::name)
                .toList();
        if (names.isEmpty() && !needsShowing) return;
        asked.addAll(names);
        FleetQuery<?> round = new FleetQuery<>(names, name -> now.ask(fleet, name));
        query = round;
        Widgets.onUi(
                round.result(),
                result -> {
                    if (!round.equals(query)) return;
                    query = null;
                    needsShowing = false;
                    names.forEach(problems::remove);
                    problems.putAll(result.problems());
                    shown.accept(now.result(problems));
                },
                failure -> query = null);
    }

    private HistorySums begin() {
        long nowMillis = clock.millis();
        asked.clear();
        problems.clear();
        needsShowing = true;
        begunNanos = System.nanoTime();
        sums = new HistorySums(days.apply(nowMillis), filter, nowMillis);
        return sums;
    }
}
