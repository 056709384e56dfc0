package org.slotwarden.app.rollout;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.slotwarden.app.fleet.Fleet;
import org.slotwarden.app.fleet.NaturalOrder;
import org.slotwarden.app.fleet.NodeState;
import org.slotwarden.app.incident.Remedy;
import org.slotwarden.app.past.FleetQuery;
import org.slotwarden.app.policy.NodePreview;
import org.slotwarden.protocol.model.Cause;
import org.slotwarden.protocol.model.PolicyPreview;
import org.slotwarden.protocol.wire.Wire;

/** Makes a rollout's steps from its previews. */
public final class Steps {
    private Steps() {}

    /** Why each node that a rollout would leave out is left out. */
    public static Map<String, String> leftOut(
            Fleet fleet, FleetQuery.Result<NodePreview> previews, boolean overriding) {
        Map<String, String> causes = new HashMap<>(previews.problems());
        previews.answers().forEach((name, preview) -> {
            String why = fleet.node(name)
                    .filter(node -> !node.stale())
                    .map(NodeState::whyReadOnly)
                    .orElse(null);
            if (why != null) causes.put(name, why);
            else if (preview.needsOverride() && !overriding)
                causes.put(name, "its policy is managed: export the change, or make it temporary");
        });
        return causes;
    }

    /** Puts the busiest healthy node first: an idle node would not test the change, and a troubled node would mask its effect. */
    public static List<Step> of(Fleet fleet, FleetQuery.Result<NodePreview> previews, Plan plan) {
        Map<String, String> leftOut = leftOut(fleet, previews, plan.overrideSeconds() != null);
        List<Step> steps = new ArrayList<>();
        previews.answers().forEach((name, preview) -> {
            if (!leftOut.containsKey(name)) steps.add(of(fleet, name, preview, plan));
        });
        steps.sort(Comparator.comparing(Step::node, NaturalOrder::compare));
        putBusiestFirst(
                fleet,
                steps,
                step -> step.is(Step.State.PENDING) && step.expectedRuns() != null,
                node -> node.troubles().stream().allMatch(Cause::causedByJob) && !node.closed() && !node.draining());
        leftOut.keySet().stream()
                .sorted(NaturalOrder::compare)
                .forEach(name -> steps.add(Step.of(
                                name,
                                Step.State.LEFT_OUT,
                                seenRevision(fleet, name),
                                Optional.ofNullable(previews.answers().get(name))
                                        .map(NodePreview::changes)
                                        .orElseGet(Wire.JSON::createObjectNode),
                                null)
                        .in(Step.State.LEFT_OUT, leftOut.get(name))));
        return steps;
    }

    /**
     * For a fix, with the busiest node first.
     *
     * @param remedies by node
     * @param leftOut by node, why the node cannot have the fix
     */
    public static List<Step> ofFix(Fleet fleet, Map<String, Remedy> remedies, Map<String, String> leftOut) {
        List<Step> steps = new ArrayList<>();
        remedies.forEach((name, remedy) -> {
            Step step = Step.of(name, remedy);
            steps.add(leftOut.containsKey(name) ? step.in(Step.State.LEFT_OUT, leftOut.get(name)) : step);
        });
        steps.sort(Comparator.comparing(Step::node, NaturalOrder::compare));
        putBusiestFirst(fleet, steps, step -> step.is(Step.State.PENDING), node -> true);
        return steps;
    }

    private static void putBusiestFirst(
            Fleet fleet, List<Step> steps, Predicate<Step> eligible, Predicate<NodeState> preferred) {
        steps.stream()
                .filter(eligible)
                .max(Comparator.comparing((Step step) ->
                                fleet.node(step.node()).filter(preferred).isPresent())
                        .thenComparingInt(step -> fleet.node(step.node())
                                .map(node -> node.roster().runs().size())
                                .orElse(0)))
                .ifPresent(first -> Collections.rotate(steps.subList(0, steps.indexOf(first) + 1), 1));
    }

    private static Step of(Fleet fleet, String name, NodePreview preview, Plan plan) {
        if (preview.state() == null)
            return Step.of(name, Step.State.PENDING, seenRevision(fleet, name), preview.changes(), null);
        return Step.of(
                        name,
                        preview.changes().isEmpty() && !plan.coverRunning() ? Step.State.SAME : Step.State.PENDING,
                        preview.state().revision(),
                        preview.changes(),
                        plan.coverRunning()
                                ? preview.overLimit().stream()
                                        .map(PolicyPreview.OverLimit::runId)
                                        .toList()
                                : List.of())
                .withRestart(
                        preview.needsRestart() && plan.drainingNodes() > 0 ? Step.Restart.WAITING : Step.Restart.NONE);
    }

    /** A node that has never answered takes the change only if nobody has ever changed its policy. */
    private static long seenRevision(Fleet fleet, String name) {
        return fleet.node(name).map(NodeState::policyRevision).orElse(0L);
    }
}
