package org.slotwarden.app.view.chart;

import org.jspecify.annotations.Nullable;
import org.slotwarden.app.incident.FeedEntry;

/**
 * Whose history a chart shows.
 *
 * @param runId null for the whole node
 * @param untilMillis null to follow the present
 * @param incident if set, the chart shows the minutes around this incident
 * @param heldJobs whether the chart shows the schedd's held jobs in place of memory
 */
public record Topic(
        String node,
        @Nullable String runId,
        @Nullable Long untilMillis,
        FeedEntry.@Nullable Id incident,
        boolean heldJobs) {}
