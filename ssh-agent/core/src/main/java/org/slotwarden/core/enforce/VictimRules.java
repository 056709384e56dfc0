package org.slotwarden.core.enforce;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.policy.Terms;
import org.slotwarden.core.run.Estimate;
import org.slotwarden.protocol.model.FindingKind;

/** Passes the candidate runs to the {@link Decider}, and starts to end the chosen runs. */
final class VictimRules {
    /** Only a figure from the last survey starts the hold of a job that is measured by its processes. */
    private static final long FRESH_MILLIS = 15_000;

    private VictimRules() {}

    /** @param roomRead whether the node's room was read in this tick */
    static void choose(Step step, boolean roomRead) {
        boolean anyOver = false;
        for (RunState run : step.runs) anyOver |= run.measured().over() || run.overByProcessesAlone();
        if (!anyOver && !step.room.isShort()) {
            step.setCapped(false);
            return;
        }
        Decider.NodeState node = step.nodeState(step.policy(), false);
        boolean mayEnd =
                node.startdEnds() && (node.overrunsLeft() > 0 || (node.shortOfMemory() && node.reliefLeft() > 0));
        List<LimitCheck> candidates = new ArrayList<>();
        boolean urgent = false;
        // On an overcommitted node, parking comes before any requeue.
        boolean spareInnocent = anySuspect(step) || step.claims().overcommitted();
        for (RunState run : step.runs) {
            LimitCheck check = candidate(step, run, mayEnd);
            if (check == null || (spareInnocent && !check.over())) continue;
            candidates.add(check);
            urgent |= check.over() && step.room.critical();
        }
        // Choose a victim for relief only on a fresh reading of the room. A short node is read again within moments.
        boolean wait = !roomRead || reliefUnderWay(step, urgent);
        Decider.Outcome outcome = Decider.decide(candidates, step.nodeState(step.policy(), wait), step.policy());
        if (roomRead || !step.room.isShort()) step.setCapped(outcome.capped());
        for (Decision decision : outcome.decisions())
            step.update(decision.runId(), run -> begin(step, run, decision.cause()));
    }

    /** Whether any run is over its limit, or may be and cannot be measured. Such a run may be why the node is short. */
    static boolean anySuspect(Step step) {
        for (RunState run : step.runs) {
            if (!run.present()) continue;
            Measurement measured = run.measured();
            Estimate estimate = run.run().estimate();
            Terms terms = run.terms();
            if (measured.over()
                    || run.overByProcessesAlone()
                    || (run.contained() && (terms == null || measured.ownBytes() == null))
                    || (terms != null && measured.inDoubt() && measured.likelyBytes() > terms.limitBytes())
                    || (estimate != null && estimate.lookedInto() && run.checkByProcesses() == null)) return true;
        }
        return false;
    }

    /** @param mayEnd false when no run will be ended anyway, so that an older estimate will do */
    private static @Nullable LimitCheck candidate(Step step, RunState run, boolean mayEnd) {
        if (!mayBeChosen(run, step.millis())) return null;
        if (run.measured().over() && run.enforced() && SwapRules.pages(run, step.room.room())) return null;
        if (!run.overByProcessesAlone()) return run.check(step.context, step.now);
        // A hold based on the per-process estimate is slow and does not freeze the job itself, so an operator's freeze
        // would last past its expiry.
        if (run.phase() instanceof Phase.Frozen || run.parked()) return null;
        // The job cannot be frozen and measured again, so require two estimates over the limit.
        LimitCheck check = requireNonNull(run.checkByProcesses());
        boolean fresh = step.millis() - requireNonNull(run.run().estimate()).readMillis() < FRESH_MILLIS;
        return check.overForMillis() > 0 && (fresh || !mayEnd) ? check : null;
    }

    static boolean mayBeChosen(RunState run, long nowMillis) {
        Phase phase = run.phase() instanceof Phase.Frozen frozen
                ? frozen.after()
                : run.phase() instanceof Phase.Parked parked && !run.paging() ? parked.after() : run.phase();
        return phase instanceof Phase.Running running && nowMillis >= running.leaveUntilMillis();
    }

    /**
     * Whether memory is about to come free, so that no further victim should be chosen yet.
     *
     * @param urgently whether only endings that the kernel can speed up count
     */
    private static boolean reliefUnderWay(Step step, boolean urgently) {
        if (step.freeing()) return true;
        for (RunState run : step.runs) {
            Phase.Ending ending = run.ending();
            boolean killable = ending != null
                    ? ending.saved().overByItsCgroup()
                    : run.phase() instanceof Phase.Confirming confirming
                            && confirming.cause().holds()
                            && run.run().job() != null;
            if (urgently ? killable : run.beingEnded()) return true;
        }
        return false;
    }

    static RunState begin(Step step, RunState run, Decision.Cause cause) {
        Phase.Frozen frozen = run.phase() instanceof Phase.Frozen byOperator ? byOperator : null;
        if (cause == Decision.Cause.DRY_RUN) {
            if (!(run.phase() instanceof Phase.Running running)
                    || running.dryRunRecorded()
                    || run.run().job() == null) return run;
            LimitCheck check = requireNonNull(run.worstCheck(step.context, step.now));
            step.record(run, FindingKind.ACTION_WOULD_HOLD, HoldReasons.wouldHold(run.run(), check), null);
            return run.withPhase(new Phase.Running(running.leaveUntilMillis(), true));
        }
        if (run.overByProcessesAlone()) return EndingPhase.enterByPolicy(step, run, cause, step.millis(), frozen);

        return ConfirmingPhase.enter(step, run, cause, frozen);
    }
}
