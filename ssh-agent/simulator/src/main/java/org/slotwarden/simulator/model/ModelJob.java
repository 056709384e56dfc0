package org.slotwarden.simulator.model;

import static org.slotwarden.protocol.text.Sizes.MIB;

import org.jspecify.annotations.Nullable;
import org.slotwarden.core.condor.Job;
import org.slotwarden.core.sample.SlotCgroup;
import org.slotwarden.core.sample.SlotMemory;
import org.slotwarden.core.sample.SlotStatus;
import org.slotwarden.core.sample.Starter;
import org.slotwarden.protocol.model.KernelLimits;
import org.slotwarden.protocol.model.Limit;

/** One simulated job with its cgroup. Guarded by its {@link ModelKernel}. */
public final class ModelJob {
    final Workload workload;
    final Job job;
    final SlotCgroup cgroup;
    final Starter starter;
    long privateBytes;
    long sharedBytes;
    long cacheBytes;
    long peakBytes;
    long ranMillis;
    long oomKills;
    volatile Limit limit;
    volatile Limit swapLimit = Limit.UNLIMITED;
    volatile boolean frozen;
    volatile @Nullable String fate;

    ModelJob(Workload workload, Job job, SlotCgroup cgroup, Starter starter, Limit limit) {
        this.workload = workload;
        this.job = job;
        this.cgroup = cgroup;
        this.starter = starter;
        this.limit = limit;
    }

    public String id() {
        return job.id();
    }

    /** Null while it runs; then "completed", "oom-killed", "requeued", or "held: " and the reason. */
    public @Nullable String fate() {
        return fate;
    }

    public Limit limit() {
        return limit;
    }

    public boolean frozen() {
        return frozen;
    }

    int pid() {
        return starter.pid() + 2;
    }

    long usedBytes() {
        return privateBytes + sharedBytes;
    }

    boolean hung() {
        return workload.hangAfterSeconds() >= 0 && ranMillis >= workload.hangAfterSeconds() * 1000;
    }

    /** Lets it run, within its limit as far as dropping cache allows. */
    void run(long millis) {
        if (frozen) return;
        if (!hung()) {
            long growth = workload.mibPerSecond() * MIB * millis / 1000;
            privateBytes = Math.min(workload.privateMiB() * MIB, privateBytes + growth);
            sharedBytes = Math.min(workload.sharedMiB() * MIB, sharedBytes + growth);
            cacheBytes = Math.min(workload.cacheMiB() * MIB, cacheBytes + growth);
        }
        ranMillis += millis;
        cacheBytes = Math.max(0, Math.min(cacheBytes, limit.bytes() - usedBytes()));
        peakBytes = Math.max(peakBytes, usedBytes() + cacheBytes);
    }

    SlotMemory memory() {
        return new SlotMemory(
                privateBytes, sharedBytes, cacheBytes, 0L, 0L, 0L, usedBytes() + cacheBytes, cacheBytes, 0);
    }

    KernelLimits limits() {
        return new KernelLimits(limit, swapLimit, null, Limit.UNLIMITED);
    }

    SlotStatus status() {
        return new SlotStatus(limits(), peakBytes, 0.0, oomKills, oomKills, oomKills, frozen);
    }
}
