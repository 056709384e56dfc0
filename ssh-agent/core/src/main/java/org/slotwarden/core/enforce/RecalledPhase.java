package org.slotwarden.core.enforce;

import static java.util.Objects.requireNonNull;

import org.slotwarden.protocol.model.FindingKind;

/** A run is known from an earlier agent's record, and has not been seen in a sample yet. */
final class RecalledPhase {

    private RecalledPhase() {}

    /** Goes on with what an earlier agent had begun. */
    static RunState seen(Step step, RunState run, Phase.Recalled recalled) {
        SavedRun record = requireNonNull(run.saved());
        SavedRun.Ending saved = record.ending();
        if (saved == null) {
            if (record.parked() != null && run.run().status().frozen()) return ParkedPhase.recalled(step, run);
            if (record.frozen() != null || record.parked() != null)
                step.record(
                        run,
                        FindingKind.ACTION_THAW,
                        "Thawed " + run.run().name() + ": the agent was restarted.",
                        null);
            return run;
        }
        auditIfLost(step, run, saved, recalled);
        long left = saved.timeoutMillis()
                - Math.max(0, step.now.epochMillis() - saved.sinceEpochMillis())
                + EndingPhase.RESTART_MILLIS;
        // The figures that a requeue rested on are old by now.
        SavedRun.Ending checked = saved.cause() == null || saved.cause().holds()
                ? saved
                : new SavedRun.Ending(
                        saved.request(),
                        saved.cause(),
                        null,
                        false,
                        null,
                        saved.sinceEpochMillis(),
                        saved.timeoutMillis());
        Phase.Ending ending = new Phase.Ending(checked, step.millis() + left, null, null);
        // A job that has run since may be within its limit again, so it is judged anew.
        if (left <= 0
                || (saved.cause() != null
                        && !saved.byProcesses()
                        && !run.run().status().frozen()))
            return EndingCheck.abandon(
                    step, run.withPhase(ending), "it was interrupted by a restart of the agent", false);
        return EndingPhase.freezeFor(step, run, ending, 0);
    }

    /** Journal writes are asynchronous, so a crash can lose the event for an ending that the startd was already asked for. */
    static void auditIfLost(Step step, RunState run, SavedRun.Ending ending, Phase.Recalled recalled) {
        if (!recalled.holdAudited()) EndingPhase.audit(step, run, ending);
    }

    static void left(Step step, RunState run, Phase.Recalled recalled) {
        SavedRun.Ending unseen = requireNonNull(run.saved()).ending();
        if (unseen == null) return;
        auditIfLost(step, run, unseen, recalled);
        EndingPhase.recordLeft(step, run);
    }
}
