package org.slotwarden.app.capacity;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.sizing.Advice;
import org.slotwarden.protocol.text.Amounts;
import org.slotwarden.protocol.text.Sizes;

/**
 * What a fleet made of its memory over some days, under a filter.
 *
 * @param byDay these days and the ones before; a day that no node knows is missing
 * @param moreJobs how many more would run at once under the advice, if jobs were waiting; null if that cannot be told
 * @param advice the largest saving first
 * @param nodes how many told
 * @param problems why each of the others could not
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
    /** What the figures rest on. */
    public String basis() {
        return "Jobs that ended from " + Days.date(days.first()) + " to " + Days.date(days.last()) + " (UTC), on "
                + Sizes.count((long) nodes) + " of "
                + Amounts.count(nodes + problems.size(), "node") + "."
                + (problems.isEmpty() ? "" : " " + Amounts.count(problems.size(), "node") + " could not tell.");
    }
}
