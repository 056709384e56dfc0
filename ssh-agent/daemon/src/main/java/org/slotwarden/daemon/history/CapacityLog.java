package org.slotwarden.daemon.history;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.capacity.DailyTotals;
import org.slotwarden.core.capacity.NodeCapacity;
import org.slotwarden.daemon.files.FileStore;
import org.slotwarden.daemon.files.JsonFile;
import org.slotwarden.daemon.files.SegmentedLog;
import org.slotwarden.protocol.model.CapacityDay;
import org.slotwarden.protocol.model.DayEvents;
import org.slotwarden.protocol.model.OvercommitTotals;
import org.slotwarden.protocol.model.RunRecord;
import org.slotwarden.protocol.wire.Request;

/** A node's daily totals. Finished days are appended to a log, and today's is rewritten. Use from the history lane. */
final class CapacityLog {
    /** This keeps 400 days on a node that has 200 owners a day. */
    private static final int MAX_MIB = 24;

    private final SegmentedLog<CapacityDay> days;
    private final JsonFile<CapacityDay> todayFile;
    private @Nullable CapacityDay today;

    CapacityLog(FileStore store) {
        days = new SegmentedLog<>(store, "capacity", MAX_MIB, CapacityDay.class, CapacityDay::startMillis);
        todayFile = new JsonFile<>(store, "capacity-today.json", CapacityDay.class);
        today = todayFile.load();
    }

    /** @param node null while it is not known what the startd offers */
    void add(
            long nowMillis,
            @Nullable NodeCapacity node,
            long seconds,
            List<RunRecord> ended,
            OvercommitTotals overcommit,
            DayEvents events)
            throws IOException {
        long day = nowMillis / CapacityDay.MILLIS;
        CapacityDay totals = today;
        if (totals != null && totals.day() != day) {
            days.add(totals.startMillis(), DailyTotals.trimmed(totals));
            days.flush();
            totals = null;
        }
        if (node == null && ended.isEmpty() && events.equals(DayEvents.NONE) && (today == null || totals != null))
            return;
        totals =
                DailyTotals.plus(DailyTotals.plus(totals == null ? DailyTotals.empty(day) : totals, ended), overcommit);
        totals = DailyTotals.plus(totals, events);
        today = node == null ? totals : DailyTotals.plus(totals, node, seconds);

        todayFile.save(today);
    }

    /** Oldest first. A crash, or a clock that was set back, can leave a day in the log twice; the one watched longer counts. */
    List<CapacityDay> read(Request.GetCapacity request) throws IOException {
        long first = request.fromMillis() / CapacityDay.MILLIS;
        long last = requireNonNullElse(request.toMillis(), Long.MAX_VALUE) / CapacityDay.MILLIS;
        SortedMap<Long, CapacityDay> found = new TreeMap<>();
        Predicate<CapacityDay> take = day -> {
            if (day.day() >= first && day.day() <= last)
                found.merge(
                        day.day(),
                        Boolean.TRUE.equals(request.summed()) ? DailyTotals.summed(day) : day,
                        BinaryOperator.maxBy(Comparator.comparingLong(CapacityDay::watchedSeconds)));
            return true;
        };
        days.read(first * CapacityDay.MILLIS, Long.MAX_VALUE, take);
        boolean unused = today != null && take.test(DailyTotals.trimmed(today));
        return List.copyOf(found.values());
    }
}
