package org.slotwarden.core.enforce;

import static org.slotwarden.protocol.text.Sizes.MIB;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.slotwarden.core.policy.Mode;
import org.slotwarden.core.policy.Policy;

/** The one function that decides which runs end: for enforcement, for observe's dry run, and for previews. */
public final class Decider {
    /** Ending a smaller job than this would not relieve the node. */
    private static final long WORTH_REQUEUEING_BYTES = 32 * MIB;

    /**
     * @param shortOfMemory whether less than the policy's nodeReserve is available
     * @param ending whether a run is being ended now, so that memory is about to be freed
     * @param overrunsLeft how many more jobs the hourly cap lets be held for an overrun
     * @param reliefLeft how many more jobs the hourly cap lets be ended to relieve a memory shortage
     * @param startdEnds whether the startd would end a job on request
     */
    public record NodeState(
            boolean shortOfMemory, boolean ending, int overrunsLeft, int reliefLeft, boolean startdEnds) {
        boolean canEnd(LimitCheck run) {
            return startdEnds || run.route() != Route.STARTD;
        }
    }

    /** @param capped whether an hourly cap kept a run from being ended */
    public record Outcome(List<Decision> decisions, boolean capped) {}

    private Decider() {}

    /** @param runs the runs that can be judged, and are not being ended already */
    public static Outcome decide(List<LimitCheck> runs, NodeState node, Policy policy) {
        List<LimitCheck> over = runs.stream()
                .filter(LimitCheck::over)
                .sorted(Comparator.comparingLong(LimitCheck::overBytes).reversed())
                .toList();
        List<Decision> decisions = new ArrayList<>();
        int left = node.overrunsLeft();
        boolean capped = false;
        for (LimitCheck run : over) {
            if (!run.pastGrace() || run.terms().mode() == Mode.SOFT) continue;
            if (!enforced(run)) decisions.add(new Decision(run.runId(), Decision.Cause.DRY_RUN));
            else if (node.canEnd(run)) {
                if (run.route() == Route.SITE_LIMIT || left-- > 0)
                    decisions.add(new Decision(run.runId(), Decision.Cause.OVER_LIMIT));
                else capped = true;
            }
        }
        if (node.shortOfMemory()
                && !node.ending()
                && decisions.stream().noneMatch(one -> one.cause().holds())) {
            LimitCheck victim = relief(runs, over, node, policy).orElse(null);
            if (victim != null && victim.route() != Route.SITE_LIMIT && node.reliefLeft() <= 0) capped = true;
            else if (victim != null)
                decisions.add(new Decision(
                        victim.runId(), victim.over() ? Decision.Cause.FURTHEST_OVER : Decision.Cause.NODE_SHORT));
        }
        return new Outcome(decisions, capped);
    }

    /** Picks at most one victim. A job within its limit is never chosen while any job is over, even one in observe mode. */
    private static Optional<LimitCheck> relief(
            List<LimitCheck> runs, List<LimitCheck> over, NodeState node, Policy policy) {
        if (!over.isEmpty())
            return over.stream()
                    .filter(run -> enforced(run) && node.canEnd(run))
                    .findFirst();
        if (!node.startdEnds() || !policy.requeueWhenShort() || !policy.allowRequeues()) return Optional.empty();
        return runs.stream()
                .filter(run -> enforced(run) && run.bearsRequeue() && run.judgedBytes() >= WORTH_REQUEUEING_BYTES)
                .min(Comparator.comparingLong(LimitCheck::workSeconds));
    }

    private static boolean enforced(LimitCheck run) {
        return run.terms().mode() != Mode.OBSERVE;
    }
}
