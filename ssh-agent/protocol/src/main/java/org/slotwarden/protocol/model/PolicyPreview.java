package org.slotwarden.protocol.model;

import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a policy change would do to a node.
 *
 * @param revision the revision that the change was applied to
 * @param overLimit the running jobs that the new policy would enforce on and that are over their new limit
 * @param warnings what the operator should know first
 * @param replay null unless a replay was requested
 * @param restart null unless part of the policy would wait for the startd's next restart
 * @param site null on a node that runs no jobs, or whose rules could not be read
 * @param closing null unless the policy lets the node close itself
 */
@RecordBuilder
public record PolicyPreview(
        long revision,
        List<OverLimit> overLimit,
        List<Finding> warnings,
        @Nullable Replay replay,
        @Nullable StartdRestart restart,
        @Nullable SiteOutcomes site,
        @Nullable ClosingReplay closing)
        implements PolicyPreviewBuilder.With {
    public static final String HOLD = "hold";
    public static final String AFTER_GRACE = "hold-after-grace";
    public static final String WHEN_SHORT = "hold-when-short";
    public static final String PAGE_OUT = "page-out";

    /** The hourly cap is reached, or the startd takes no holds. */
    public static final String NOT_NOW = "hold-when-possible";

    public PolicyPreview with(List<Finding> moreWarnings) {
        return withWarnings(
                Stream.concat(warnings.stream(), moreWarnings.stream()).toList());
    }

    /** @param outcome {@link #HOLD} (at once), {@link #AFTER_GRACE}, {@link #WHEN_SHORT}, {@link #PAGE_OUT} or {@link #NOT_NOW} */
    public record OverLimit(
            String runId,
            String slot,
            String jobId,
            @Nullable String owner,
            long usedBytes,
            long limitBytes,
            String outcome) {
        public boolean atOnce() {
            return outcome.equals(HOLD);
        }

        public String fate() {
            return switch (outcome) {
                case HOLD -> "held at once";
                case AFTER_GRACE -> "held after its grace time";
                case WHEN_SHORT -> "held if the node runs short";
                case PAGE_OUT -> "paged out to swap, and not held";
                default -> "left to its ceiling until the node can hold jobs again";
            };
        }
    }
}
