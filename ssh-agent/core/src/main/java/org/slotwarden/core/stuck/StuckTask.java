package org.slotwarden.core.stuck;

import org.jspecify.annotations.Nullable;
import org.slotwarden.core.run.Run;
import org.slotwarden.core.sample.BlockedThread;
import org.slotwarden.core.sample.WaitSite;

/**
 * A thread that makes no progress.
 *
 * @param run null if the thread belongs to no running job
 * @param forMillis null when only one instant was seen
 * @param holder the task that the kernel names as the likely holder of the awaited lock, as "name (id)"
 */
public record StuckTask(
        @Nullable Run run,
        BlockedThread thread,
        WaitSite site,
        @Nullable Long forMillis,
        @Nullable String holder) {
    String name() {
        return thread.pid() + " (" + thread.name() + ")"
                + (run == null
                        ? ""
                        : run.job() == null
                                ? " in " + run.slot()
                                : " of job " + run.job().id());
    }
}
