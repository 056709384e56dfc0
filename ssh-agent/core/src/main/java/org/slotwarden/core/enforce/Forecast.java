package org.slotwarden.core.enforce;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.slotwarden.core.policy.Mode;
import org.slotwarden.core.policy.Policy;
import org.slotwarden.core.policy.PolicyInForce;
import org.slotwarden.core.run.Run;
import org.slotwarden.core.sample.Job;
import org.slotwarden.core.sample.Room;
import org.slotwarden.protocol.model.PolicyPreview;

/** What enforcement would do now under another policy. */
public final class Forecast {
    private Forecast() {}

    /** The running jobs that would be enforced on, and over their limit, under the given policy. */
    public static List<PolicyPreview.OverLimit> overLimit(EnforcementState node, Policy policy, Room room, Now now) {
        Input.Context real = node.context();
        Input.Context covering = new Input.Context(
                new PolicyInForce(0, policy, List.of()),
                real.facts(),
                real.routeProblem(),
                real.mayOomKill(),
                real.gate(),
                false);
        Step step = new Step(node, new Input.Tick(room, Map.of()), now);
        Map<LimitCheck, Run> over = new LinkedHashMap<>();
        List<PolicyPreview.OverLimit> paged = new ArrayList<>();
        for (RunState before : node.runs()) {
            Run run = before.run();
            if (before.beingEnded() || run.job() == null) continue;
            RunState after = before.judged(SampleRules.sampleOf(run), covering, now.steadyMillis());
            LimitCheck check = after.worstCheck(covering, now);
            if (check == null || !check.over() || check.terms().mode() == Mode.OBSERVE) continue;
            if (!check.terms().countsSwap() && SwapRules.pages(after, room))
                paged.add(describe(run, check, PolicyPreview.PAGE_OUT));
            else over.put(check, run);
        }
        Decider.NodeState state = step.nodeState(policy, false);
        Set<String> atOnce = Decider.decide(List.copyOf(over.keySet()), state, policy).decisions().stream()
                .filter(decision -> decision.cause().holds())
                .map(Decision::runId)
                .collect(toSet());
        return Stream.concat(
                        over.entrySet().stream()
                                .map(entry ->
                                        describe(entry.getValue(), entry.getKey(), outcome(entry.getKey(), atOnce))),
                        paged.stream())
                .toList();
    }

    private static String outcome(LimitCheck check, Set<String> atOnce) {
        if (atOnce.contains(check.runId())) return PolicyPreview.HOLD;
        if (check.terms().mode() == Mode.SOFT) return PolicyPreview.WHEN_SHORT;
        return check.pastGrace() ? PolicyPreview.NOT_NOW : PolicyPreview.AFTER_GRACE;
    }

    private static PolicyPreview.OverLimit describe(Run run, LimitCheck check, String outcome) {
        Job job = requireNonNull(run.job());
        return new PolicyPreview.OverLimit(
                run.id(),
                run.slot(),
                job.id(),
                job.owner(),
                check.judgedBytes(),
                check.terms().limitBytes(),
                outcome);
    }
}
