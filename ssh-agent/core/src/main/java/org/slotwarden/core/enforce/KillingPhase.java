package org.slotwarden.core.enforce;

import org.slotwarden.core.policy.HoldCode;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.model.Severity;

/**
 * The kernel is made to OOM-kill a run that is over its limit, so that HTCondor holds the job with code 34.
 */
final class KillingPhase {
    private static final long KILL_MILLIS = 60_000;

    private KillingPhase() {}

    static RunState enter(Step step, RunState run, Phase.Ending ending, boolean late) {
        boolean byKernel = ending.saved().request().code() == HoldCode.OUT_OF_MEMORY;
        String why = !byKernel
                ? late
                        ? "the startd did not hold it in " + step.policy().holdTimeoutSeconds() + " s"
                        : "the node could not wait for the startd"
                : "that gives it HTCondor's own hold, code 34";
        String summary = "Having the kernel kill " + run.run().name() + ", which is over its limit: " + why + ".";
        // The hold's event is already a warning, so warn again only if the startd did not hold the job in time.
        step.emit(step.audit(
                run, FindingKind.ACTION_FALLBACK, byKernel ? Severity.ADVICE : Severity.WARNING, summary, null));
        step.emit(new Effect.Kill(run.run(), step.context.policy().revision()));
        return CeilingRules.clamped(run)
                .withPhase(new Phase.Killing(ending, Math.max(step.millis(), ending.deadlineMillis()) + KILL_MILLIS));
    }

    static RunState tick(Step step, RunState run, Phase.Killing killing, boolean fresh) {
        boolean late = step.millis() > killing.deadlineMillis();
        if (late
                || EndingCheck.whyCalledOff(step, run, killing.ending()) != null
                || (fresh && !run.measured().over()))
            step.emit(new Effect.Cancel(run.run().id()));
        return late ? EndingCheck.abandon(step, run, "the kernel did not kill it in time", true) : run;
    }

    static RunState killAnswered(Step step, RunState before, Input.Outcome outcome) {
        RunState run = CeilingRules.unclamped(before);
        if (outcome.result() == Input.Result.DONE) step.expectMemoryFreed();
        if (outcome.result() == Input.Result.FAILED) step.recordFailure(run, "have the kernel kill", outcome, null);
        if (!(run.phase() instanceof Phase.Killing killing)) return run;
        return switch (outcome.result()) {
            // On v1 the killed processes die only once they are thawed.
            case DONE ->
                ThawingPhase.enter(step, run, new Phase.Running(step.millis() + EndingCheck.LEAVE_MILLIS, false), null);
            case FAILED ->
                killing.ending().saved().request().code() == HoldCode.OUT_OF_MEMORY
                                && killing.ending().saved().request().named()
                        ? run.withPhase(killing.ending().with(HoldCode.RETRY))
                        : EndingCheck.abandon(step, run, "the kernel did not kill it", true);
            case GONE, SKIPPED -> run.withPhase(killing.ending());
        };
    }
}
