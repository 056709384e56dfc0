package org.slotwarden.daemon.condor.knobs;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;
import static org.slotwarden.protocol.text.Sizes.MIB;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.condor.CacheAccounting;
import org.slotwarden.core.condor.Knob;
import org.slotwarden.core.condor.KnobSetting;
import org.slotwarden.core.condor.OvercommitConfig;
import org.slotwarden.core.condor.PeakCron;
import org.slotwarden.core.condor.PolicyKnobs;
import org.slotwarden.core.condor.StartdAds;
import org.slotwarden.core.condor.StartdMemory;
import org.slotwarden.core.condor.detect.RestartPending;
import org.slotwarden.core.condor.schedd.MissingCaps;
import org.slotwarden.core.policy.Mode;
import org.slotwarden.core.policy.Policy;
import org.slotwarden.daemon.condor.CondorReader;
import org.slotwarden.daemon.policy.KnobEffects;
import org.slotwarden.daemon.watch.Snapshot;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.model.ScheddReport;
import org.slotwarden.protocol.text.Causes;
import org.slotwarden.protocol.text.Sizes;

/** What an operator should know before HTCondor's knobs are set. */
public record KnobCosts(CondorReader condor) implements KnobEffects {
    @Override
    public List<Finding> warnings(Policy before, Policy after, Snapshot node) {
        List<Finding> warnings = new ArrayList<>(cacheWarning(after, node));
        warnings.addAll(new HoldWarnings(condor).of(after, node));
        overcommitWarning(after, node).ifPresent(warnings::add);
        peaksWarning(before, after, node).ifPresent(warnings::add);
        for (Knob knob : changed(before, after)) {
            String value = after.knobs().get(knob);
            if (value != null && node.health().schedd() != null)
                of(knob, value, node.health().schedd())
                        .ifPresent(cost -> warnings.add(FindingKind.CONFIG_KNOB_COST.of(cost, null)));
        }
        return warnings;
    }

    @Override
    public boolean needRestart(Policy before, Policy after, Snapshot node) {
        return node.ads() != null
                && (changed(before, after).stream().anyMatch(Knob::needsRestart)
                        || (before.safeOvercommit() != after.safeOvercommit() && obstacle(after, node) == null)
                        || node.findings().stream()
                                .anyMatch(finding -> finding.is(FindingKind.CONFIG_RESTART_PENDING)));
    }

    @Override
    public boolean restartPending(Snapshot node) throws IOException {
        if (node.ads() == null || node.ads().advertisedBytes() == null)
            throw new IOException("the startd has not answered yet");
        return RestartPending.nextMiB(condor.config(), node.ads()) != null;
    }

    /** Null if a knob that needs a restart is handed back to the site, since our value hides the site's until the change. */
    @Override
    public @Nullable Long nextOfferedBytes(Policy before, Policy after, Snapshot node) {
        if (node.ads() == null
                || changed(before, after).stream()
                        .anyMatch(knob -> knob.needsRestart() && !after.knobs().containsKey(knob))) return null;
        try {
            Long mib = StartdMemory.baseMiB(
                    condor.config().with(after.knobs()), node.ads().detectedBytes());
            if (mib == null) return null;
            return (mib + (obstacle(after, node) == null ? OvercommitConfig.extraMiB(mib, after.safeOvercommit()) : 0))
                    * MIB;
        } catch (IOException unknown) {
            return null;
        }
    }

    private static Optional<Finding> peaksWarning(Policy before, Policy after, Snapshot node) {
        if (before.publishesPeaks() || !after.publishesPeaks()) return Optional.empty();
        return Optional.ofNullable(node.startdVersion())
                .map(PeakCron::obstacle)
                .map(why -> FindingKind.CONFIG_NO_PEAKS.of(
                        "Jobs' ads will not get their true peaks: " + why + ".",
                        "The rest of the policy works. The peaks start by themselves once HTCondor is upgraded."));
    }

    private Optional<Finding> overcommitWarning(Policy policy, Snapshot node) {
        String why = obstacle(policy, node);
        if (why == null
                && policy.overcommits()
                && node.ads() != null
                && policy.rule().mode() == Mode.OBSERVE) why = OvercommitKnobs.OBSERVING;
        return Optional.ofNullable(why).map(OvercommitKnobs::off);
    }

    private @Nullable String obstacle(Policy policy, Snapshot node) {
        if (!policy.overcommits() || node.ads() == null) return null;
        try {
            Long base = StartdMemory.baseMiB(
                    condor.config().with(policy.knobs()), node.ads().detectedBytes());
            return OvercommitKnobs.obstacle(condor, base, node.ads());
        } catch (IOException e) {
            return "HTCondor's configuration could not be read: " + Causes.of(e);
        }
    }

    private static List<Knob> changed(Policy before, Policy after) {
        return Stream.of(Knob.values())
                .filter(knob ->
                        !Objects.equals(before.knobs().get(knob), after.knobs().get(knob)))
                .toList();
    }

    private List<Finding> cacheWarning(Policy policy, Snapshot node) {
        StartdAds ads = node.ads();
        try {
            if (!policy.enforces() || (ads == null && !condor.config().runs("STARTD"))) return List.of();
            if (ads == null || ads.version() == null) throw new IOException("the startd has not answered yet");
            Knob knob = Knob.CGROUP_IGNORE_CACHE_MEMORY;
            KnobSetting set = condor.settings(Knob.Reader.STARTD, false, List.of(knob.name()))
                    .get(knob.name());
            String ignore = policy.knobs().getOrDefault(knob, set == null ? null : set.value());
            PolicyKnobs site = condor.policyKnobs();
            Finding warning = CacheAccounting.warning(
                    ads.version(),
                    requireNonNullElse(node.facts().cgroupVersion(), 2),
                    ignore == null ? null : Boolean.valueOf(ignore.strip()),
                    Stream.of("PREEMPT", "WANT_HOLD")
                            .flatMap(rule -> site.forms(rule).stream())
                            .map(form -> site.setting(form).value())
                            .collect(joining(" ")));
            return warning == null ? List.of() : List.of(warning);
        } catch (IOException e) {
            return List.of(FindingKind.CONFIG_UNKNOWN.of(
                    "Cannot tell whether this HTCondor counts page cache against jobs: " + Causes.of(e) + ".", null));
        }
    }

    public static Optional<String> of(Knob knob, String value, @Nullable ScheddReport schedd) {
        if (knob == Knob.MAX_JOBS_SUBMITTED) {
            boolean full = schedd != null && schedd.totalJobs() != null && schedd.totalJobs() >= Long.parseLong(value);
            return Optional.of(MissingCaps.COUNTS_HELD
                    + (full ? " The queue is past this value already, so nobody could submit." : ""));
        }
        if (knob == Knob.MAX_JOBS_PER_OWNER)
            return Optional.of(
                    "An owner who has that many jobs in the queue, held ones included, can submit no more. No job is removed.");
        return knob == Knob.REMOVE_HELD_AFTER_HOURS
                ? Optional.of("Every job that has been held that long is removed, for good and in one pass"
                        + (schedd == null ? "" : "; " + Sizes.count(schedd.heldJobs()) + " are held now")
                        + ". Clear a flood in batches first.")
                : Optional.empty();
    }
}
