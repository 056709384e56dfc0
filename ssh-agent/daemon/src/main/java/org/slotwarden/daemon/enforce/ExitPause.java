package org.slotwarden.daemon.enforce;

import java.io.IOException;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.sample.SlotCgroup;
import org.slotwarden.daemon.act.Actuator;
import org.slotwarden.daemon.journal.Journal;
import org.slotwarden.daemon.runtime.Log;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.text.Amounts;
import org.slotwarden.protocol.text.Causes;

/**
 * Keeps an overcommitted node's jobs from growing between one agent and the next, when nothing could make room for them. The
 * service pauses the jobs as the agent exits, and the next agent thaws them once it can enforce. A call that fails is repeated with
 * the next sample.
 */
final class ExitPause {
    private final Actuator actuator;
    private final Journal journal;
    private boolean thawed;
    private @Nullable Set<SlotCgroup> listed;
    private @Nullable String warned;

    ExitPause(Actuator actuator, Journal journal) {
        this.actuator = actuator;
        this.journal = journal;
    }

    /** Thaws whatever an earlier agent or the service froze, except these cgroups. Does nothing once that has succeeded. */
    void thawLeftovers(Supplier<Set<SlotCgroup>> kept) {
        if (thawed) return;
        try {
            int jobs = actuator.thawAllBut(kept.get());
            thawed = true;
            if (jobs > 0)
                journal.action(
                        FindingKind.ACTION_THAW.of(
                                "Thawed " + Amounts.count(jobs, "job") + " after a pause: the agent has restarted.",
                                null),
                        null);
        } catch (IOException e) {
            warnOnce("cannot thaw what an earlier agent froze: " + Causes.of(e));
        }
    }

    /** Sets which jobs to pause if this agent exits. */
    void list(Set<SlotCgroup> cgroups) {
        if (cgroups.equals(listed)) return;
        try {
            actuator.pauseAtExit(cgroups);
            listed = cgroups;
        } catch (IOException e) {
            warnOnce("cannot list the jobs to pause if the agent exits: " + Causes.of(e));
        }
    }

    private void warnOnce(String warning) {
        if (!warning.equals(warned)) Log.warn(warning);
        warned = warning;
    }
}
