package org.slotwarden.core.condor.jobs;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.condor.CondorVersion;
import org.slotwarden.core.condor.jobs.JobAd.Attribute;
import org.slotwarden.protocol.model.ClassPeaks;

/**
 * What one job's ad shows of its memory.
 *
 * @param requestMiB zero if unknown; likewise {@code peakMiB}
 * @param truePeak whether Slotwarden measured the peak, in which case it excludes page cache
 * @param enforced whether the job ran under Slotwarden's limit rather than HTCondor's
 * @param heldForMemory whether the job's current or last hold was for memory
 * @param siteHold the kind of memory hold, if a rule of the site or of the job caused it
 */
public record JobUsage(
        JobAd ad,
        long requestMiB,
        long peakMiB,
        boolean truePeak,
        boolean enforced,
        End end,
        boolean heldForMemory,
        @Nullable MemoryHold siteHold) {
    /** How the job's last run ended. */
    public enum End {
        /** The job has not run, or is running. */
        NONE,
        SUCCEEDED,
        /** A limit or a rule stopped the job for its memory use. */
        OUT_OF_MEMORY,
        /** The job was held for memory although it was within its request. */
        WITHIN_REQUEST,
        /** The job crashed, or was held or removed for another reason. */
        OTHER
    }

    private static final int REMOVED = 3;
    private static final int COMPLETED = 4;
    private static final int HELD = 5;
    private static final int DISK_SUBCODE = 104;
    private static final int MEMORY_SUBCODE = 102;
    /** The hold codes of a job's own rule, the startd and the schedd's rule. Every other code names a specific cause. */
    private static final Set<Long> BY_RULE = Set.of(3L, 21L, 26L);
    /** The kernel's peak, with cache, in HTCondor's reason for a hold with code 34. */
    private static final Pattern LAST_MEASURED = Pattern.compile("(?:Last measured|Peak) usage: (\\d{1,9}) megabytes");
    /** The submit node's clock and the execute node's may differ, and an input transfer can come between the two starts. */
    private static final long SAME_START_SECONDS = 60;

    public static JobUsage of(JobAd ad) {
        // If the last run was on a node that publishes no peaks, the ad still has an earlier run's figures.
        Long measuredFrom = ad.number(Attribute.SlotwardenStartUsage);
        boolean current = measuredFrom == null
                || measuredFrom
                        >= requireNonNullElse(ad.number(Attribute.JobCurrentStartDate), 0L) - SAME_START_SECONDS;
        long own = current ? ad.amount(1, Attribute.SlotwardenMemoryUsage) : 0;
        long polled = ad.amount(1024, Attribute.ImageSize_RAW, Attribute.ImageSize);
        // At an OOM kill the starter sends the peak that it polled, but not Slotwarden's latest figure.
        CondorVersion version = CondorVersion.find(ad.text(Attribute.CondorVersion));
        if (own > 0 && ad.is(Attribute.HoldReasonCode, 34) && version != null && !version.countsCache(2))
            own = Math.max(own, polled);
        long peak = own > 0 ? own : ad.amount(1, Attribute.MemoryUsage);
        // The schedd rounds ResidentSetSize up by as much as a quarter, and keeps the true figure beside it.
        if (peak == 0) peak = ad.amount(1024, Attribute.ResidentSetSize_RAW, Attribute.ResidentSetSize);
        long request = ad.amount(1, Attribute.RequestMemory, Attribute.MemoryProvisioned);
        boolean enforced = own > 0 && ad.amount(1, Attribute.SlotwardenLimitUsage) > 0;

        boolean held = ad.has(Attribute.HoldReasonCode);
        long code = requireNonNullElse(ad.number(held ? Attribute.HoldReasonCode : Attribute.LastHoldReasonCode), 0L);
        Long subcode = ad.number(held ? Attribute.HoldReasonSubCode : Attribute.LastHoldReasonSubCode);
        String reason = holdReason(ad);
        boolean nearRequest = peak >= request * 0.9;
        boolean stock = code == 34
                ? !Objects.equals(subcode, (long) DISK_SUBCODE)
                        && !reason.toLowerCase(Locale.ROOT).contains("disk")
                : code == 21 && Objects.equals(subcode, (long) MEMORY_SUBCODE);
        boolean byRule = !stock
                && BY_RULE.contains(code)
                && (reason.isEmpty() ? code == 21 && nearRequest : blamesMemory(reason, nearRequest));

        MemoryHold siteHold = byRule && !reason.isEmpty()
                ? new MemoryHold(code, MemoryHold.OTHER_CAUSES.matcher(reason).find())
                : null;

        End end = end(ad, stock || byRule, nearRequest);
        if (end == End.OUT_OF_MEMORY
                && code == 34
                && stayedWithin(request, own, enforced && polled < request * 0.9, reason)) end = End.WITHIN_REQUEST;
        return new JobUsage(ad, request, peak, own > 0, enforced, end, stock || byRule, siteHold);
    }

    static String holdReason(JobAd ad) {
        return requireNonNullElse(
                ad.text(ad.has(Attribute.HoldReasonCode) ? Attribute.HoldReason : Attribute.LastHoldReason), "");
    }

    /** HTCondor's default reason quotes the whole rule, which may test more than memory. */
    private static boolean blamesMemory(String reason, boolean nearRequest) {
        return MemoryHold.MEMORY.matcher(reason).find()
                && (nearRequest
                        || !(MemoryHold.OTHER_CAUSES.matcher(reason).find() || reason.contains("evaluated to")));
    }

    private static End end(JobAd ad, boolean heldForMemory, boolean nearRequest) {
        if (ad.is(Attribute.JobStatus, COMPLETED) || !ad.has(Attribute.JobStatus)) {
            boolean signalled = ad.isTrue(Attribute.ExitBySignal)
                    || (!ad.has(Attribute.ExitBySignal) && ad.has(Attribute.ExitSignal));
            // A shell gives 137 for a child that died of SIGKILL.
            boolean killed = signalled ? ad.is(Attribute.ExitSignal, 9) : ad.is(Attribute.ExitCode, 137);
            if (killed && nearRequest) return End.OUT_OF_MEMORY;
            return signalled || requireNonNullElse(ad.number(Attribute.ExitCode), 0L) != 0 ? End.OTHER : End.SUCCEEDED;
        }
        if (!ad.is(Attribute.JobStatus, REMOVED) && !ad.is(Attribute.JobStatus, HELD)) return End.NONE;
        String removal = requireNonNullElse(ad.text(Attribute.RemoveReason), "");
        return heldForMemory || (!removal.startsWith("via condor_rm") && blamesMemory(removal, nearRequest))
                ? End.OUT_OF_MEMORY
                : End.OTHER;
    }

    /**
     * A low sampled peak is no proof, as sampling can miss a sudden rise. A low kernel peak in the hold reason is proof, though
     * HTCondor 25 prints the limit there, whatever the job used.
     *
     * @param lowUnderOurLimit also proof: a job at Slotwarden's limit stays frozen until the starter has polled its memory
     */
    private static boolean stayedWithin(long requestMiB, long ownMiB, boolean lowUnderOurLimit, String reason) {
        Matcher kernel = LAST_MEASURED.matcher(reason);
        long measuredMiB = kernel.find() ? Long.parseLong(kernel.group(1)) : 0;
        return ownMiB > 0
                && ownMiB < requestMiB * 0.9
                && (lowUnderOurLimit || (measuredMiB > 0 && measuredMiB < requestMiB * 0.9));
    }

    public long seconds() {
        return ad.amount(1, Attribute.LastRemoteWallClockTime, Attribute.RemoteWallClockTime, Attribute.CommittedTime);
    }

    public int cores() {
        return (int) Math.max(1, ad.amount(1, Attribute.RequestCpus, Attribute.CpusProvisioned));
    }

    /** The submit node's version. A job ad does not give the execute node's. */
    public @Nullable CondorVersion version() {
        return CondorVersion.find(ad.text(Attribute.CondorVersion));
    }

    /** Whether the job succeeded after an earlier hold for memory. */
    boolean retried() {
        return end == End.SUCCEEDED && heldForMemory;
    }

    /** @return null if the ad does not show how much memory the job needs */
    @Nullable
    ClassPeaks peaks(boolean peakHasCache) {
        boolean stopped = end == End.OUT_OF_MEMORY;
        if (requestMiB == 0 || !(stopped || (end == End.SUCCEEDED && peakMiB > 0))) return null;
        Long submitted = ad.number(Attribute.QDate);
        Long millis = submitted == null ? null : submitted * 1000;
        long readMiB = mib(Attribute.BlockReadKbytes);
        long filesMiB = Math.max(
                Math.max(
                        mib(ad.has(Attribute.DiskUsage_RAW) ? Attribute.DiskUsage_RAW : Attribute.DiskUsage),
                        requireNonNullElse(ad.number(Attribute.TransferInputSizeMB), 0L)),
                readMiB + mib(Attribute.BlockWriteKbytes));
        return new ClassPeaks(
                ad.text(Attribute.Owner),
                null,
                ad.name(),
                List.of(new ClassPeaks.Bin(
                        requestMiB,
                        stopped ? Math.max(peakMiB, requestMiB) : peakMiB,
                        stopped,
                        1,
                        Math.max(1, seconds()))),
                cores(),
                millis,
                millis,
                enforced ? null : Long.valueOf(peakHasCache && !truePeak ? 0 : filesMiB),
                null);
    }

    private long mib(Attribute kib) {
        return Math.max(0, requireNonNullElse(ad.number(kib), 0L)) / 1024;
    }
}
