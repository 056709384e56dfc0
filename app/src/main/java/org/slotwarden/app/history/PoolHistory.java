package org.slotwarden.app.history;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.LongFunction;
import org.slotwarden.app.capacity.Bars;
import org.slotwarden.app.capacity.Days;
import org.slotwarden.protocol.text.Amounts;
import org.slotwarden.protocol.text.Sizes;

/**
 * A pool's daily totals over a period, under a filter.
 *
 * @param byDay a day for which no node has data is missing
 * @param marks oldest first
 * @param nodes how many nodes answered and match the filter
 * @param problems by node, why the node gave no answer
 */
public record PoolHistory(
        Days days, Map<Long, Counts> byDay, List<PolicyMark> marks, int nodes, Map<String, String> problems) {
    public Counts on(long day) {
        return byDay.getOrDefault(day, Counts.NONE);
    }

    public Counts over(Days some) {
        return some.each().mapToObj(this::on).reduce(Counts.NONE, Counts::plus);
    }

    public Bars chart(Metric metric) {
        return chart("", metric.title().toLowerCase(Locale.ROOT), metric, day -> {
            Double value = metric.in(on(day));
            return new Bars.Item(Days.date(day), 0, requireNonNullElse(value, 0.0), metric.text(value));
        });
    }

    /** A chart of used memory as a part of requested memory. */
    public Bars memoryChart() {
        return chart("requested, and not used", "used", Metric.REQUESTED, day -> {
            Double requested = Metric.REQUESTED.in(on(day));
            double used = requireNonNullElse(Metric.USED.in(on(day)), 0.0);
            return requested == null
                    ? new Bars.Item(Days.date(day), 0, 0, Metric.USED.text(null))
                    : new Bars.Item(
                            Days.date(day),
                            requested - used,
                            used,
                            Sizes.count(Math.round(used)) + " of " + Metric.REQUESTED.text(requested));
        });
    }

    private Bars chart(String plain, String strong, Metric scale, LongFunction<Bars.Item> item) {
        List<Bars.Item> items = days.each().mapToObj(item).toList();
        double top = new Bars(false, plain, strong, "", items).scale();
        return new Bars(false, plain, strong, scale.text(top < 0.05 ? 0 : top), items);
    }

    /** Which column of a chart a mark stands on. */
    public int column(PolicyMark mark) {
        return (int) (mark.day() - days.first());
    }

    public Set<Integer> markedColumns() {
        return marks.stream().map(this::column).collect(toSet());
    }

    public String basis() {
        return "From " + Days.date(days.first()) + " to " + Days.date(days.last()) + " (UTC), on "
                + Amounts.count(nodes, "node") + "."
                + (problems.isEmpty() ? "" : " " + Amounts.count(problems.size(), "node") + " could not tell.")
                + " A job counts on the day that it ended.";
    }
}
