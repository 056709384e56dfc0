package org.slotwarden.core.condor;

import java.util.Arrays;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.finding.Evidence;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.Severity;

/** Whether this HTCondor counts page cache in a job's MemoryUsage. LTS and feature lines were fixed separately. */
public final class CacheAccounting {
    private CacheAccounting() {}

    /**
     * The warning to give before cache is set free, or null if none is due.
     *
     * @param ignoreCache the value of CGROUP_IGNORE_CACHE_MEMORY, if it is set
     * @param startdPolicy the startd's PREEMPT and WANT_HOLD
     */
    public static @Nullable Finding warning(
            String version, int cgroupVersion, @Nullable Boolean ignoreCache, String startdPolicy) {
        int[] parts = Arrays.stream(version.split("\\.", -1))
                .mapToInt(Integer::parseInt)
                .toArray();
        boolean fixed = atLeast(parts, 24, 3, 0)
                || onLine(parts, 24, 0, 3)
                || onLine(parts, 23, 10, 19)
                || onLine(parts, 23, 0, 19);
        if (fixed || !atLeast(parts, 10, cgroupVersion == 1 ? 5 : 2, 0)) return null;
        boolean hasKnob = cgroupVersion == 2 && (atLeast(parts, 23, 9, 6) || onLine(parts, 23, 0, 16));
        boolean knobOn = hasKnob && (ignoreCache != null ? ignoreCache : !Arrays.equals(parts, new int[] {23, 9, 6}));
        boolean usedHere = Pattern.compile("MemoryUsage|ResidentSetSize|ImageSize", Pattern.CASE_INSENSITIVE)
                .matcher(startdPolicy)
                .find();
        return new Finding(
                "config.cache-counted",
                usedHere || !knobOn ? Severity.WARNING : Severity.ADVICE,
                null,
                null,
                null,
                null,
                "HTCondor " + version + " counts " + (knobOn ? "recently used " : "")
                        + "page cache in MemoryUsage, and Slotwarden lets cache grow past the request. "
                        + (usedHere
                                ? "This startd's PREEMPT or WANT_HOLD tests that figure, so it may evict jobs for their cache."
                                : "A SYSTEM_PERIODIC_HOLD or periodic_hold that tests that figure may hold jobs for their cache."),
                hasKnob && !knobOn
                        ? "Set CGROUP_IGNORE_CACHE_MEMORY, which leaves out most of the cache, or upgrade HTCondor."
                        : "Take MemoryUsage out of such expressions, or upgrade HTCondor to 23.0.19, 23.10.19, 24.0.3, 24.3 or later.",
                new Evidence()
                        .with("condorVersion", version)
                        .with("knob", hasKnob && !knobOn ? "CGROUP_IGNORE_CACHE_MEMORY" : null)
                        .build());
    }

    private static boolean atLeast(int[] version, int... least) {
        return Arrays.compare(version, least) >= 0;
    }

    private static boolean onLine(int[] version, int major, int minor, int patch) {
        return version[0] == major && version[1] == minor && version[2] >= patch;
    }
}
