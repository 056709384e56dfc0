package org.slotwarden.app.view.common;

import org.jspecify.annotations.Nullable;
import org.slotwarden.protocol.model.Cleanup;
import org.slotwarden.protocol.model.Fix;
import org.slotwarden.protocol.text.Sizes;

/** Formats parts of a node's health report: cleanup progress and job counts. */
public final class HealthText {
    private HealthText() {}

    public static String of(Cleanup cleanup) {
        boolean remove = cleanup.action().equals(Fix.REMOVE_HELD);
        String jobs = " the held jobs of " + cleanup.group().owner() + ": " + Sizes.count(cleanup.doneJobs()) + " of "
                + Sizes.count(cleanup.group().jobs()) + ".";
        return switch (cleanup.state()) {
            case Cleanup.RUNNING -> (remove ? "Removing" : "Releasing") + jobs;
            case Cleanup.DONE -> "Finished " + (remove ? "removing" : "releasing") + jobs;
            default ->
                "Stopped " + (remove ? "removing" : "releasing") + jobs
                        + (cleanup.problem() == null ? "" : " The cause: " + cleanup.problem() + ".");
        };
    }

    /** A total, with its change over 15 minutes if it has changed. */
    public static String jobs(@Nullable Long total, @Nullable Long growth) {
        return Sizes.count(total)
                + (growth == null || growth == 0 ? "" : " (" + (growth > 0 ? "+" : "") + Sizes.count(growth) + ")");
    }
}
