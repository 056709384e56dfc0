package org.slotwarden.core.capacity;

import static java.util.Objects.requireNonNullElse;
import static org.slotwarden.protocol.text.Sizes.MIB;

import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.sizing.JobNames;
import org.slotwarden.protocol.model.CapacityDay;
import org.slotwarden.protocol.model.CapacityDay.JobTotals;
import org.slotwarden.protocol.model.DayEvents;
import org.slotwarden.protocol.model.OvercommitTotals;
import org.slotwarden.protocol.model.RunRecord;
import org.slotwarden.protocol.text.Sizes;

/** Adds up a node's capacity figures for one day. */
public final class DailyTotals {
    /** A finished day keeps this many named classes. Smaller classes are summed into one row per owner. */
    private static final int MAX_CLASSES = 24;
    /** Higher while the day is in progress, since a class that is small so far may yet become one of the largest. */
    private static final int MAX_CLASSES_TODAY = 500;

    private static final int MAX_HANG_OWNERS = 50;
    private static final int MAX_POLICY_CHANGES = 12;

    private DailyTotals() {}

    public static CapacityDay empty(long day) {
        return new CapacityDay(day, 0, 0, 0, 0, 0, List.of(), null, null);
    }

    public static CapacityDay plus(CapacityDay day, NodeCapacity node, long seconds) {
        return new CapacityDay(
                day.day(),
                day.watchedSeconds() + seconds,
                day.offeredCoreSeconds() + node.offeredCores() * seconds,
                day.claimedCoreSeconds() + node.claimedCores() * seconds,
                day.starvedCoreSeconds() + node.starvedCores() * seconds,
                day.offeredMiBSeconds() + node.offeredBytes() / MIB * seconds,
                day.jobs(),
                day.overcommit(),
                day.events());
    }

    public static CapacityDay plus(CapacityDay day, DayEvents more) {
        return day.withEvents(plus(requireNonNullElse(day.events(), DayEvents.NONE), more));
    }

    /** Hangs of owners beyond {@code MAX_HANG_OWNERS} share one row with no owner. Only the latest policy changes are kept. */
    public static DayEvents plus(DayEvents earlier, DayEvents later) {
        Map<DayEvents.Hangs, Long> jobsByOwner = new LinkedHashMap<>();
        for (DayEvents.Hangs hangs :
                Stream.concat(earlier.hangs().stream(), later.hangs().stream()).toList()) {
            DayEvents.Hangs owner = new DayEvents.Hangs(hangs.owner(), hangs.accountingGroup(), 0);
            boolean fits = jobsByOwner.size() < MAX_HANG_OWNERS || jobsByOwner.containsKey(owner);
            jobsByOwner.merge(fits ? owner : new DayEvents.Hangs(null, null, 0), hangs.jobs(), Long::sum);
        }
        int changes = earlier.policyChanges().size() + later.policyChanges().size();
        return new DayEvents(
                earlier.closedSeconds() + later.closedSeconds(),
                jobsByOwner.entrySet().stream()
                        .map(one -> new DayEvents.Hangs(
                                one.getKey().owner(), one.getKey().accountingGroup(), one.getValue()))
                        .toList(),
                Stream.concat(earlier.policyChanges().stream(), later.policyChanges().stream())
                        .skip(Math.max(0, changes - MAX_POLICY_CHANGES))
                        .toList());
    }

    /** The day with all of its jobs summed into one row. */
    public static CapacityDay summed(CapacityDay day) {
        return day.withJobs(day.jobs().stream()
                .reduce(JobTotals::plus)
                .map(all -> all.withOwner(null).withAccountingGroup(null).withName(null))
                .stream()
                .toList());
    }

    public static CapacityDay plus(CapacityDay day, OvercommitTotals more) {
        return more.equals(OvercommitTotals.NONE)
                ? day
                : day.withOvercommit(more.plus(requireNonNullElse(day.overcommit(), OvercommitTotals.NONE)));
    }

    /** Skips runs whose request is unknown. A run whose peak is unknown counts as having used its whole request. */
    public static CapacityDay plus(CapacityDay day, List<RunRecord> ended) {
        if (ended.isEmpty()) return day;
        return day.withJobs(limitClasses(
                Stream.concat(
                        day.jobs().stream(),
                        ended.stream().map(DailyTotals::totals).filter(Objects::nonNull)),
                MAX_CLASSES_TODAY));
    }

    /** The day as it is stored and sent, with at most {@code MAX_CLASSES} named classes. */
    public static CapacityDay trimmed(CapacityDay day) {
        return day.withJobs(limitClasses(day.jobs().stream(), MAX_CLASSES));
    }

    private static List<JobTotals> limitClasses(Stream<JobTotals> all, int mostNamed) {
        List<JobTotals> rows = merged(all);
        long[] named = {0};
        return merged(
                rows.stream().map(row -> row.name() == null || named[0]++ < mostNamed ? row : row.withName(null)));
    }

    /** One row per class, sorted by requested MiB-seconds, largest first. */
    private static List<JobTotals> merged(Stream<JobTotals> rows) {
        Map<List<@Nullable String>, JobTotals> byClass = new LinkedHashMap<>();
        rows.forEach(row -> {
            String pattern = JobNames.pattern(row.name());
            byClass.merge(
                    Arrays.asList(row.owner(), row.accountingGroup(), pattern),
                    row,
                    (one, other) -> one.plus(other).withName(JobNames.merged(one.name(), other.name(), pattern)));
        });
        return byClass.values().stream()
                .sorted(Comparator.comparingLong(JobTotals::requestedMiBSeconds).reversed())
                .toList();
    }

    private static @Nullable JobTotals totals(RunRecord run) {
        Long request = run.provisionedBytes();
        if (request == null) return null;
        long peak = requireNonNullElse(run.peakBytes(), request);
        long seconds = Math.max(0, run.lastSeenMillis() - run.startMillis()) / 1000;
        return new JobTotals(
                run.owner(),
                run.accountingGroup(),
                run.name(),
                1,
                seconds,
                run.cpus() * seconds,
                requireNonNullElse(run.cpuMillis(), 0L) / 1000,
                request / MIB * seconds,
                Sizes.wholeMiB(Math.min(request, peak)) * seconds,
                "held".equals(run.end()) ? (Long) 1L : null,
                "oom-killed".equals(run.end()) ? (Long) 1L : null);
    }
}
