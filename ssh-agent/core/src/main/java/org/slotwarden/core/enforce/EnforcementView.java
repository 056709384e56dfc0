package org.slotwarden.core.enforce;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.overcommit.AdmissionGate;
import org.slotwarden.core.policy.HoldCode;
import org.slotwarden.core.policy.Policy;
import org.slotwarden.core.policy.Terms;
import org.slotwarden.core.run.Run;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.model.Limit;
import org.slotwarden.protocol.model.NodeHealth;
import org.slotwarden.protocol.model.RunStates;
import org.slotwarden.protocol.model.Severity;

/**
 * A snapshot of enforcement's state, for other lanes to read.
 *
 * @param limits by run id
 * @param siteLimits by run id, the kernel limits that runs have without Slotwarden
 * @param states by run id, for the runs that are not simply running
 * @param overcommitted null unless jobs claim more than the node hands out by itself
 */
public record EnforcementView(
        Map<String, Long> limits,
        Map<String, Limit> siteLimits,
        Map<String, String> states,
        List<Finding> findings,
        Admission admission,
        NodeHealth.@Nullable Overcommitted overcommitted) {
    public static final EnforcementView EMPTY =
            new EnforcementView(Map.of(), Map.of(), Map.of(), List.of(), Admission.UNKNOWN, null);

    /** A severe shortage on an overcommitted node is reported as critical only once the node has been short this long. */
    private static final long ROUTINE_MILLIS = 300_000;

    private static final String LEFT = "Jobs over their limit are left to their kernel ceilings.";

    /** @param routeRemedy what to do when the startd would not end a job */
    public static EnforcementView of(EnforcementState node, String routeRemedy, Now now) {
        Map<String, Long> limits = new HashMap<>();
        Map<String, String> states = new HashMap<>();
        Map<String, Limit> siteLimits = new HashMap<>();
        List<Finding> findings = new ArrayList<>();
        for (RunState state : node.runs()) {
            if (!state.present()) continue;
            Run run = state.run();
            Terms terms = state.terms();
            if (terms != null && run.job() != null) limits.put(run.id(), terms.limitBytes());
            Limit siteLimit = state.siteLimits().memory();
            if (siteLimit != null) siteLimits.put(run.id(), siteLimit);
            boolean over = run.job() != null
                    && !(state.ceiling() instanceof CeilingState.Paging)
                    && (state.measured().over() || state.overByProcessesAlone());
            String label = label(state, over);
            if (label != null) states.put(run.id(), label);
            // A breach that is still being confirmed may be false, and a dying job's figures are unreliable.
            if (over && !(state.phase() instanceof Phase.Confirming || state.phase() instanceof Phase.Killing))
                findings.add(OverLimit.of(run, requireNonNull(state.worstCheck(node.context(), now))));
            if (state.contained() && run.inheritedBytes() == null && run.estimate() == null)
                findings.add(run.finding(
                        FindingKind.JOB_NOT_JUDGED,
                        run.subject()
                                + " began in a cgroup that still held an earlier job's process. Its own memory cannot be told apart, so no limit of ours applies.",
                        "Find why the old process could not be killed; it is usually stuck on a file system.",
                        Map.of()));
            if (state.ceiling() instanceof CeilingState.Kept kept)
                findings.add(RestoreRules.kept(run, kept.limits(), FindingKind.AGENT_CEILING_KEPT));
            if (state.ceiling() instanceof CeilingState.Following following && following.problem() != null)
                findings.add(run.finding(
                        FindingKind.AGENT_CEILING_FAILED,
                        "Cannot set the ceiling of " + run.slot() + ": " + following.problem() + ".",
                        "Run slotwarden-agent doctor.",
                        Map.of()));
        }
        AdmissionGate gate = node.context().gate();
        Claims claims = Claims.of(node.runs(), gate, false);
        if (node.room().isShort())
            findings.add(node.room()
                    .finding(
                            claims,
                            claims.overcommitted() && now.steadyMillis() - node.shortSinceMillis() < ROUTINE_MILLIS));
        Policy policy = node.context().policy().policy();
        String problem = node.context().routeProblem();
        if (problem != null) findings.add(routeProblem(node, problem, routeRemedy));
        if (node.capped())
            findings.add(FindingKind.AGENT_ENDING_CAP.of(
                    "The agent has reached its cap of " + policy.maxEndingsPerHour() + " automatic endings an hour. "
                            + LEFT,
                    "Find out why so many jobs overrun, or raise maxEndingsPerHour."));
        return new EnforcementView(
                limits,
                siteLimits,
                states,
                findings,
                node.admission(),
                gate != null && claims.overcommitted()
                        ? new NodeHealth.Overcommitted(gate.baseBytes() + claims.extraBytes(), gate.baseBytes())
                        : null);
    }

    /** Only a warning if every enforced job can still be held through an OOM kill, without the startd. */
    private static Finding routeProblem(EnforcementState node, String problem, String remedy) {
        HoldCode code = node.context().policy().policy().holdCode();
        List<RunState> enforced =
                node.runs().stream().filter(RunState::enforced).toList();
        boolean kernelHolds = !enforced.isEmpty()
                && enforced.stream()
                        .allMatch(run -> run.killable(node.context())
                                && (code == HoldCode.OUT_OF_MEMORY
                                        || (code == HoldCode.AUTO
                                                && requireNonNullElse(
                                                                run.siteLimits().memory(), Limit.UNLIMITED)
                                                        .finite())));
        return FindingKind.AGENT_HOLD_ROUTE.of(
                kernelHolds ? Severity.WARNING : Severity.CRITICAL,
                "No job can be held or requeued through the startd, because " + problem + ". "
                        + (kernelHolds
                                ? "Jobs over their limit are still held, by the kernel's route."
                                : "Jobs that need that route are left to their kernel ceilings."),
                remedy);
    }

    private static @Nullable String label(RunState state, boolean over) {
        Phase.Ending ending = state.ending();
        if (ending != null)
            return ending.saved().request().holdReason() == null ? RunStates.REQUEUEING : RunStates.HOLDING;
        if (state.parked()) return RunStates.PARKED;
        if (!(state.phase() instanceof Phase.Running)) return RunStates.FROZEN;
        return over ? RunStates.OVER_LIMIT : null;
    }
}
