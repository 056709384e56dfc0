package org.slotwarden.daemon.watch;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.capacity.NodeCapacity;
import org.slotwarden.core.condor.CondorVersion;
import org.slotwarden.core.condor.StartdAds;
import org.slotwarden.core.enforce.Admission;
import org.slotwarden.core.policy.PolicyInForce;
import org.slotwarden.core.run.Figures;
import org.slotwarden.core.run.Growth;
import org.slotwarden.core.run.ListingBudget;
import org.slotwarden.core.run.Run;
import org.slotwarden.core.run.SlotReports;
import org.slotwarden.core.sample.Job;
import org.slotwarden.core.sample.NodeFacts;
import org.slotwarden.core.sample.NodeSample;
import org.slotwarden.core.sample.SampleSource;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.model.Fix;
import org.slotwarden.protocol.model.NodeHealth;
import org.slotwarden.protocol.model.NodeReport;
import org.slotwarden.protocol.model.RunStates;
import org.slotwarden.protocol.model.SlotReport;

/**
 * All that the agent knows after one sample.
 *
 * @param astray by run id, the processes that are outside their cgroup
 * @param limits by run id, for the runs that have a limit
 * @param states by run id, for the runs that are not simply running
 * @param growing by run id
 * @param centicores by run id, the hundredths of a core that each job keeps busy
 */
public record Snapshot(
        long atMillis,
        NodeFacts facts,
        NodeSample node,
        List<Run> runs,
        @Nullable StartdAds ads,
        Map<String, Set<Integer>> astray,
        PolicyInForce policy,
        Map<String, Long> limits,
        Map<String, String> states,
        Map<String, Growth> growing,
        Map<String, Long> centicores,
        Admission admission,
        List<Finding> findings,
        List<String> notes,
        NodeHealth health) {

    public static Snapshot empty(long atMillis, NodeFacts facts, PolicyInForce policy) {
        return new Snapshot(
                atMillis,
                facts,
                NodeSample.NONE,
                List.of(),
                null,
                Map.of(),
                policy,
                Map.of(),
                Map.of(),
                Map.of(),
                Map.of(),
                Admission.UNKNOWN,
                List.of(),
                List.of(),
                NodeHealth.UNKNOWN);
    }

    /** The worst open finding that offers this fix, or null. */
    public @Nullable Finding findingFor(Fix fix) {
        return findings.stream()
                .filter(finding -> finding.fix() != null && finding.fix().sameAs(fix))
                .max(Comparator.comparing(Finding::severity))
                .orElse(null);
    }

    public String state(Run run) {
        return states.getOrDefault(run.id(), run.status().frozen() ? RunStates.FROZEN : RunStates.RUNNING);
    }

    public @Nullable Map<String, Long> figures(Run run) {
        return Figures.of(run, growing.get(run.id()), limits.get(run.id()), centicores.get(run.id()));
    }

    /** Whether Slotwarden or the site's own check keeps new jobs away. */
    public boolean closed() {
        return health.closed() != null || has(FindingKind.NODE_SITE_CLOSED);
    }

    /** How many jobs are stuck in the kernel. */
    public int stuckJobs() {
        return (int) findings.stream()
                .filter(finding -> finding.is(FindingKind.Family.STUCK) && finding.runId() != null)
                .count();
    }

    public boolean has(FindingKind kind) {
        return findings.stream().anyMatch(finding -> finding.is(kind));
    }

    /** How long the oldest job has run; zero with none. */
    public long oldestJobMillis() {
        return runs.stream()
                .map(Run::job)
                .filter(Objects::nonNull)
                .map(Job::startSeconds)
                .filter(Objects::nonNull)
                .mapToLong(start -> Math.max(0, atMillis - start * 1000))
                .max()
                .orElse(0);
    }

    public String mode() {
        return policy.policy().rule().mode().label();
    }

    /** Reads processes and services to go with the sample, so it takes a while. */
    public NodeReport report(SampleSource source) {
        ListingBudget budget = new ListingBudget(runs.size());
        List<SlotReport> slots = runs.stream()
                .map(run -> SlotReports.of(
                        run,
                        state(run),
                        limits.get(run.id()),
                        figures(run),
                        source,
                        astray.getOrDefault(run.id(), Set.of()),
                        budget))
                .toList();
        return new NodeReport(
                facts.host(),
                atMillis,
                facts.cgroupVersion(),
                facts.kernel(),
                mode(),
                node.memory(),
                source.services(node.slots()),
                slots,
                findings,
                notes,
                health);
    }

    /** Null until the startd has answered. */
    public @Nullable CondorVersion startdVersion() {
        return ads == null ? null : ads.version();
    }

    public @Nullable Long advertisedBytes() {
        return ads == null ? null : ads.advertisedBytes();
    }

    /** Null until the startd has said what it offers. */
    public @Nullable NodeCapacity capacity() {
        return ads == null || ads.advertisedBytes() == null || ads.advertisedCores() == null
                ? null
                : NodeCapacity.of(
                        ads.advertisedCores(),
                        Math.min(
                                ads.advertisedBytes(),
                                admission.allowance() == null
                                        ? Long.MAX_VALUE
                                        : Math.max(
                                                admission.claimedBytes(),
                                                admission.allowance().requeueBytes())),
                        runs,
                        !closed() && health.draining() == null);
    }
}
