package org.slotwarden.core.enforce;

import org.jspecify.annotations.Nullable;
import org.slotwarden.core.policy.Mode;
import org.slotwarden.protocol.model.FindingKind;

/**
 * Checks whether the cause for ending a run still applies, and puts the run back as it was if not.
 */
final class EndingCheck {
    static final long LEAVE_MILLIS = 300_000;

    private EndingCheck() {}

    /** A requeue for overcommit is allowed in any mode, even observe. */
    static boolean policyAllows(Step step, RunState run, Decision.Cause cause) {
        return cause == Decision.Cause.OVERCOMMIT
                ? step.policy().allowRequeues() && !step.context.stopping()
                : run.enforced();
    }

    static boolean causeApplies(Step step, RunState run, Decision.Cause cause) {
        LimitCheck check = run.worstCheck(step.context, step.now);
        return check != null
                && policyAllows(step, run, cause)
                && switch (cause) {
                    case OVER_LIMIT -> check.pastGrace() && check.terms().mode() == Mode.HARD;
                    case FURTHEST_OVER -> check.over() && step.room.isShort();
                    case NODE_SHORT ->
                        step.room.isShort()
                                && step.policy().requeueWhenShort()
                                && step.policy().allowRequeues()
                                && !VictimRules.anySuspect(step);
                    case OVERCOMMIT ->
                        step.room.isShort()
                                && step.claims().overcommitted()
                                && (run.ending() != null || step.claims().exposedBytes() > 0);
                    case DRY_RUN -> false;
                }
                // Do not confirm from the per-process estimate, which is stale.
                && !(run.phase() instanceof Phase.Confirming && run.overByProcessesAlone());
    }

    /** Why the ending must be called off; null if it should go ahead. */
    static @Nullable String whyCalledOff(Step step, RunState run, Phase.Ending ending) {
        SavedRun.Ending saved = ending.saved();
        if (step.context.stopping() || (saved.cause() != null && !policyAllows(step, run, saved.cause())))
            return policyChange(step);
        if (saved.cause() == null
                || (saved.terms() != null && saved.terms().equals(run.terms()))
                || causeApplies(step, run, saved.cause())) return null;
        return saved.terms() == null ? "after a restart, the node was not seen to need that" : policyChange(step);
    }

    static String policyChange(Step step) {
        return step.context.stopping() ? "the agent is stopping" : "the policy changed";
    }

    /** @param leave whether to exempt the run from being chosen again for {@link #LEAVE_MILLIS} */
    static RunState abandon(Step step, RunState run, String why, boolean leave) {
        Phase.Ending ending = run.ending();
        if (ending != null) step.callOff(ending.saved().request());
        boolean thaws = operatorFreeze(step, run) == null
                && (ending == null || !ending.saved().byProcesses());
        String summary = "Gave up ending " + run.run().name() + (thaws ? ", and thawed it: " : ": ") + why + "."
                + (ending != null && ending.saved().request().forStartd()
                        ? " If the startd has begun to end it, it will finish."
                        : "");
        return release(step, run, step.audit(run, FindingKind.ACTION_ABANDONED, summary, null), leave);
    }

    /** Returns the run to the phase that it had before it was chosen. */
    static RunState release(Step step, RunState run, Effect.Audit audit, boolean leave) {
        Phase.Running running = new Phase.Running(leave ? step.millis() + LEAVE_MILLIS : 0, false);
        Phase.Frozen frozen = operatorFreeze(step, run);
        if (frozen == null) return ThawingPhase.enter(step, run, running, audit);
        step.emit(audit);
        return run.withPhase(new Phase.Frozen(frozen.untilMillis(), running));
    }

    private static Phase.@Nullable Frozen operatorFreeze(Step step, RunState run) {
        Phase.Ending ending = run.ending();
        Phase.Frozen frozen =
                ending != null ? ending.operatorFreeze() : ((Phase.Confirming) run.phase()).operatorFreeze();
        return frozen != null && step.millis() < frozen.untilMillis() && !step.context.stopping() ? frozen : null;
    }
}
