package org.slotwarden.app.rollout;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.fleet.NodeNames;
import org.slotwarden.protocol.text.Sizes;

/**
 * A change on its way through the fleet. All that is needed to go on after a crash is here.
 *
 * @param cause why the rollout is halted, or why the rollback is stuck
 * @param soakUntilMillis when the current soak, the time for which changed nodes are watched, ends
 * @param steps in the order of their turns
 */
@RecordBuilder
public record Rollout(
        String id,
        long startedMillis,
        String title,
        Plan plan,
        Phase phase,
        @Nullable String cause,
        long soakUntilMillis,
        List<Step> steps)
        implements RolloutBuilder.With {
    public enum Phase {
        RUNNING,
        HALTED,
        ROLLING_BACK,
        DONE,
        ROLLED_BACK,
        /** The operator has abandoned the remaining steps. */
        ENDED
    }

    public boolean finished() {
        return phase == Phase.DONE || phase == Phase.ROLLED_BACK || phase == Phase.ENDED;
    }

    /** Whether this rollout makes a fix instead of a policy change. */
    public boolean ofFix() {
        return steps.stream().anyMatch(step -> step.fix() != null);
    }

    /** Whether the rollout is finished and no node is draining. A drain cannot be cancelled, so it can outlast a rollback. */
    public boolean settled() {
        return finished() && steps.stream().noneMatch(Step::draining);
    }

    public List<Step> steps(Step.State... states) {
        return steps.stream().filter(step -> step.is(states)).toList();
    }

    /** The unfinished steps. */
    public List<Step> open() {
        if (finished()) return List.of();
        if (phase == Phase.ROLLING_BACK) return steps(Step.State.SENT, Step.State.SOAKING, Step.State.REVERTING);
        return steps.stream()
                .filter(step -> step.is(Step.State.PENDING, Step.State.SENT, Step.State.SOAKING)
                        || step.draining()
                        || step.mayRestart())
                .toList();
    }

    /** Whether the first node has yet to show that the change is harmless. */
    private boolean onFirstNode() {
        return plan.canary()
                && steps(Step.State.CHANGED).isEmpty()
                && !steps(Step.State.PENDING, Step.State.SENT, Step.State.SOAKING)
                        .isEmpty();
    }

    /** The first node, while it has the change and has yet to restart for it. */
    Optional<Step> firstAwaitingRestart() {
        return !onFirstNode()
                ? Optional.empty()
                : steps(Step.State.SOAKING).stream()
                        .filter(step -> step.restart() == Step.Restart.WAITING || step.draining())
                        .findFirst();
    }

    /** The first node restarts before its soak, and no other node restarts until that soak is over. */
    boolean mayRestartNow(Step step) {
        return onFirstNode()
                ? step.is(Step.State.SOAKING) && step.restart() == Step.Restart.WAITING
                : step.mayRestart();
    }

    public boolean canRollBack() {
        return phase != Phase.ROLLING_BACK
                && !steps(
                                Step.State.SENT,
                                Step.State.SOAKING,
                                Step.State.CHANGED,
                                Step.State.FAILED,
                                Step.State.REVERTING)
                        .isEmpty();
    }

    Rollout in(Phase next, @Nullable String why) {
        return with().phase(next).cause(why).build();
    }

    Rollout halted(String why) {
        return phase == Phase.RUNNING ? in(Phase.HALTED, why) : this;
    }

    /** A rollback is never halted, since resuming from a halt would roll forward. */
    Rollout failed(String why) {
        return phase == Phase.ROLLING_BACK ? in(phase, why) : halted(why);
    }

    Rollout map(UnaryOperator<Step> change) {
        return withSteps(steps.stream().map(change).toList());
    }

    /** Such as "new 190 · old 9 · other 1". */
    public String tally() {
        Map<String, Long> counts = steps.stream().collect(groupingBy(Step::policy, TreeMap::new, counting()));
        return counts.entrySet().stream()
                .map(count -> count.getKey() + " " + count.getValue())
                .collect(joining(" · "));
    }

    /** Like {@link #tally}, in words, such as "190 changed, 9 unchanged". */
    public String tallyInWords() {
        Map<String, Long> counts = steps.stream().collect(groupingBy(Step::policy, TreeMap::new, counting()));
        return counts.entrySet().stream()
                .map(count -> count.getValue() + " "
                        + switch (count.getKey()) {
                            case "new" -> "changed";
                            case "old" -> "unchanged";
                            case "other" -> "on another policy";
                            case "untouched" -> "left out";
                            default -> "not confirmed";
                        })
                .collect(joining(", "));
    }

    /** Names the nodes on which a finished rollout or rollback did not succeed; null if there are none. */
    public @Nullable String shortfall() {
        List<String> missed = steps.stream()
                .filter(step -> switch (phase) {
                    case DONE -> step.is(Step.State.FAILED, Step.State.CONFLICT);
                    case ROLLED_BACK -> step.is(Step.State.CHANGED, Step.State.CONFLICT) && step.wasSent();
                    default -> false;
                })
                .map(Step::node)
                .toList();
        if (missed.isEmpty()) return null;
        return (phase == Phase.DONE ? "Done, except on " : "Not rolled back on ") + NodeNames.of(missed);
    }

    public String describe(long nowMillis) {
        return switch (phase) {
            case HALTED -> "Halted: " + cause;
            case ROLLING_BACK -> cause == null ? "Rolling back" : "Still trying to roll back: " + cause;
            case DONE ->
                requireNonNullElse(
                        shortfall(),
                        steps.stream().anyMatch(Step::leftForNextRestart)
                                ? "Set. It takes effect at the next restart of the startd"
                                : "Done");
            case ROLLED_BACK -> requireNonNullElse(shortfall(), "Rolled back");
            case ENDED -> "Ended by the operator";
            case RUNNING -> {
                if (firstAwaitingRestart().isPresent())
                    yield "Waiting for " + firstAwaitingRestart().get().node()
                            + " to drain and restart, before it is watched";
                if (!steps(Step.State.SOAKING).isEmpty())
                    yield nowMillis < soakUntilMillis
                            ? "Watching the changed nodes for another " + Sizes.duration(soakUntilMillis - nowMillis)
                            : "Checking the last batch";
                int left = steps(Step.State.PENDING, Step.State.SENT).size();
                yield left > 0 ? left + " pending" : "Restarting startds";
            }
        };
    }
}
