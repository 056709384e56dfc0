package org.slotwarden.core.run;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;
import org.slotwarden.core.finding.Evidence;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.text.Sizes;

/**
 * How a job's own memory is rising.
 *
 * @param steadyMillis how long the memory has risen at about this rate, to a new peak; zero if the rise is not steady
 */
public record Growth(long bytesPerHour, long steadyMillis) {
    private static final long HOUR_MILLIS = 3_600_000;

    /** Null if the run has no limit, or is past its limit. */
    public @Nullable Long millisToLimit(Run run, @Nullable Long limitBytes) {
        Long used = run.judgedBytes();
        Long limit = limitBytes != null ? limitBytes : run.provisionedBytes();
        return used == null || limit == null || used >= limit
                ? null
                : (long) ((double) (limit - used) / bytesPerHour * HOUR_MILLIS);
    }

    /**
     * A long start-up looks like a leak until it ends, so the warning comes late: a quarter of an hour before the limit, or earlier
     * for a job that has grown steadily for hours.
     */
    public @Nullable Finding finding(Run run, @Nullable Long limitBytes) {
        Long left = millisToLimit(run, limitBytes);
        if (steadyMillis == 0 || left == null || left > Math.max(HOUR_MILLIS / 4, steadyMillis / 4)) return null;
        String figures = " has grown steadily, by " + Sizes.mib(bytesPerHour) + " an hour, for the last "
                + Sizes.duration(steadyMillis) + ". It uses " + Sizes.mib(requireNonNull(run.judgedBytes()))
                + ", and at that rate reaches its limit in about " + Sizes.duration(left) + ".";
        return run.finding(
                        FindingKind.JOB_GROWING,
                        run.subject() + figures,
                        "If the job is nearly done, raise its limit. Otherwise its owner should look for a leak.",
                        new Evidence()
                                .with("bytesPerHour", bytesPerHour)
                                .with("millisToLimit", left)
                                .build())
                .withOwnerNote("Your " + run.name().replace("the ", "") + figures
                        + " If it is not meant to keep growing, please look for a memory leak.");
    }
}
