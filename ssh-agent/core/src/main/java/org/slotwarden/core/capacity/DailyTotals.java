package org.slotwarden.core.capacity;

import static java.util.Objects.requireNonNullElse;
import static org.slotwarden.protocol.text.Sizes.MIB;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slotwarden.protocol.model.CapacityDay;
import org.slotwarden.protocol.model.CapacityDay.JobTotals;
import org.slotwarden.protocol.model.OvercommitTotals;
import org.slotwarden.protocol.model.RunRecord;
import org.slotwarden.protocol.text.Sizes;

/** Adds up one day of a node. */
public final class DailyTotals {
    /** With 400 days kept, this bounds a node's totals to a few MiB. */
    static final int MAX_CLASSES = 24;

    private static final JobTotals NO_JOBS = new JobTotals(null, null, null, 0, 0, 0, 0, 0, 0);

    private DailyTotals() {}

    public static CapacityDay empty(long day) {
        return new CapacityDay(day, 0, 0, 0, 0, 0, List.of(), null);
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
                day.overcommit());
    }

    public static CapacityDay plus(CapacityDay day, OvercommitTotals more) {
        return more.equals(OvercommitTotals.NONE)
                ? day
                : day.withOvercommit(more.plus(requireNonNullElse(day.overcommit(), OvercommitTotals.NONE)));
    }

    /** Runs whose request is unknown are left out. One whose peak is unknown is not known to have wasted anything. */
    public static CapacityDay plus(CapacityDay day, List<RunRecord> ended) {
        Map<List<@Nullable String>, JobTotals> byClass = new LinkedHashMap<>();
        Stream.concat(
                        day.jobs().stream(),
                        ended.stream().map(DailyTotals::totals).filter(Objects::nonNull))
                .forEach(row -> byClass.merge(
                        Arrays.asList(row.owner(), row.accountingGroup(), row.name()), row, JobTotals::plus));
        List<JobTotals> rows = new ArrayList<>(byClass.values());
        // The row of the rest goes last, so that it takes in whatever does not fit.
        rows.sort(Comparator.comparingLong(row -> row.owner() == null ? 1 : -row.requestedMiBSeconds()));
        if (rows.size() > MAX_CLASSES) {
            List<JobTotals> smallest = rows.subList(MAX_CLASSES - 1, rows.size());
            JobTotals rest = smallest.stream().reduce(NO_JOBS, JobTotals::plus);
            smallest.clear();
            rows.add(rest);
        }
        return day.withJobs(List.copyOf(rows));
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
                Sizes.wholeMiB(Math.min(request, peak)) * seconds);
    }
}
