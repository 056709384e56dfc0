package org.slotwarden.app.history;

import org.jspecify.annotations.Nullable;
import org.slotwarden.app.capacity.Days;
import org.slotwarden.protocol.model.CapacityDay;
import org.slotwarden.protocol.text.Amounts;

/**
 * One policy change, on all the nodes that got it, with what those nodes did on the whole days around it.
 *
 * @param what such as "mode from observe to hard"
 */
public record PolicyMark(String what, long firstMillis, long lastMillis, int nodes, Counts before, Counts after) {
    /** How many days are compared on each side of a change. */
    public static final int COMPARED_DAYS = 14;

    public long day() {
        return firstMillis / CapacityDay.MILLIS;
    }

    PolicyMark plus(PolicyMark other) {
        return new PolicyMark(
                what,
                Math.min(firstMillis, other.firstMillis),
                Math.max(lastMillis, other.lastMillis),
                nodes + other.nodes,
                before.plus(other.before),
                after.plus(other.after));
    }

    /** Whether there is at least one whole day of data both before and after the change. */
    public boolean comparable() {
        return before.nodeDays() > 0 && after.nodeDays() > 0;
    }

    /** The daily mean, summed over all the changed nodes. Null if unknown. */
    public @Nullable Double perDay(Metric metric, Counts side) {
        Double sum = metric.in(side);
        return sum == null ? null : sum / metric.knownNodeDays(side) * nodes;
    }

    /** Such as "18 → 1.2". */
    public String change(Metric metric) {
        return metric.text(perDay(metric, before)).replaceFirst(" \\S+-hours$", "") + " → "
                + metric.text(perDay(metric, after));
    }

    public String title() {
        return Days.date(day()) + ": " + what + ", on " + Amounts.count(nodes, "node");
    }
}
