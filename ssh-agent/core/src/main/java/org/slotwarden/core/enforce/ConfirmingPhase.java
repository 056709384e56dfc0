package org.slotwarden.core.enforce;

import org.jspecify.annotations.Nullable;
import org.slotwarden.protocol.model.FindingKind;

/** A run chosen for ending is frozen and measured again, and goes on to {@link EndingPhase} only if the cause still applies. */
final class ConfirmingPhase {
    private static final long CONFIRM_MILLIS = 100;
    /** The kernel's counters are exact only after their background flush, every two seconds. */
    private static final long CLOSE_CALL_CONFIRM_MILLIS = 2500;

    private static final long COUNT_MILLIS = 15_000;

    private ConfirmingPhase() {}

    /** @param operatorFreeze the freeze to go back to if the run is not ended */
    static RunState enter(Step step, RunState run, Decision.Cause cause, Phase.@Nullable Frozen operatorFreeze) {
        step.emit(new Effect.Freeze(run.run(), 0, null));
        return run.withPhase(new Phase.Confirming(cause, step.millis(), operatorFreeze));
    }

    /** The run was chosen on one reading, taken while it ran. The reading taken while it is frozen is final. */
    static RunState tick(Step step, RunState before, Phase.Confirming confirming, boolean fresh) {
        RunState run = before;
        Decision.Cause cause = confirming.cause();
        if (!EndingCheck.policyAllows(step, run, cause))
            return EndingCheck.abandon(step, run, EndingCheck.policyChange(step), false);
        long waited = step.millis() - confirming.sinceMillis();
        if (cause.holds()
                && run.measured().inDoubt()
                && (run.pages().pending() || run.pages().askedMillis() < confirming.sinceMillis() + CONFIRM_MILLIS)) {
            // Wait for a count of the frozen job's pages, unless the job is over even without the pages in doubt.
            RunState uncounted = step.judged(run.withPages(run.pages().withoutCount()));
            if (uncounted.measured().over()) run = uncounted;
            else if (waited >= Math.min(COUNT_MILLIS, step.holdTimeoutMillis()))
                return EndingCheck.abandon(step, uncounted, "its pages could not be counted in time", true);
            else return waited >= CONFIRM_MILLIS && !run.pages().pending() ? Enforcement.count(step, run) : run;
        }
        LimitCheck check = run.check(step.context, step.now);
        boolean closeCall = cause.holds() && check != null && closeCall(step, check) && !step.room.critical();
        if (fresh && waited >= (closeCall ? CLOSE_CALL_CONFIRM_MILLIS : CONFIRM_MILLIS)) {
            if (!EndingCheck.causeApplies(step, run, cause)) {
                String summary = "Froze " + run.run().name() + " to measure it again, and found no cause to end it.";
                return EndingCheck.release(step, run, step.audit(run, FindingKind.ACTION_THAW, summary, null), false);
            }
            run = EndingPhase.enterByPolicy(step, run, cause, confirming.sinceMillis(), confirming.operatorFreeze());
            if (run.phase() instanceof Phase.Ending ending) return EndingPhase.await(step, run, ending, true);
        }
        return run.phase() instanceof Phase.Confirming && waited > step.holdTimeoutMillis()
                ? EndingCheck.abandon(
                        step, run, fresh ? "the startd did not say which job it is" : "it could not be measured", true)
                : run;
    }

    /**
     * Whether the job may have shrunk back under its limit since the counters were flushed. Never true for a job past HTCondor's
     * own limit, which would have killed the job at that flush.
     */
    private static boolean closeCall(Step step, LimitCheck check) {
        return check.route() != Route.SITE_LIMIT
                && check.overBytes() <= Ceiling.slackBytes(step.context.facts().cpus());
    }

    static void left(Step step, RunState run) {
        step.record(
                run,
                FindingKind.ACTION_THAW,
                "Froze " + run.run().name() + " to measure it again, and it left the node meanwhile.",
                null);
    }
}
