package org.slotwarden.core.condor;

import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.finding.Evidence;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.model.Fix;
import org.slotwarden.protocol.model.Severity;

/** The warning that this HTCondor counts page cache in a job's MemoryUsage. */
public final class CacheAccounting {
    public static final String UPGRADE = "upgrade HTCondor to 23.0.19, 23.10.19, 24.0.3, 24.3 or later";

    private CacheAccounting() {}

    /**
     * The warning to give before page cache is allowed to grow past the request; null if none is needed.
     *
     * @param ignoreCache the value of CGROUP_IGNORE_CACHE_MEMORY, if it is set
     * @param startdPolicy the startd's PREEMPT and WANT_HOLD
     */
    public static @Nullable Finding warning(
            CondorVersion version, int cgroupVersion, @Nullable Boolean ignoreCache, String startdPolicy) {
        if (!version.countsCache(cgroupVersion)) return null;
        boolean knobOn = version.ignoresCache(cgroupVersion, ignoreCache);
        boolean offerKnob = version.couldIgnoreCache(cgroupVersion, ignoreCache);
        boolean usedHere = Pattern.compile("MemoryUsage|ResidentSetSize|ImageSize", Pattern.CASE_INSENSITIVE)
                .matcher(startdPolicy)
                .find();
        return FindingKind.CONFIG_CACHE_COUNTED
                .of(
                        usedHere || !knobOn ? Severity.WARNING : Severity.ADVICE,
                        "HTCondor " + version + " counts " + (knobOn ? "recently used " : "")
                                + "page cache in MemoryUsage, and Slotwarden lets cache grow past the request. "
                                + (usedHere
                                        ? "This startd's PREEMPT or WANT_HOLD tests that figure, so it may evict jobs for their cache."
                                        : "A SYSTEM_PERIODIC_HOLD or periodic_hold that tests that figure may hold jobs for their cache."),
                        remedy(offerKnob),
                        new Evidence()
                                .with("condorVersion", version.toString())
                                .with("knob", offerKnob ? Knob.CGROUP_IGNORE_CACHE_MEMORY.name() : null)
                                .build())
                .withFix(fix(offerKnob));
    }

    public static String remedy(boolean offerKnob) {
        return offerKnob
                ? "Set CGROUP_IGNORE_CACHE_MEMORY, which leaves out most of the cache, or " + UPGRADE + "."
                : "Keep MemoryUsage out of hold expressions, or " + UPGRADE + ".";
    }

    public static @Nullable Fix fix(boolean offerKnob) {
        return offerKnob ? Knob.CGROUP_IGNORE_CACHE_MEMORY.fix("Stop counting cache", "true") : null;
    }
}
