package org.slotwarden.simulator.model;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;
import static org.slotwarden.protocol.text.Sizes.MIB;

import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.condor.CondorConfig;
import org.slotwarden.core.condor.CondorVersion;
import org.slotwarden.core.condor.Knob;
import org.slotwarden.core.oom.KernelRecord;
import org.slotwarden.core.sample.BlockedThread;
import org.slotwarden.core.sample.EndedJob;
import org.slotwarden.core.sample.Job;
import org.slotwarden.core.sample.NodeFacts;
import org.slotwarden.core.sample.SlotCgroup;
import org.slotwarden.core.sample.Starter;
import org.slotwarden.daemon.node.Signals;
import org.slotwarden.daemon.node.SystemJournal;
import org.slotwarden.daemon.runtime.Scheduler;
import org.slotwarden.protocol.model.Limit;

/** Models a kernel's memory management: jobs grow, cache is reclaimed, and the OOM killer logs its victims. */
public final class ModelKernel implements Signals {
    private static final String BASE = "/system.slice/condor.service/htcondor/condor_var_lib_condor_execute_";
    private static final long UPTIME_AT_START_MILLIS = 86_400_000;
    private static final int MAX_ENDED_RUNS = 1000;

    final NodeFacts facts;
    final long totalBytes;
    final Map<SlotCgroup, ModelJob> jobs = new LinkedHashMap<>();
    final Map<String, Long> services = new HashMap<>(Map.of("condor.service", 180 * MIB, "sshd.service", 12 * MIB));
    final Map<String, Limit> serviceLimits = new ConcurrentHashMap<>();
    final List<BlockedThread> hungServices = new CopyOnWriteArrayList<>();
    final Deque<EndedJob> ended = new ArrayDeque<>();
    final long swapBytes;
    private long swapBytesPerSecond = 200 * MIB;
    private long swappedMillis;
    volatile boolean systemdRefuses;
    volatile long scratchFreeBytes = ModelFaults.SCRATCH_BYTES;
    long oomKills;

    private final Scheduler clock;
    final CondorVersion version;
    final Set<SlotCgroup> leftovers = new LinkedHashSet<>();
    private final ModelFreezes freezes;

    /** Leftover cgroups that still have their limits, modelled as jobs that use no memory. */
    private final Map<SlotCgroup, ModelJob> emptied = new HashMap<>();

    private final Map<SlotCgroup, Runnable> limitListeners = new HashMap<>();
    private boolean reusing;
    private final ModelConfig config;
    final ModelKernelLog log = new ModelKernelLog(this::uptimeMillis);
    private final List<SystemJournal.Entry> lastBoot = new CopyOnWriteArrayList<>();
    private Consumer<SystemJournal.Entry> killersListener = entry -> {};
    private Runnable cgroupListener = () -> {};
    private long advancedMillis;
    private int started;

    public ModelKernel(String host, NodeSetup setup, Scheduler scheduler) {
        totalBytes = setup.totalBytes();
        swapBytes = setup.swapBytes();
        version = setup.version();
        config = new ModelConfig(setup.siteConfig());
        clock = scheduler;
        freezes = new ModelFreezes(this, scheduler);
        advancedMillis = scheduler.steadyMillis();
        facts = new NodeFacts(
                host,
                setup.cgroupVersion(),
                "simulated",
                "simulated",
                scheduler.epochMillis() - uptimeMillis(),
                16,
                List.of());
        scheduler.lane("kernel").every(0, 250, this::advance);
    }

    /** Starts a job in the first free slot. */
    public synchronized ModelJob start(Workload workload, String jobId) {
        advance();
        Set<String> taken =
                jobs.values().stream().map(job -> job.job.slotName()).collect(toSet());
        String slot = IntStream.iterate(1, n -> n + 1)
                .mapToObj(n -> "slot1_" + n + "@" + facts.host())
                .filter(name -> !taken.contains(name))
                .findFirst()
                .orElseThrow();
        long nowSeconds = clock.epochMillis() / 1000;
        started++;
        CondorConfig knobs = config.read();
        boolean hasCgroup = !knobs.text(Knob.BASE_CGROUP).isEmpty();
        Limit siteLimit = hasCgroup ? config.limitFor(workload.requestMiB()) : null;
        ModelJob last = emptied.values().stream()
                .filter(old -> old.job.slotName().equals(slot))
                .findFirst()
                .orElse(null);
        ModelJob job = new ModelJob(
                workload,
                new Job(
                        slot,
                        jobId,
                        "submit.example.org#" + jobId + "#" + nowSeconds,
                        workload.owner() + "@example.org",
                        workload.group() + "." + workload.owner() + "@example.org",
                        nowSeconds,
                        workload.requestMiB() * MIB,
                        1),
                last != null ? last.cgroup : new SlotCgroup(BASE + slot, 4000 + started),
                new Starter(last != null ? last.starter.pid() : 20_000 + started * 7, uptimeMillis() / 10, false),
                siteLimit != null ? siteLimit : last != null ? last.limit : Limit.UNLIMITED);
        emptied.remove(job.cgroup);
        if (siteLimit != null
                && swapBytes > 0
                && !knobs.text("DISABLE_SWAP_FOR_JOB").equals("false")) job.swapLimit = new Limit(0);
        job.hasCgroup = hasCgroup;
        job.outside = !hasCgroup;
        job.cacheIgnored = version.ignoresCache(
                requireNonNull(facts.cgroupVersion()), knobs.flag(Knob.CGROUP_IGNORE_CACHE_MEMORY));
        job.oomKillerOff = version.hasSoftPolicy();
        leftovers.removeIf(old -> old.path().equals(job.cgroup.path()));
        jobs.put(job.cgroup, job);
        cgroupListener.run();
        return job;
    }

    /** Advances a job as if it had already run for this long. */
    public synchronized void age(ModelJob job, long millis) {
        job.run(millis, swapBytesPerSecond);
    }

    /** From now on cgroups cannot be removed, so a slot's next job gets the same one, and the same process ids. */
    public synchronized void reuseCgroups() {
        reusing = true;
    }

    public synchronized void setPages(ModelJob job, ModelJob.Pages pages) {
        job.pages = pages;
    }

    /** Has a job grow or shrink to this much private memory. */
    public synchronized void resize(ModelJob job, long bytes) {
        advance();
        job.wantedBytes = bytes;
    }

    /** Has a driver hold this much for a job, as nvidia-uvm does for managed memory. */
    public synchronized void setDriverMemory(ModelJob job, long bytes) {
        advance();
        job.driverBytes = bytes;
    }

    public void setSystemdRefuses(boolean refuses) {
        systemdRefuses = refuses;
    }

    /** Writes a job's memory limit, as HTCondor does just after the job starts, and as the agent does later. */
    public synchronized void writeLimit(ModelJob job, Limit limit) {
        job.limit = limit;
        if (!fitsByPaging(job)) kill(job, false);
        limitListeners.getOrDefault(job.cgroup, () -> {}).run();
    }

    public ModelFreezes freezes() {
        return freezes;
    }

    /** Counts an OOM kill of a child process, which the job survives. */
    public synchronized void countOomKill(ModelJob job) {
        job.oomKills++;
    }

    public synchronized void refuseFreezes(ModelJob job, boolean refuses) {
        job.refusesFreezes = refuses;
    }

    /** Removes a job, as condor_rm does. */
    public synchronized void remove(ModelJob job) {
        end(job, "removed");
    }

    public synchronized void setLimitsReadable(ModelJob job, boolean readable) {
        job.limitsReadable = readable;
    }

    public ModelConfig config() {
        return config;
    }

    /** Moves a job out of its cgroup, as systemd does in a unit without Delegate=. */
    public synchronized void escape(ModelJob job) {
        job.outside = true;
    }

    /** Removes the cgroup that a job has left, and makes another of the same name. */
    public synchronized void renewCgroup(ModelJob job) {
        jobs.remove(job.cgroup);
        job.cgroup = new SlotCgroup(job.cgroup.path(), 4000 + ++started);
        job.limit = Limit.UNLIMITED;
        jobs.put(job.cgroup, job);
    }

    /** Makes a job a pilot, whose memory is that of its payloads. */
    public synchronized void runPayloads(ModelJob job, int payloads) {
        job.payloads = payloads;
    }

    /** Sets a job's memory.high. */
    public synchronized void throttle(ModelJob job, long highBytes) {
        job.high = new Limit(highBytes);
    }

    public synchronized void leaveCgroupBehind(String slot) {
        leftovers.add(new SlotCgroup(BASE + slot + "@" + facts.host(), 4000 + ++started));
    }

    public synchronized int jobCount() {
        return jobs.size();
    }

    public synchronized void setService(String name, long usedBytes) {
        services.put(
                name,
                Math.min(
                        usedBytes,
                        serviceLimits.getOrDefault(name, Limit.UNLIMITED).bytes()));
    }

    /** Sets where a job hangs once its {@code hangAfterSeconds} have passed. */
    public synchronized void setHang(ModelJob job, ModelHang hang) {
        job.hang = hang;
        if (hang == ModelHang.GPU)
            log.add("NVRM: Xid (PCI:0000:3b:00): 79, pid=" + job.pid() + ", name=" + job.workload.program()
                    + ", GPU has fallen off the bus.");
    }

    /** Has a process outside the jobs hang for good. */
    public void hangService(String name, ModelHang hang) {
        hungServices.add(new BlockedThread(
                900 + hungServices.size(), 900 + hungServices.size(), 1, name, hang.waitChannel(), 0L, false));
    }

    /** Kills a job that has bound itself to a NUMA node. */
    public synchronized void killOnNumaNode(ModelJob job) {
        log.header(job);
        log.add("CPU: 9 PID: " + job.pid() + " Comm: " + job.workload.program() + " Not tainted simulated");
        log.add("Node 1 Normal free:44000kB min:45000kB");
        killVictim(job, "MEMORY_POLICY,nodemask=1", job.privateBytes, true);
    }

    /** Kills a job whose limit is full of what memory.stat counts under this key, such as "sock". */
    public synchronized void killFilledBy(ModelJob job, String key) {
        long limitBytes = job.workload.requestMiB() * MIB;
        log.header(job);
        log.stats(
                job,
                limitBytes,
                limitBytes,
                "anon " + job.privateBytes + "\\x0a" + key + " " + (limitBytes - job.privateBytes));
        killVictim(job, "MEMCG,nodemask=(null)", job.privateBytes, false);
    }

    public synchronized void killBySystemdOomd(ModelJob job) {
        end(job, "completed");
        logAs(
                "systemd-oomd",
                "Killed " + job.cgroup.path()
                        + " due to memory pressure for /system.slice being 84.20% > 80.00% for > 20s with reclaim activity");
    }

    public synchronized void killByEarlyoom(ModelJob job) {
        logAs(
                "earlyoom",
                "sending SIGTERM to process " + job.pid() + " uid 1000 \"" + job.workload.program()
                        + "\": badness 900, VmRSS " + job.usedBytes() / MIB + " MiB");
        end(job, "completed");
        logAs("earlyoom", "process exited after 0.1 seconds");
    }

    public synchronized void logAs(String killer, String message) {
        killersListener.accept(new SystemJournal.Entry(clock.epochMillis(), killer, message));
    }

    /** Moves the kernel's log to the journal of the last boot. */
    public synchronized void rotateLog() {
        log.records()
                .forEach(record -> lastBoot.add(
                        new SystemJournal.Entry(facts.bootMillis() + record.uptimeMillis(), null, record.text())));
        log.clear();
    }

    /** Brings the jobs up to the present. */
    public synchronized void advance() {
        long millis = clock.steadyMillis() - advancedMillis;
        if (millis <= 0) return;
        advancedMillis += millis;
        for (ModelJob job : List.copyOf(jobs.values())) {
            job.run(millis, swapBytesPerSecond);
            if (!fitsByPaging(job)) kill(job, false);
            else if (job.ranMillis >= job.workload.seconds() * 1000 && !job.waitsAtLimit) end(job, "completed");
            else if (job.signalledAtMillis >= 0 && job.ranMillis >= job.signalledAtMillis + job.exitMillis)
                end(job, "requeued");
        }
        // The kernel pages out whatever may swap before it kills.
        if (swapBytes > 0 && availableBytes() < 0) for (ModelJob job : jobs.values()) pageOut(job, -availableBytes());
        while (availableBytes() < 0 && !jobs.isEmpty())
            kill(Collections.max(jobs.values(), Comparator.comparingLong(ModelJob::usedBytes)), true);
        long excess = cacheBytes() - Math.max(0, availableBytes());
        for (ModelJob job : jobs.values()) {
            long taken = Math.max(0, Math.min(excess, job.cacheBytes));
            job.cacheBytes -= taken;
            excess -= taken;
        }
    }

    public synchronized void setSwapSpeed(long bytesPerSecond) {
        swapBytesPerSecond = bytesPerSecond;
    }

    /** Has a job's private memory follow a curve that has a figure for each ten seconds of its run. */
    public synchronized void follow(ModelJob job, int[] curveMiB) {
        job.curveMiB = curveMiB;
    }

    /** Has a job catch its soft kill, and take this long to exit. */
    public synchronized void setExitTime(ModelJob job, long millis) {
        job.exitMillis = millis;
    }

    /** Swaps out at most what the swap device could have written since the last call. Ignores the job's swap limit. */
    void swapOut(ModelJob job, long bytes) {
        long written = swapBytesPerSecond * Math.min(50, clock.steadyMillis() - swappedMillis) / 1000;
        swappedMillis = clock.steadyMillis();
        job.cacheBytes = Math.max(0, job.cacheBytes - bytes);
        long pageable =
                job.pages == ModelJob.Pages.LOCKED ? 0 : job.privateBytes - job.unchargedBytes - job.swappedBytes;
        long moved = Math.min(Math.min(bytes, written), Math.min(pageable, freeSwapBytes()));
        job.swappedBytes += moved;
        job.parkedBytes += moved;
    }

    private boolean fitsByPaging(ModelJob job) {
        long excess = job.chargedUsedBytes() - job.limit.bytes();
        return excess <= 0 || pageOut(job, excess) == excess;
    }

    /** Returns the bytes moved to swap. */
    long pageOut(ModelJob job, long bytes) {
        long most = Math.min(job.privateBytes - job.unchargedBytes, job.swapLimit.bytes()) - job.swappedBytes;
        long moved = Math.max(0, Math.min(Math.min(bytes, most), freeSwapBytes()));
        job.swappedBytes += moved;
        return moved;
    }

    long freeSwapBytes() {
        long free = swapBytes;
        if (free > 0) for (ModelJob job : jobs.values()) free -= job.swappedBytes;
        return free;
    }

    public synchronized long availableBytes() {
        long available = totalBytes;
        for (long service : services.values()) available -= service;
        for (ModelJob job : jobs.values()) available -= job.residentBytes();
        return available;
    }

    long cacheBytes() {
        return jobs.values().stream().mapToLong(job -> job.cacheBytes).sum();
    }

    void kill(ModelJob job, boolean nodeWide) {
        long anon = job.limit.bytes() == 0
                ? job.privateBytes
                : Math.max(0, Math.min(job.privateBytes, job.limit.bytes() - job.sharedBytes));
        log.header(job);
        if (!nodeWide)
            log.stats(job, anon + job.sharedBytes, job.limit.bytes(), "anon " + anon + "\\x0ashmem " + job.sharedBytes);
        killVictim(job, (nodeWide ? "NONE" : "MEMCG") + ",nodemask=(null)", anon, nodeWide);
    }

    private void killVictim(ModelJob job, String constraint, long anon, boolean nodeWide) {
        job.oomKills++;
        oomKills++;
        log.victim(job, constraint, anon, nodeWide);
        end(job, "oom-killed");
    }

    void end(ModelJob job, String fate) {
        if (jobs.remove(job.cgroup) == null) return;
        job.fate = fate;
        ended.add(ModelCondor.ended(job, clock.epochMillis()));
        if (ended.size() > MAX_ENDED_RUNS) ended.remove();
        job.frozen = false;
        if (reusing && job.hasCgroup) {
            leftovers.add(job.cgroup);
            emptied.put(job.cgroup, new ModelJob(job.workload, job.job, job.cgroup, job.starter, job.limit));
        }
        cgroupListener.run();
    }

    /** The job in this cgroup as it is now, or null if the cgroup is gone. */
    synchronized @Nullable ModelJob find(SlotCgroup cgroup) {
        advance();
        return jobs.getOrDefault(cgroup, emptied.get(cgroup));
    }

    long uptimeMillis() {
        return UPTIME_AT_START_MILLIS + clock.steadyMillis();
    }

    @Override
    public synchronized List<KernelRecord> pastRecords() {
        return log.records();
    }

    @Override
    public synchronized void followLog(long afterSeq, Consumer<KernelRecord> listener) {
        log.follow(afterSeq, listener);
    }

    @Override
    public void readLastBoot(Consumer<SystemJournal.Entry> listener) {
        lastBoot.forEach(listener);
    }

    @Override
    public synchronized void followKillers(Consumer<SystemJournal.Entry> listener) {
        killersListener = listener;
    }

    @Override
    public synchronized void followCgroups(Runnable listener) {
        cgroupListener = listener;
    }

    @Override
    public void sampled() {}

    @Override
    public synchronized Probe probe(SlotCgroup cgroup, Runnable listener) {
        limitListeners.put(cgroup, listener);
        return new Probe() {
            @Override
            public long chargedBytes() {
                synchronized (ModelKernel.this) {
                    ModelJob job = find(cgroup);
                    return job == null ? -1 : job.chargedUsedBytes() + job.cacheBytes;
                }
            }

            @Override
            public void close() {
                synchronized (ModelKernel.this) {
                    limitListeners.remove(cgroup, listener);
                }
            }
        };
    }
}
