package org.slotwarden.daemon.watch;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.condor.CondorConfig;
import org.slotwarden.core.condor.site.SiteClosure;
import org.slotwarden.core.containment.Escaped;
import org.slotwarden.core.containment.Estimates;
import org.slotwarden.core.health.KernelErrors;
import org.slotwarden.core.inspect.Diagnosis;
import org.slotwarden.core.oom.KernelRecord;
import org.slotwarden.core.policy.PolicyInForce;
import org.slotwarden.core.reserve.Outside;
import org.slotwarden.core.run.Estimate;
import org.slotwarden.core.run.Run;
import org.slotwarden.core.sample.Survey;
import org.slotwarden.core.sample.Task;
import org.slotwarden.core.view.NodeView;
import org.slotwarden.daemon.journal.IncidentTracker;
import org.slotwarden.daemon.node.NodeAccess;
import org.slotwarden.daemon.runtime.Lane;
import org.slotwarden.daemon.runtime.Scheduler;
import org.slotwarden.daemon.runtime.Trigger;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.model.NodeHealth;

/** Surveys the node for standing conditions. Has its own lane, since a survey reads every process and runs HTCondor's tools. */
public final class SurveyWatch {
    private static final long PERIOD_MILLIS = 20_000;
    private static final long SLOW_MILLIS = 300_000;
    private static final long SLOT_AD_MILLIS = 120_000;

    /** After a change, the startd is asked with every survey for this long. */
    private static final long ATTENTIVE_MILLIS = 300_000;

    /**
     * @param view null before the first survey
     * @param astray by run id, the processes that are outside their cgroup
     */
    public record Outcome(
            @Nullable NodeView view, List<Finding> findings, NodeHealth health, Map<String, Set<Integer>> astray) {}

    private final NodeAccess node;
    private final Sampler sampler;
    private final ReserveWatch reserve;
    private final Supplier<PolicyInForce> policies;
    private final Scheduler clock;
    private final Lane lane;
    private final Estimates estimates;
    private final Diagnosis diagnosis = new Diagnosis(false);
    private final KernelErrors kernelErrors = new KernelErrors();
    private final Trigger again;
    private List<Finding> siteClosure = List.of();
    private boolean draining;
    private long slotAdDueMillis;
    private Map<String, Long> firstSeenMillis = Map.of();
    private volatile long lookedMillis;
    private volatile long configDueMillis;
    private volatile long attentiveUntilMillis;
    private volatile CondorConfig config = CondorConfig.UNKNOWN;
    private volatile Outcome outcome = new Outcome(null, List.of(), NodeHealth.UNKNOWN, Map.of());

    /** @param adopted the starters of jobs that an earlier agent moved back into their cgroups */
    public SurveyWatch(
            NodeAccess node,
            Sampler sampler,
            ReserveWatch reserve,
            Supplier<PolicyInForce> policies,
            List<Task> adopted,
            Scheduler scheduler) {
        this.node = node;
        this.sampler = sampler;
        this.reserve = reserve;
        this.policies = policies;
        clock = scheduler;
        lane = scheduler.lane("survey");
        estimates = new Estimates(adopted);
        again = new Trigger(lane, this::look);
    }

    public void start() {
        lookedMillis = clock.steadyMillis();
        lane.every(3 * Sampler.PERIOD_MILLIS, PERIOD_MILLIS, this::look);
    }

    /** Surveys again once the peak that led to a kill has been sampled. Safe for any thread, as are the public methods below. */
    public void lookSoon() {
        again.pullAfter(3 * Sampler.PERIOD_MILLIS);
    }

    /** Call after a change to the cgroups or to HTCondor. Rereads the configuration and surveys again soon. */
    public void changed() {
        configDueMillis = 0;
        attentiveUntilMillis = clock.steadyMillis() + ATTENTIVE_MILLIS;
        again.pullAfter(Sampler.PERIOD_MILLIS);
    }

    /** Takes each record of the kernel's log. */
    void logged(KernelRecord record) {
        kernelErrors.accept(record);
    }

    /** When the last survey finished. */
    public long lookedMillis() {
        return lookedMillis;
    }

    public Outcome outcome() {
        return outcome;
    }

    public CondorConfig config() {
        return config;
    }

    private void look() {
        if (clock.steadyMillis() >= configDueMillis) readConfig();
        Survey survey = node.surveys().survey(config);
        Sampler.Sampled sampled = sampler.last();
        long now = clock.steadyMillis();
        NodeView view = new NodeView(
                clock.epochMillis(),
                node.source().facts(),
                sampled.node(),
                sampled.runs(),
                sampler.ads(),
                config,
                survey,
                policies.get().policy());
        Map<String, Estimate> estimated = estimates.update(view, node.surveys(), now);
        view = view.withRuns(Run.withEstimates(view.runs(), estimated));
        Outside peak = reserve.surveyed(view);
        Diagnosis.Result result = diagnosis.of(
                view, node.surveys(), peak, peak == null ? null : reserve.spikeIn(peak), reserve.recentKill(), now);
        List<Finding> lasting = lasting(result.findings(), now);
        // Reread the configuration, so that a stale copy is not given as the cause of a new finding.
        if (lasting.size() < result.findings().size()
                && result.findings().stream().anyMatch(finding -> finding.is(FindingKind.CONTAINMENT_NONE)))
            configDueMillis = 0;
        lasting.addAll(kernelErrors.findings(survey.uptimeMillis(), node.surveys()::mountPoint));
        if (view.ads() != null && (now >= slotAdDueMillis || now < attentiveUntilMillis)) readSlotAd();
        lasting.addAll(siteClosure);
        outcome = new Outcome(
                view, lasting, draining ? result.health().whileDraining() : result.health(), Escaped.pidsByRun(view));
        lookedMillis = clock.steadyMillis();
        boolean waiting = sampled.node().slots().stream().anyMatch(slot -> !slot.populated())
                || lasting.stream()
                        .anyMatch(finding ->
                                finding.is(FindingKind.CONFIG_RESTART_PENDING) || finding.is(FindingKind.NODE_SCRATCH))
                || (view.version() != null
                        && view.version().countsCache(view.cgroupVersion())
                        && !view.runs().isEmpty());
        sampler.surveyed(
                survey.starters().keySet(),
                estimated,
                config.runs("STARTD"),
                now < attentiveUntilMillis ? PERIOD_MILLIS / 2 : waiting ? 3 * PERIOD_MILLIS : SLOW_MILLIS);
    }

    private void readSlotAd() {
        slotAdDueMillis = clock.steadyMillis() + SLOT_AD_MILLIS;
        try {
            ObjectNode slot = node.condor().firstSlotAd();
            draining = SiteClosure.draining(slot);
            siteClosure = SiteClosure.detect(slot, node.condor());
        } catch (IOException e) {
            // Keep the last values. The sampler reports that the startd does not answer.
        }
    }

    private void readConfig() {
        configDueMillis = clock.steadyMillis() + SLOW_MILLIS;
        try {
            config = node.condor().config();
        } catch (IOException e) {
            // Keep the last configuration. The sampler or the hold route's check reports the cause.
            configDueMillis = clock.steadyMillis() + 3 * PERIOD_MILLIS;
        }
    }

    private List<Finding> lasting(List<Finding> findings, long now) {
        Map<String, Long> seen = new HashMap<>();
        List<Finding> lasting = new ArrayList<>();
        for (Finding finding : findings) {
            String key = IncidentTracker.key(finding)
                    + (finding.fix() == null ? "" : finding.fix().target());
            long since = firstSeenMillis.getOrDefault(key, now);
            seen.put(key, since);
            if (!finding.isAny(kind -> now - since < kind.minDurationMillis())) lasting.add(finding);
        }
        firstSeenMillis = seen;
        return lasting;
    }
}
