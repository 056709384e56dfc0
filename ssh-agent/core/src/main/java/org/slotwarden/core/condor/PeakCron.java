package org.slotwarden.core.condor;

import static java.util.Objects.requireNonNullElse;

import org.jspecify.annotations.Nullable;
import org.slotwarden.protocol.wire.Wire;

/**
 * The STARTD_CRON job that puts each job's peak in its own ad. The startd merges the figures into the job's slot, and the starter
 * copies into the job's ad every attribute named in any cron job's METRICS.
 */
public final class PeakCron {
    public static final String FILE = "peaks.ad";
    static final String NAME = "SLOTWARDEN_PEAKS";

    private PeakCron() {}

    /**
     * Why this startd must get no peaks, or null. A peak that reached the job's ad minutes late would pass for the true one, and
     * the owner would be advised too small a request.
     */
    public static @Nullable String obstacle(CondorVersion version) {
        return version.updatesOneSlotForCron()
                ? null
                : "HTCondor " + version
                        + " cannot update one job's ad promptly, which needs 24.0.21, 24.12.21, 25.0.11, 25.11 or later";
    }

    /** METRICS is set on a second cron job that never runs: a cron job with METRICS keeps its figures from one job to the next. */
    static String lines() {
        return """
%1$s = $(%1$s) %2$s SLOTWARDEN_NAMES
STARTD_CRON_%2$s_EXECUTABLE = /usr/bin/tail
STARTD_CRON_%2$s_ARGS = -q -n 0 -F %3$s/%4$s
STARTD_CRON_%2$s_MODE = WaitForExit
STARTD_CRON_%2$s_PERIOD = 5
STARTD_CRON_SLOTWARDEN_NAMES_EXECUTABLE = /bin/true
STARTD_CRON_SLOTWARDEN_NAMES_MODE = OnDemand
STARTD_CRON_SLOTWARDEN_NAMES_METRICS = PEAK:SlotwardenMemory, PEAK:SlotwardenStart, PEAK:SlotwardenLimit""".formatted(HealthCron.JOB_LIST, NAME, Wire.RUN_DIRECTORY, FILE);
    }

    /** @param limitMiB null unless the job runs under Slotwarden's limit */
    public static String ad(String slot, String globalJobId, long startSeconds, long peakMiB, @Nullable Long limitMiB) {
        return "SlotMergeConstraint = TARGET.JobStart =?= " + startSeconds + " && "
                + JobMatch.of("TARGET.GlobalJobId", globalJobId)
                + "\nSlotwardenMemoryUsage = " + peakMiB + "\nSlotwardenStartUsage = " + startSeconds
                + "\nSlotwardenLimitUsage = " + requireNonNullElse(limitMiB, 0L)
                + "\n- " + slot.replaceAll("\\W", "_") + " update:true\n";
    }
}
