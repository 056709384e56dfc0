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
 * @param requestMiB zero if it is unknown, as is the peak
 * @param truePeak whether the peak is Slotwarden's, which has no page cache in it
 * @param enforced whether it ran under Slotwarden's limit, and not HTCondor's
 * @param heldForMemory whether its present or its last hold was for memory
 * @param siteHold the kind of that hold, if it was by a rule of the site's or the job's own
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
    /** How its last run ended. */
    public enum End {
        /** It has not run, or runs now. */
        NONE,
        SUCCEEDED,
        /** A limit or a rule stopped it for its memory. */
        OUT_OF_MEMORY,
        /** It was held for memory while it was within its request. */
        WITHIN_REQUEST,
        /** It crashed, or was held or removed for another reason. */
        OTHER
    }

    private static final int REMOVED = 3;
    private static final int COMPLETED = 4;
    private static final int HELD = 5;
    private static final int DISK_SUBCODE = 104;
    private static final int MEMORY_SUBCODE = 102;
    /** Holds by a job's own rule, by the startd and by the schedd's rule. Any other has a cause of its own. */
    private static final Set<Long> BY_RULE = Set.of(3L, 21L, 26L);
    /** The kernel's peak, with cache, in HTCondor's reason for a hold with code 34. */
    private static final Pattern LAST_MEASURED = Pattern.compile("(?:Last measured|Peak) usage: (\\d{1,9}) megabytes");
    /** The submit node's clock and the execute node's may differ, and an input transfer can come between the two starts. */
    private static final long SAME_START_SECONDS = 60;

    public static JobUsage of(JobAd ad) {
        // An ad keeps the figures of an earlier run, if its last was on a node that gives none.
        Long measuredFrom = ad.number(Attribute.SlotwardenStartUsage);
        boolean current = measuredFrom == null
                || measuredFrom
                        >= requireNonNullElse(ad.number(Attribute.JobCurrentStartDate), 0L) - SAME_START_SECONDS;
        long own = current ? ad.amount(1, Attribute.SlotwardenMemoryUsage) : 0;
        long polled = ad.amount(1024, Attribute.ImageSize_RAW, Attribute.ImageSize);
        // At an OOM kill the starter sends the peak of its own polls, but not our latest figure.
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

    /** HTCondor's own reason quotes a whole rule, which may test other things too. */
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
     * A sample can miss a sudden rise, so a low peak is no proof. One proof is the kernel's own peak in the hold reason, though
     * HTCondor 25 gives the limit there, whatever the job used.
     *
     * @param lowUnderOurLimit the other proof: at Slotwarden's limit a job stays frozen until the starter has polled its memory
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

    /** Of its submit node, since an ad does not say what the execute node ran. */
    public @Nullable CondorVersion version() {
        return CondorVersion.find(ad.text(Attribute.CondorVersion));
    }

    /** Whether it finished only when it was run again with more. */
    boolean retried() {
        return end == End.SUCCEEDED && heldForMemory;
    }

    /** @return null for a job that says nothing of what it needs */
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
