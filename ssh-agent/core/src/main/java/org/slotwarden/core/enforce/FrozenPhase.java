package org.slotwarden.core.enforce;

import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.text.Sizes;

/**
 * An operator has frozen a run for a set time.
 */
final class FrozenPhase {

    private FrozenPhase() {}

    static RunState freezeAnswered(Step step, RunState run, Input.Requested request, Input.Outcome outcome) {
        if (outcome.result() == Input.Result.GONE)
            return OperatorRules.refuse(step, run, OperatorRules.ended(run.run().id()));
        if (outcome.result() == Input.Result.FAILED) {
            step.recordFailure(run, "freeze", outcome, request.actor());
            return run.phase() instanceof Phase.Frozen ? run : ThawingPhase.enter(step, run, run.phase(), null);
        }
        if (outcome.result() == Input.Result.SKIPPED && !(run.phase() instanceof Phase.Frozen))
            return OperatorRules.refuse(step, run, run.run().name() + " is already frozen, and not by Slotwarden");
        long millis = OperatorRules.seconds(request) * 1000L;
        step.emit(OperatorRules.audit(
                step,
                run,
                FindingKind.ACTION_FREEZE,
                "Froze " + run.run().name() + " for " + Sizes.duration(millis),
                request.actor()));
        Phase.Running after = run.phase() instanceof Phase.Frozen frozen ? frozen.after() : (Phase.Running) run.phase();
        return run.withPhase(new Phase.Frozen(step.millis() + millis, after));
    }

    static RunState tick(Step step, RunState run, Phase.Frozen frozen) {
        if (!step.context.stopping() && step.millis() < frozen.untilMillis()) return run;
        String why = step.context.stopping() ? "the agent is stopping." : "its time was up.";
        return ThawingPhase.enter(
                step,
                run,
                frozen.after(),
                step.audit(run, FindingKind.ACTION_THAW, "Thawed " + run.run().name() + ": " + why, null));
    }
}
