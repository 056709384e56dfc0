package org.slotwarden.simulator.model;

import static org.slotwarden.protocol.text.Sizes.MIB;

import com.fasterxml.jackson.databind.node.ObjectNode;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.policy.HoldCode;
import org.slotwarden.core.sample.Job;
import org.slotwarden.core.sample.PageCount;
import org.slotwarden.core.sample.SlotCgroup;
import org.slotwarden.core.sample.SlotMemory;
import org.slotwarden.core.sample.SlotStatus;
import org.slotwarden.core.sample.Starter;
import org.slotwarden.protocol.model.KernelLimits;
import org.slotwarden.protocol.model.Limit;
import org.slotwarden.protocol.wire.Wire;

/** One simulated job with its cgroup. Guarded by its {@link ModelKernel}. */
public final class ModelJob {
    /** How the job's private memory appears in the cgroup's counters. */
    public enum Pages {
        PLAIN,
        /** All private memory was freed with MADV_FREE, and then written again. */
        REUSED,
        /** All private memory is really a file that the job has locked. */
        LOCKED,
        /** Private memory is plain, and the job's cache is instead memory freed with MADV_FREE and not written again. */
        HANDED_BACK,
        /** Private memory is plain, and a process outside the job has locked the job's cache. */
        LOCKED_BY_ANOTHER
    }

    final Workload workload;
    final Job job;
    SlotCgroup cgroup;
    final Starter starter;
    long privateBytes;
    long sharedBytes;
    long cacheBytes;

    /** The part of the job's private memory that is in swap. */
    long swappedBytes;

    /** The part of {@link #swappedBytes} that must be paged back in before the job can continue. */
    long parkedBytes;
    /** The job's private memory in each ten seconds of its run, or null to use {@link #wantedBytes}. */
    int @Nullable [] curveMiB;
    /** How long the job takes to save its state after a soft kill. */
    long exitMillis;
    /** How long the job had run when it got the soft kill; negative until then. */
    long signalledAtMillis = -1;
    /** The memory that a driver holds for the job. */
    long driverBytes;

    long sandboxBytes;
    int exitStatus;
    long peakBytes;
    long ranMillis;
    long oomKills;
    long rereadBytes;
    /** The memory that the job allocated while outside its cgroup, which stays charged elsewhere. */
    long unchargedBytes;

    /** How many equal payloads a pilot runs, each in a cgroup of its own. */
    int payloads;

    long wantedBytes;
    Pages pages = Pages.PLAIN;
    ModelHang hang = ModelHang.NFS;

    boolean hasCgroup = true;
    boolean limitsReadable = true;
    boolean outside;
    boolean oomKillerOff;
    boolean waitsAtLimit;
    boolean cacheIgnored;
    boolean refusesFreezes;
    boolean hangOver;
    HoldCode awaitedCode = HoldCode.OWN;

    /** The job ad's attributes that the owner wrote. */
    final ObjectNode ad = Wire.JSON.createObjectNode();

    @Nullable
    HoldCode heldWith;

    Limit high = Limit.UNLIMITED;
    volatile Limit limit;
    volatile Limit swapLimit = Limit.UNLIMITED;
    volatile boolean frozen;
    long memoryReads;
    volatile @Nullable String fate;

    ModelJob(Workload workload, Job job, SlotCgroup cgroup, Starter starter, Limit limit) {
        this.workload = workload;
        this.job = job;
        this.cgroup = cgroup;
        this.starter = starter;
        this.limit = limit;
        wantedBytes = workload.privateMiB() * MIB;
    }

    public String id() {
        return job.id();
    }

    /** Null while the job runs; then "completed", "oom-killed", "requeued", "removed", or "held: " and the reason. */
    public @Nullable String fate() {
        return fate;
    }

    /** The run id that the agent assigns while the job is in its cgroup. */
    public String runId() {
        return cgroup.inode() + "-" + starter.pid() + "-" + starter.startTicks();
    }

    public SlotCgroup cgroup() {
        return cgroup;
    }

    public Limit limit() {
        return limit;
    }

    /** How many times the job's memory has been read in full, not counting samples. */
    public long memoryReads() {
        return memoryReads;
    }

    /** How long the job has run, excluding time spent frozen or paging back in. */
    public long ranMillis() {
        return ranMillis;
    }

    public long requestBytes() {
        return workload.requestMiB() * MIB;
    }

    /** Whether the job has been sent its soft kill. */
    public boolean vacating() {
        return signalledAtMillis >= 0;
    }

    public boolean frozen() {
        return frozen;
    }

    int pid() {
        return starter.pid() + 2;
    }

    /** The memory that the job really needs, whatever the cgroup's counters say. */
    public long usedBytes() {
        return privateBytes + sharedBytes + driverBytes;
    }

    public long swappedBytes() {
        return swappedBytes;
    }

    long residentBytes() {
        return usedBytes() - swappedBytes;
    }

    long chargedUsedBytes() {
        return residentBytes() - unchargedBytes;
    }

    /** The kernel function in which the job waits in D state, or null. */
    @Nullable
    String blockedIn() {
        return waitsAtLimit
                ? "mem_cgroup_oom_synchronize"
                : chargedUsedBytes() > high.bytes()
                        ? "mem_cgroup_handle_over_high"
                        : hung() ? hang.waitChannel() : null;
    }

    boolean hung() {
        return !hangOver && workload.hangAfterSeconds() >= 0 && ranMillis >= workload.hangAfterSeconds() * 1000;
    }

    /** Advances the job by this time, dropping cache as needed to stay within the limit. */
    void run(long millis, long swapBytesPerSecond) {
        if (frozen) return;
        if (parkedBytes > 0) {
            long back = Math.min(parkedBytes, Math.max(1, swapBytesPerSecond * millis / 1000));
            parkedBytes -= back;
            swappedBytes -= back;
            return;
        }
        if (curveMiB != null) wantedBytes = curveMiB[(int) Math.min(curveMiB.length - 1, ranMillis / 10_000)] * MIB;
        if (blockedIn() == null) {
            long before = privateBytes;
            long growth = workload.mibPerSecond() * MIB * millis / 1000;
            privateBytes = Math.min(wantedBytes, privateBytes + growth);
            sharedBytes = Math.min(workload.sharedMiB() * MIB, sharedBytes + growth);
            cacheBytes = Math.min(workload.cacheMiB() * MIB, cacheBytes + growth);
            swappedBytes = Math.min(swappedBytes, privateBytes);
            unchargedBytes =
                    Math.min(privateBytes, unchargedBytes + (outside ? Math.max(0, privateBytes - before) : 0));
            if (workload.cacheMiB() * MIB > 2 * Math.min(1L << 50, limit.bytes() - chargedUsedBytes()))
                rereadBytes += growth;
        }
        if (oomKillerOff && chargedUsedBytes() > limit.bytes()) {
            privateBytes -= chargedUsedBytes() - limit.bytes();
            waitsAtLimit = true;
        }
        ranMillis += millis;
        cacheBytes = Math.max(0, Math.min(cacheBytes, limit.bytes() - chargedUsedBytes()));
        peakBytes = Math.max(peakBytes, usedBytes() + cacheBytes);
    }

    SlotMemory memory() {
        long own = privateBytes - unchargedBytes - swappedBytes;
        long lazy = pages == Pages.REUSED ? own : pages == Pages.HANDED_BACK ? cacheBytes : 0;
        long locked = pages == Pages.LOCKED ? own : pages == Pages.LOCKED_BY_ANOTHER ? cacheBytes : 0;
        long cache = pages == Pages.HANDED_BACK || pages == Pages.LOCKED_BY_ANOTHER ? 0 : cacheBytes;
        return new SlotMemory(
                own + cacheBytes - cache - locked,
                sharedBytes,
                cache,
                0L,
                driverBytes,
                swappedBytes,
                chargedUsedBytes() + cacheBytes,
                cache + lazy,
                0,
                lazy,
                locked,
                driverBytes);
    }

    PageCount countPages() {
        return new PageCount(
                memory(), pages == Pages.HANDED_BACK ? cacheBytes : 0, pages == Pages.LOCKED ? privateBytes : 0);
    }

    KernelLimits limits() {
        return limitsReadable ? new KernelLimits(limit, swapLimit, null, high) : KernelLimits.UNKNOWN;
    }

    SlotStatus status() {
        return new SlotStatus(limits(), peakBytes, 0.0, oomKills, oomKills, oomKills, frozen);
    }

    /** The code with which the startd held the job for its memory, or null. */
    public @Nullable HoldCode heldWith() {
        return heldWith;
    }
}
