package org.slotwarden.daemon.condor.knobs;

import static org.slotwarden.protocol.text.Sizes.MIB;

import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.condor.CondorConfig;
import org.slotwarden.core.condor.OvercommitConfig;
import org.slotwarden.core.condor.PolicyKnobs;
import org.slotwarden.core.condor.StartdAds;
import org.slotwarden.core.condor.StartdMemory;
import org.slotwarden.core.overcommit.AdmissionGate;
import org.slotwarden.core.policy.Mode;
import org.slotwarden.core.policy.Policy;
import org.slotwarden.daemon.condor.CondorReader;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.FindingKind;

/** Decides the safe-overcommit lines of our knob file. Call {@link #plan} on the changes lane; other methods are thread-safe. */
public final class OvercommitKnobs {
    static final String OBSERVING = "the node is in observe mode";

    private final CondorReader condor;
    private final Supplier<@Nullable StartdAds> ads;

    private volatile @Nullable OvercommitConfig inFile;
    private volatile @Nullable String obstacle;
    private volatile @Nullable String bypass;
    private volatile @Nullable Long plannedForBytes;
    private volatile boolean wanted;
    private volatile boolean extraHidden;

    public OvercommitKnobs(CondorReader condor, Supplier<@Nullable StartdAds> ads) {
        this.condor = condor;
        this.ads = ads;
    }

    /** Null if the file needs no overcommit lines. The lines stay for as long as the running startd has the extra memory. */
    @Nullable
    OvercommitConfig plan(Policy policy, String knobFile) throws IOException {
        OvercommitConfig before = OvercommitConfig.in(knobFile);
        StartdAds startd = ads.get();
        plannedForBytes = advertisedBytes();
        wanted = policy.overcommits();
        if (!policy.overcommits()) bypass = null;
        if (!policy.overcommits() && before == null) return null;

        CondorConfig files = condor.config();
        extraHidden = before != null && before.extraMiB() > 0 && files.extraMiB() == 0;
        CondorConfig config = files.with(policy.knobs());
        Long base = StartdMemory.baseMiB(config, startd == null ? null : startd.detectedBytes());
        obstacle = policy.overcommits() && config.runs("STARTD") ? obstacle(condor, base, startd) : null;
        if (startd == null || startd.advertisedBytes() == null)
            return before == null || (policy.overcommits() && obstacle == null)
                    ? before
                    : baseOnly(before.baseMiB(), before.stockMiB());
        long runningMiB = startd.advertisedBytes() / MIB;
        long stockMiB = before == null || before.stockMiB() == runningMiB ? runningMiB : 0;
        if (base == null) return before == null ? null : baseOnly(before.baseMiB(), stockMiB);
        if (policy.overcommits() && obstacle == null)
            return new OvercommitConfig(
                    base, OvercommitConfig.extraMiB(base, policy.safeOvercommit()), bypass == null, stockMiB);
        return stockMiB == 0 && runningMiB > base + 1 ? baseOnly(base, 0) : null;
    }

    private static OvercommitConfig baseOnly(long baseMiB, long stockMiB) {
        return new OvercommitConfig(baseMiB, 0, false, stockMiB);
    }

    /** Why this node cannot overcommit safely, or null. */
    static @Nullable String obstacle(CondorReader condor, @Nullable Long baseMiB, @Nullable StartdAds startd)
            throws IOException {
        if (startd != null && startd.advertisedBytes() != null && !startd.onePartitionableSlot())
            return "it needs a single partitionable slot that has all of the node's memory";
        if (baseMiB == null)
            return "the site's MEMORY or RESERVED_MEMORY is an expression that Slotwarden cannot work out";
        PolicyKnobs trial = condor.policyKnobsWith(baseOnly(baseMiB, 0).render(condor.policyKnobs()));
        String form = OvercommitConfig.unchecked(trial);
        return form == null ? null : form + " is set at " + trial.setting(form).origin() + ", after Slotwarden's file";
    }

    static Finding off(String why) {
        return FindingKind.CONFIG_OVERCOMMIT_OFF.of(
                "Safe overcommit lets in no extra jobs, because " + why + ".",
                "Change that, or set safeOvercommit to 1.");
    }

    void found(String knobFile) {
        inFile = OvercommitConfig.in(knobFile);
    }

    /** Whether the startd has restarted since the last plan, or still follows our allowance after a breach. */
    boolean outdated() {
        OvercommitConfig now = inFile;
        return ((now != null || wanted) && !Objects.equals(plannedForBytes, advertisedBytes()))
                || (bypass != null && now != null && now.listens());
    }

    private @Nullable Long advertisedBytes() {
        StartdAds startd = ads.get();
        return startd == null ? null : startd.advertisedBytes();
    }

    /** Null unless the startd can have let in extra jobs. */
    public @Nullable AdmissionGate gate() {
        OvercommitConfig now = inFile;
        return now == null ? null : now.gate();
    }

    /** @param breach non-null if the startd has admitted more than we allowed, so our attributes in its ad cannot be trusted */
    public void checked(@Nullable String breach) {
        if (bypass == null && breach != null && obstacle == null)
            bypass = breach + " Safe overcommit has been withdrawn.";
    }

    List<Finding> findings(Policy policy) {
        String why = obstacle;
        if (why == null && extraHidden) why = "HTCondor takes MEMORY from another file than Slotwarden's";
        if (why == null && inFile != null && policy.rule().mode() == Mode.OBSERVE) why = OBSERVING;
        String passed = bypass;
        if (!policy.overcommits()) return List.of();
        if (passed != null)
            return List.of(
                    FindingKind.CONFIG_OVERCOMMIT_BYPASSED.of(
                            passed,
                            "Anyone with WRITE access to the startd can change its ad. Check ALLOW_WRITE, restart the startd, and then restart the agent."));
        return why == null ? List.of() : List.of(off(why));
    }
}
