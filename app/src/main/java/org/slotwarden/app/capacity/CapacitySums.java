package org.slotwarden.app.capacity;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.filter.Filter;
import org.slotwarden.app.filter.Subjects;
import org.slotwarden.app.fleet.Fleet;
import org.slotwarden.app.fleet.NodeState;
import org.slotwarden.app.past.FleetQuery;
import org.slotwarden.app.threads.Background;
import org.slotwarden.core.sizing.Advice;
import org.slotwarden.core.sizing.JobNames;
import org.slotwarden.core.sizing.PeakSums;
import org.slotwarden.core.sizing.Sizing;
import org.slotwarden.protocol.model.CapacityDay;
import org.slotwarden.protocol.model.ClassPeaks;
import org.slotwarden.protocol.wire.Request;

/** Asks nodes for their totals and peaks, and merges each answer as it arrives. Thread-safe. */
public final class CapacitySums {
    private static final int MAX_CLASSES = 20_000;
    /** Independent of the chosen period, so that the page and the report give the same advice. */
    private static final int ADVICE_DAYS = 30;

    /** A node's mean numbers of cores. */
    private record Cores(double claimed, double starved) {}

    private final Days days;
    private final Filter filter;
    private final Map<Long, Use> byDay = new HashMap<>();
    private final Map<JobClass, Use> byClass = new HashMap<>();
    private final PeakSums peaks = new PeakSums();
    private final Set<JobClass> matching = new HashSet<>();
    private final List<Cores> cores = new ArrayList<>();
    private Use now = Use.NONE;
    private Use before = Use.NONE;
    /** Requested by all jobs on the included nodes, even jobs that the filter excludes. */
    private double allRequestedMiBSeconds;

    private int nodes;

    public CapacitySums(Days days, Filter filter) {
        this.days = days;
        this.filter = filter;
    }

    /** Asks every node that can match the filter, except captures. */
    public FleetQuery<Boolean> ask(Fleet fleet) {
        return new FleetQuery<>(
                fleet.nodes().stream()
                        .filter(node ->
                                node.present() && (!filter.ofNodesAlone() || filter.matches(new Subjects.OfNode(node))))
                        .map(NodeState::name)
                        .toList(),
                name -> ask(fleet, name));
    }

    /** The future fails with the reason if the node cannot answer. */
    public CompletableFuture<Boolean> ask(Fleet fleet, String name) {
        NodeState node = fleet.node(name).orElse(null);
        if (node == null || node.agent().missing())
            return CompletableFuture.failedFuture(
                    new IOException(node == null ? "it has been removed" : Fleet.NO_HISTORY));
        return fleet.ask(
                        name,
                        id -> new Request.GetCapacity(
                                id, days.before().first() * CapacityDay.MILLIS, days.last() * CapacityDay.MILLIS, null),
                        CapacityDay[].class)
                .thenCompose(totals -> fleet.ask(
                                name,
                                id -> new Request.GetPeaks(id, (days.last() - ADVICE_DAYS + 1) * CapacityDay.MILLIS),
                                ClassPeaks[].class)
                        .thenApplyAsync(
                                histograms -> {
                                    add(node, List.of(totals), List.of(histograms));
                                    return true;
                                },
                                Background.DEFAULT));
    }

    synchronized void add(NodeState node, List<CapacityDay> totals, List<ClassPeaks> histograms) {

        // Advice is based on all of a class's jobs, so that the filter does not change the advice.
        for (ClassPeaks one : histograms) {
            peaks.add(one.withAccountingGroup(null));
            JobClass jobClass = JobClass.of(one.owner(), one.accountingGroup(), one.name());
            if (!filter.isEmpty() && matching.size() < MAX_CLASSES && filter.matches(jobClass.on(node)))
                matching.add(jobClass.step());
        }
        List<CapacityDay> recent =
                totals.stream().filter(day -> days.has(day.day())).toList();
        List<CapacityDay> earlier =
                totals.stream().filter(day -> days.before().has(day.day())).toList();
        List<CapacityDay> both =
                Stream.concat(earlier.stream(), recent.stream()).toList();
        boolean included = filter.matches(JobClass.REST.on(node));
        for (CapacityDay day : both) included |= addJobs(node, day);
        if (!included) return;
        nodes++;
        both.forEach(day -> byDay.merge(day.day(), Use.ofCores(List.of(day)), Use::plus));
        now = now.plus(Use.ofCores(recent));
        before = before.plus(Use.ofCores(earlier));
        allRequestedMiBSeconds += recent.stream()
                .flatMap(day -> day.jobs().stream())
                .mapToDouble(CapacityDay.JobTotals::requestedMiBSeconds)
                .sum();
        double watched =
                recent.stream().mapToDouble(CapacityDay::watchedSeconds).sum();
        if (watched > 0)
            cores.add(new Cores(
                    recent.stream().mapToDouble(CapacityDay::claimedCoreSeconds).sum() / watched,
                    recent.stream().mapToDouble(CapacityDay::starvedCoreSeconds).sum() / watched));
    }

    /** Returns whether any job matched the filter. */
    private boolean addJobs(NodeState node, CapacityDay day) {
        boolean any = false;
        for (CapacityDay.JobTotals row : day.jobs()) {
            JobClass jobClass = JobClass.of(row.owner(), row.accountingGroup(), row.name());
            if (!filter.matches(jobClass.on(node))) continue;
            any = true;
            Use use = Use.ofJobs(row);
            byDay.merge(day.day(), use, Use::plus);
            if (days.has(day.day())) {
                now = now.plus(use);
                byClass.merge(
                        byClass.size() < MAX_CLASSES || byClass.containsKey(jobClass) ? jobClass : JobClass.REST,
                        use,
                        Use::plus);
            } else before = before.plus(use);
        }
        return any;
    }

    /** Computes the advice, so do not call on the UI thread. */
    public synchronized Capacity result(Map<String, String> problems) {
        List<Advice> advice = Sizing.advise(peaks.result()).stream()
                .filter(one -> filter.isEmpty() || matching.contains(classOf(one)))
                .toList();
        return new Capacity(
                days, now, before, Map.copyOf(byDay), mergedClasses(), moreJobs(advice), advice, nodes, problems);
    }

    /** Merges classes by name pattern, since a node merges only the job names that it saw on one day. */
    private Map<JobClass, Use> mergedClasses() {
        return byClass.keySet().stream()
                .collect(groupingBy(one -> new JobClass(one.owner(), one.group(), JobNames.pattern(one.name()))))
                .entrySet()
                .stream()
                .collect(toMap(
                        same -> same.getValue().size() == 1 ? same.getValue().get(0) : same.getKey(),
                        same -> same.getValue().stream().map(byClass::get).reduce(Use.NONE, Use::plus)));
    }

    private static JobClass classOf(Advice advice) {
        return new JobClass(advice.peaks().owner(), null, advice.peaks().name()).step();
    }

    /** Assumes that freed memory is filled with average jobs, up to each node's cores that were idle for lack of memory. */
    private @Nullable Double moreJobs(List<Advice> advice) {
        if (advice.isEmpty() || cores.isEmpty() || now.coreSeconds() <= 0 || allRequestedMiBSeconds <= 0) return null;
        Map<JobClass, Double> savedShares = advice.stream()
                .collect(toMap(
                        CapacitySums::classOf,
                        one -> (double) one.savedMiBSeconds() / Math.max(1, one.requestedMiBSeconds()),
                        Math::min));
        double freed = byClass.entrySet().stream()
                        .mapToDouble(one -> one.getValue().requestedMiBSeconds()
                                * savedShares.getOrDefault(one.getKey().step(), 0.0))
                        .sum()
                / allRequestedMiBSeconds;
        double moreCores = cores.stream()
                .mapToDouble(node -> Math.min(node.starved(), node.claimed() * freed / (1 - freed)))
                .sum();
        return Math.max(0, moreCores * now.seconds() / now.coreSeconds());
    }
}
