package org.slotwarden.app.history;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.capacity.JobClass;
import org.slotwarden.app.filter.Filter;
import org.slotwarden.app.fleet.NodeState;
import org.slotwarden.protocol.model.CapacityDay;
import org.slotwarden.protocol.model.DayEvents;

/**
 * Totals over a set of nodes and days. Jobs count on the day that they ended.
 *
 * @param usedMiBSeconds as if each job had held its peak throughout
 * @param kills jobs that the kernel or a service killed for memory
 * @param nodeDays how many node-days these sums cover
 * @param countedNodeDays the node-days that have holds, kills, hangs and closed time, which agents before 0.2.0 did not count
 */
public record Counts(
        long jobs,
        double requestedMiBSeconds,
        double usedMiBSeconds,
        long holds,
        long kills,
        long hangs,
        long closedSeconds,
        int nodeDays,
        int countedNodeDays) {
    public static final Counts NONE = new Counts(0, 0, 0, 0, 0, 0, 0, 0, 0);

    /** The part of a node's day that matches a filter; null if the filter leaves the node out. */
    static @Nullable Counts of(NodeState node, CapacityDay day, Filter filter) {
        DayEvents events = requireNonNullElse(day.events(), DayEvents.NONE);
        List<CapacityDay.JobTotals> jobs = day.jobs().stream()
                .filter(row -> filter.matches(JobClass.of(row.owner(), row.accountingGroup(), row.name())
                        .on(node)))
                .toList();
        long hangs = events.hangs().stream()
                .filter(row -> filter.matches(
                        JobClass.of(row.owner(), row.accountingGroup(), null).on(node)))
                .mapToLong(DayEvents.Hangs::jobs)
                .sum();
        if (jobs.isEmpty() && hangs == 0 && !filter.matches(JobClass.REST.on(node))) return null;
        return new Counts(
                jobs.stream().mapToLong(CapacityDay.JobTotals::jobs).sum(),
                jobs.stream()
                        .mapToDouble(CapacityDay.JobTotals::requestedMiBSeconds)
                        .sum(),
                jobs.stream().mapToDouble(CapacityDay.JobTotals::peakMiBSeconds).sum(),
                jobs.stream()
                        .mapToLong(row -> requireNonNullElse(row.heldJobs(), 0L))
                        .sum(),
                jobs.stream()
                        .mapToLong(row -> requireNonNullElse(row.killedJobs(), 0L))
                        .sum(),
                hangs,
                events.closedSeconds(),
                1,
                day.events() == null ? 0 : 1);
    }

    /** A day on which a node was watched, and had nothing that matches. */
    static Counts empty(CapacityDay day) {
        return new Counts(0, 0, 0, 0, 0, 0, 0, 1, day.events() == null ? 0 : 1);
    }

    public Counts plus(Counts other) {
        return new Counts(
                jobs + other.jobs,
                requestedMiBSeconds + other.requestedMiBSeconds,
                usedMiBSeconds + other.usedMiBSeconds,
                holds + other.holds,
                kills + other.kills,
                hangs + other.hangs,
                closedSeconds + other.closedSeconds,
                nodeDays + other.nodeDays,
                countedNodeDays + other.countedNodeDays);
    }
}
