package org.slotwarden.app.report;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.capacity.CapacitySums;
import org.slotwarden.app.capacity.Days;
import org.slotwarden.app.filter.Filter;
import org.slotwarden.app.fleet.Fleet;
import org.slotwarden.app.fleet.NaturalOrder;
import org.slotwarden.app.fleet.NodeState;
import org.slotwarden.app.history.HistorySums;
import org.slotwarden.app.past.FleetQuery;
import org.slotwarden.app.rollout.Rollout;
import org.slotwarden.app.threads.Background;
import org.slotwarden.protocol.model.Cause;
import org.slotwarden.protocol.model.Closure;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.Incident;
import org.slotwarden.protocol.model.Severity;
import org.slotwarden.protocol.model.StartdRestart;
import org.slotwarden.protocol.text.Causes;
import org.slotwarden.protocol.wire.Request;

/** Asks the nodes for what a {@link Report} needs, and merges each answer as it arrives. Nothing here waits for a node. */
public final class ReportSums {
    private static final int MAX_CAUSES = 10_000;

    /** A node's clock may be ahead, and asking a large fleet takes time. */
    private static final long SKEW_MILLIS = 600_000;

    private static final class Tally {
        final Set<String> nodes = new HashSet<>();
        Severity severity = Severity.ADVICE;
        long count;
        long open;
        long latestMillis = Long.MIN_VALUE;
        String latest = "";
    }

    private final long fromMillis;
    private final long toMillis;
    private final CapacitySums capacity;
    private final HistorySums history;
    private final Map<Cause, Tally> causes = new HashMap<>();
    private final Map<String, Closure> closed = byName();
    private final Map<String, StartdRestart> restarts = byName();
    private final Map<String, String> noCapacity = byName();
    private final List<Report.Unknown> unknowns = new ArrayList<>();

    public ReportSums(long fromMillis, long toMillis, long nowMillis) {
        history = new HistorySums(Days.of(fromMillis, toMillis), Filter.NONE, nowMillis);
        this.fromMillis = fromMillis;
        this.toMillis = toMillis;
        capacity = new CapacitySums(Days.of(fromMillis, toMillis), Filter.NONE);
    }

    private static <T> Map<String, T> byName() {
        return new TreeMap<>(Comparator.<String, String>comparing(name -> name, NaturalOrder::compare)
                .thenComparing(name -> name));
    }

    public FleetQuery<Boolean> ask(Fleet fleet) {
        return new FleetQuery<>(fleet.presentNames(), name -> ask(fleet, name));
    }

    /** A node counts as having answered once it returns its incidents, even if the later requests fail. */
    private CompletableFuture<Boolean> ask(Fleet fleet, String name) {
        NodeState node = fleet.node(name).orElseThrow();
        if (!node.connected() || node.agent().missing())
            return CompletableFuture.failedFuture(new IOException(
                    node.agent().missing() ? Fleet.NO_HISTORY : requireNonNullElse(node.problem(), "not connected")));
        boolean submitsOnly = node.roster().health().schedd() != null
                && node.roster().health().reserve() == null;
        return fleet.ask(name, Request.GetIncidents::new, Incident[].class)
                .thenAcceptAsync(
                        incidents -> add(
                                name, List.of(incidents), node.roster().health().closed()),
                        Background.DEFAULT)
                .thenCompose(added -> fleet.ask(name, Request.GetRestart::new, StartdRestart.class)
                        .handle((restart, failure) -> {
                            synchronized (this) {
                                if (failure == null && restart.needed()) restarts.put(name, restart);
                                if (failure != null && !submitsOnly)
                                    unknowns.add(new Report.Unknown(name, "pending restart", Causes.of(failure)));
                            }
                            return true;
                        }))
                .thenCompose(added -> capacity.ask(fleet, name)
                        .thenCompose(summed -> history.ask(fleet, name))
                        .exceptionally(failure -> {
                            synchronized (this) {
                                noCapacity.put(name, Causes.of(failure));
                                unknowns.add(new Report.Unknown(name, "capacity", Causes.of(failure)));
                            }
                            return true;
                        }));
    }

    synchronized void add(String node, List<Incident> incidents, @Nullable Closure closure) {
        if (closure != null) closed.put(node, closure);
        for (Incident incident : incidents) {
            if (incident.openedMillis() > toMillis + SKEW_MILLIS
                    || (incident.resolvedMillis() != null && incident.resolvedMillis() < fromMillis)) continue;
            Finding finding = incident.finding();
            Cause cause = Cause.of(node, finding);
            Tally tally = causes.computeIfAbsent(
                    causes.size() < MAX_CAUSES || causes.containsKey(cause) ? cause : new Cause("other", ""),
                    unused -> new Tally());
            tally.nodes.add(node);
            tally.count++;
            if (incident.resolvedMillis() == null) tally.open++;
            if (finding.severity().compareTo(tally.severity) > 0) tally.severity = finding.severity();
            if (incident.openedMillis() > tally.latestMillis) {
                tally.latestMillis = incident.openedMillis();
                tally.latest = finding.summary();
            }
        }
    }

    /** Computes the advice, so do not call on the UI thread. */
    public synchronized Report result(FleetQuery.Result<?> asked, List<Rollout> rollouts) {
        Map<String, String> silent = byName();
        silent.putAll(asked.problems());
        Map<String, String> missing = new LinkedHashMap<>(silent);
        missing.putAll(noCapacity);
        return new Report(
                fromMillis,
                toMillis,
                asked.answers().size() + silent.size(),
                causes.entrySet().stream()
                        .map(one -> incidents(one.getKey(), one.getValue()))
                        .sorted(Comparator.comparing(Report.Incidents::severity)
                                .thenComparingLong(Report.Incidents::count)
                                .reversed()
                                .thenComparing(Report.Incidents::kind)
                                .thenComparing(Report.Incidents::source))
                        .toList(),
                new LinkedHashMap<>(closed),
                new LinkedHashMap<>(restarts),
                rollouts.stream().filter(rollout -> !rollout.settled()).toList(),
                silent,
                unknowns.stream()
                        .sorted(Comparator.comparing(Report.Unknown::node, NaturalOrder::compare))
                        .toList(),
                capacity.result(missing),
                history.result(missing));
    }

    private static Report.Incidents incidents(Cause cause, Tally tally) {
        return new Report.Incidents(
                cause.kind(),
                cause.source(),
                tally.severity,
                tally.count,
                tally.open,
                tally.nodes.stream().sorted(NaturalOrder::compare).toList(),
                tally.latestMillis,
                tally.latest);
    }
}
