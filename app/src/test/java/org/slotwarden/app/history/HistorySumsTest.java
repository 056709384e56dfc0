package org.slotwarden.app.history;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.function.LongFunction;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.slotwarden.app.capacity.Days;
import org.slotwarden.app.filter.Filter;
import org.slotwarden.app.fleet.NodeState;
import org.slotwarden.core.capacity.DailyTotals;
import org.slotwarden.protocol.model.CapacityDay;
import org.slotwarden.protocol.model.DayEvents;
import org.slotwarden.protocol.wire.Roster;

class HistorySumsTest {
    private static final long TODAY = 110;
    private static final long CHANGED = 104;

    /** Alice's jobs are killed ten times a day until the change, and held twice a day after it. Bob has a hang each day. */
    private static CapacityDay day(long day) {
        Long killed = day <= CHANGED ? (Long) 10L : null;
        Long held = day > CHANGED ? (Long) 2L : null;
        return DailyTotals.empty(day)
                .withJobs(List.of(
                        new CapacityDay.JobTotals(
                                "alice@x", null, "fit", 20, 0, 0, 0, 2048 * 3600, 1024 * 3600, held, killed),
                        new CapacityDay.JobTotals("bob@x", null, "sum", 5, 0, 0, 0, 0, 0, null, null)))
                .withEvents(new DayEvents(
                        1800,
                        List.of(new DayEvents.Hangs("bob@x", null, 1)),
                        day == CHANGED
                                ? List.of(new DayEvents.PolicyChange(day * CapacityDay.MILLIS, "mode to hard"))
                                : List.of()));
    }

    private static PoolHistory under(String filter, LongFunction<CapacityDay> stored) {
        HistorySums sums = new HistorySums(new Days(103, 106), Filter.parse(filter), TODAY * CapacityDay.MILLIS);
        for (String name : List.of("wn1", "wn2"))
            sums.add(
                    new NodeState(name, "rack", NodeState.Origin.LIVE, true, false, false, null, 0, Roster.EMPTY, null),
                    LongStream.rangeClosed(90, TODAY).mapToObj(stored).toList());
        return sums.result(Map.of());
    }

    private static List<String> totals(PoolHistory history) {
        return Stream.of(Metric.values())
                .map(metric -> metric.text(metric.in(history.over(history.days()))))
                .toList();
    }

    @Test
    void onlyTheChosenDaysAndWhatMatchesTheFilterCount() {
        assertThat(totals(under("", HistorySumsTest::day)))
                .containsExactly("16 GiB-hours", "8 GiB-hours", "200", "8", "40", "8", "4 node-hours");
        assertThat(totals(under("owner:bob node:wn1", HistorySumsTest::day)))
                .containsExactly("0 GiB-hours", "0 GiB-hours", "20", "0", "0", "4", "2 node-hours");
    }

    @Test
    void aChangeOnTwoNodesIsOneMarkThatComparesWholeDays() {
        assertThat(under("", HistorySumsTest::day).marks()).singleElement().satisfies(mark -> {
            assertThat(mark.title()).isEqualTo("1970-04-15: mode to hard, on 2 nodes");
            assertThat(mark.change(Metric.KILLS)).isEqualTo("20 → 0");
            assertThat(mark.change(Metric.HOLDS)).isEqualTo("0 → 4");
            assertThat(mark.after().nodeDays()).isEqualTo(10);
        });
    }

    @Test
    void whatAStoredDayDidNotCountIsUnknownAndNotZero() {
        assertThat(totals(under("", day -> day(day).withEvents(null))).subList(2, 7))
                .containsExactly("200", "not known", "not known", "not known", "not known");
    }
}
