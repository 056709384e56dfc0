package org.slotwarden.app.capacity;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.sizing.Advice;
import org.slotwarden.protocol.text.Amounts;
import org.slotwarden.protocol.text.Sizes;

/**
 * A fleet's memory use over a period, under a filter.
 *
 * @param byDay covers the period and the one before; a day for which no node has data is missing
 * @param moreJobs how many more jobs would run at once under the advice, if jobs were waiting; null if unknown
 * @param advice the largest saving first
 * @param nodes how many nodes answered and match the filter
 * @param problems by node, why the node gave no answer
 */
public record Capacity(
        Days days,
        Use now,
        Use before,
        Map<Long, Use> byDay,
        Map<JobClass, Use> byClass,
        @Nullable Double moreJobs,
        List<Advice> advice,
        int nodes,
        Map<String, String> problems) {
    /** A sentence that says which days and nodes the figures cover. */
    public String basis() {
        return "Jobs that ended from " + Days.date(days.first()) + " to " + Days.date(days.last()) + " (UTC), on "
                + Sizes.count((long) nodes) + " of "
                + Amounts.count(nodes + problems.size(), "node") + "."
                + (problems.isEmpty() ? "" : " " + Amounts.count(problems.size(), "node") + " could not tell.");
    }
}
