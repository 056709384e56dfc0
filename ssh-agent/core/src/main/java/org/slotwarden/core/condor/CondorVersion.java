package org.slotwarden.core.condor;

import static java.util.Objects.requireNonNullElse;

import java.util.Arrays;
import java.util.Comparator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** How an HTCondor release behaves. LTS and feature lines were fixed separately, so most checks compare several versions. */
public record CondorVersion(int major, int minor, int patch) {
    /** retry_request_memory appeared in 25.2.1, but misread a list of sizes before this version. */
    public static final CondorVersion MEMORY_RETRIES = new CondorVersion(25, 6, 1);

    private static final Pattern NUMBERS = Pattern.compile("(\\d{1,4})\\.(\\d{1,4})\\.(\\d{1,4})");

    public static @Nullable CondorVersion find(@Nullable String text) {
        Matcher match = NUMBERS.matcher(requireNonNullElse(text, ""));
        return match.find()
                ? new CondorVersion(
                        Integer.parseInt(match.group(1)),
                        Integer.parseInt(match.group(2)),
                        Integer.parseInt(match.group(3)))
                : null;
    }

    public boolean makesCgroups(int cgroupVersion) {
        return cgroupVersion == 1 || atLeast(10, 2, 0);
    }

    /** Whether page cache is part of a job's MemoryUsage. */
    public boolean countsCache(int cgroupVersion) {
        boolean fixed = atLeast(24, 3, 0) || onLine(24, 0, 3) || onLine(23, 10, 19) || onLine(23, 0, 19);
        return !fixed && atLeast(10, cgroupVersion == 1 ? 5 : 2, 0);
    }

    /** Whether CGROUP_IGNORE_CACHE_MEMORY exists, and is off. */
    public boolean couldIgnoreCache(int cgroupVersion, @Nullable Boolean configured) {
        return hasCacheKnob(cgroupVersion) && !ignoresCache(cgroupVersion, configured);
    }

    public boolean ignoresCache(int cgroupVersion, @Nullable Boolean configured) {
        return hasCacheKnob(cgroupVersion) && (configured != null ? configured : !equals(new CondorVersion(23, 9, 6)));
    }

    private boolean hasCacheKnob(int cgroupVersion) {
        return cgroupVersion == 2 && (atLeast(23, 9, 6) || onLine(23, 0, 16));
    }

    /** Whether STARTER_ALWAYS_HOLD_ON_OOM exists. Older versions rerun an OOM victim that used under 90% of its slot. */
    public boolean holdsEveryOomVictim() {
        return atLeast(24, 2, 1) || onLine(24, 0, 2) || onLine(23, 10, 19) || onLine(23, 0, 19);
    }

    /** Until 10.4, "soft" set limits, and on v1 the starter switched the OOM killer off. */
    public boolean hasSoftPolicy() {
        return !atLeast(10, 5, 0);
    }

    /** Whether condor_status -snapshot shows a startd's own copies of its policy and its jobs' ads. */
    public boolean hasSnapshots() {
        return atLeast(9, 0, 0);
    }

    /** Whether a hold with a subcode of -1000 or less becomes an eviction with a reason. Older versions hold the job. */
    public boolean evictsWithReason() {
        return atLeast(25, 2, 1);
    }

    /**
     * Whether a cron job's "update:true" refreshes the slots that its ad is for, and no others. Older versions resend every
     * slot's ad to the collector, or (from 23.7 until a fix in 25.7) refresh no slot before the startd's next regular update.
     */
    public boolean updatesOneSlotForCron() {
        return atLeast(25, 11, 0) || onLine(25, 0, 11) || onLine(24, 12, 21) || onLine(24, 0, 21);
    }

    public boolean retriesWithMoreMemory() {
        return atLeast(MEMORY_RETRIES.major, MEMORY_RETRIES.minor, MEMORY_RETRIES.patch);
    }

    /** Whether CGROUP_HARD_MEMORY_LIMIT_EXPR has any effect. */
    public boolean hasCustomPolicy() {
        return (atLeast(9, 0, 0) && hasSoftPolicy()) || atLeast(23, 2, 0) || onLine(23, 0, 2);
    }

    /** @param configured DISABLE_SWAP_FOR_JOB, or null if unset. The knob affects only jobs that have a limit */
    public boolean disablesSwap(int cgroupVersion, @Nullable Boolean configured) {
        boolean works = cgroupVersion == 2
                ? atLeast(23, 2, 0) || onLine(23, 0, 2)
                : atLeast(25, 10, 1) || (atLeast(9, 0, 0) && hasSoftPolicy());
        return works && (configured != null ? configured : atLeast(24, 7, 3));
    }

    public boolean hardByDefault() {
        return atLeast(10, 8, 0);
    }

    public boolean letsOomVictimsComplete(int cgroupVersion) {
        return cgroupVersion == 1 && (equals(new CondorVersion(24, 0, 7)) || equals(new CondorVersion(24, 7, 3)));
    }

    public static final Comparator<CondorVersion> ORDER = Comparator.comparingInt(CondorVersion::major)
            .thenComparingInt(CondorVersion::minor)
            .thenComparingInt(CondorVersion::patch);

    private boolean atLeast(int... least) {
        return Arrays.compare(new int[] {major, minor, patch}, least) >= 0;
    }

    private boolean onLine(int lineMajor, int lineMinor, int fromPatch) {
        return major == lineMajor && minor == lineMinor && patch >= fromPatch;
    }

    @Override
    public String toString() {
        return major + "." + minor + "." + patch;
    }
}
