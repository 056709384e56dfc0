package org.slotwarden.simulator.model;

import static org.slotwarden.protocol.text.Sizes.MIB;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.sample.BlockedThread;
import org.slotwarden.core.sample.NodeFacts;
import org.slotwarden.core.sample.NodeSample;
import org.slotwarden.core.sample.PageCount;
import org.slotwarden.core.sample.Room;
import org.slotwarden.core.sample.SampleSource;
import org.slotwarden.core.sample.SlotCgroup;
import org.slotwarden.core.sample.SlotMemory;
import org.slotwarden.core.sample.SlotSample;
import org.slotwarden.core.sample.SlotStatus;
import org.slotwarden.core.sample.Starter;
import org.slotwarden.core.sample.WaitSite;
import org.slotwarden.protocol.model.KernelLimits;
import org.slotwarden.protocol.model.Limit;
import org.slotwarden.protocol.model.NodeMemory;
import org.slotwarden.protocol.model.ProcessReport;
import org.slotwarden.protocol.model.ServiceMemory;
import org.slotwarden.protocol.model.SubCgroupReport;
import org.slotwarden.protocol.model.ThreadReport;

/** Samples of a modelled kernel. Each job is a wrapper script and one program below it. */
public record ModelSource(ModelKernel kernel) implements SampleSource {

    @Override
    public NodeFacts facts() {
        return kernel.facts;
    }

    @Override
    public NodeSample sample(boolean thorough) {
        synchronized (kernel) {
            kernel.advance();
            return new NodeSample(
                    new NodeMemory(
                            kernel.totalBytes,
                            Math.max(0, kernel.availableBytes()),
                            kernel.cacheBytes(),
                            kernel.jobs.values().stream()
                                    .mapToLong(job -> job.sharedBytes)
                                    .sum(),
                            0L,
                            kernel.swapBytes,
                            kernel.swapBytes - kernel.freeSwapBytes(),
                            0.0),
                    kernel.oomKills,
                    Stream.concat(
                                    kernel.jobs.values().stream()
                                            .filter(job -> job.hasCgroup)
                                            .map(job -> new SlotSample(
                                                    job.cgroup, true, job.starter, job.memory(), job.status())),
                                    kernel.leftovers.stream()
                                            .map(cgroup -> new SlotSample(
                                                    cgroup, false, null, SlotMemory.UNKNOWN, SlotStatus.UNKNOWN)))
                            .toList());
        }
    }

    private <T> Optional<T> read(SlotCgroup cgroup, Function<ModelJob, T> reading) {
        synchronized (kernel) {
            return Optional.ofNullable(kernel.find(cgroup)).map(reading);
        }
    }

    private <T> Optional<T> read(@Nullable SlotCgroup cgroup, Set<Integer> pids, Function<ModelJob, T> reading) {
        if (cgroup != null) return read(cgroup, reading);
        synchronized (kernel) {
            return kernel.jobs.values().stream()
                    .filter(job -> pids.contains(job.pid()))
                    .findFirst()
                    .map(reading);
        }
    }

    private boolean any(Predicate<ModelJob> test) {
        synchronized (kernel) {
            return kernel.jobs.values().stream().anyMatch(test);
        }
    }

    @Override
    public @Nullable SlotMemory memory(SlotCgroup cgroup) {
        return read(cgroup, job -> {
                    job.memoryReads++;
                    return job.memory();
                })
                .orElse(null);
    }

    @Override
    public SlotStatus status(SlotCgroup cgroup) {
        return read(cgroup, ModelJob::status).orElse(SlotStatus.UNKNOWN);
    }

    @Override
    public KernelLimits limits(SlotCgroup cgroup) {
        return status(cgroup).limits();
    }

    @Override
    public boolean frozen(SlotCgroup cgroup) {
        return status(cgroup).frozen();
    }

    @Override
    public boolean alive(Starter starter) {
        return any(job -> job.starter.equals(starter));
    }

    @Override
    public boolean inUse(SlotCgroup cgroup) {
        return any(job -> job.cgroup.equals(cgroup));
    }

    @Override
    public @Nullable PageCount countPages(SlotCgroup cgroup) {
        return read(cgroup, ModelJob::countPages).orElse(null);
    }

    @Override
    public Room room() {
        synchronized (kernel) {
            kernel.advance();
            return new Room(
                    Math.max(0, kernel.availableBytes()),
                    kernel.totalBytes,
                    kernel.freeSwapBytes(),
                    kernel.freeSwapBytes());
        }
    }

    @Override
    public List<ProcessReport> processes(@Nullable SlotCgroup cgroup, Set<Integer> astray) {
        return read(
                        cgroup,
                        astray,
                        job -> job.payloads > 0
                                ? payloads(job)
                                : List.of(
                                        process(job.pid() - 1, job.starter.pid(), "run.sh", "S", "do_wait", 3 * MIB),
                                        process(
                                                job.pid(),
                                                job.pid() - 1,
                                                job.workload.program(),
                                                job.blockedIn() != null ? "D" : job.frozen ? "S" : "R",
                                                job.blockedIn() == null && job.frozen
                                                        ? "do_freezer_trap"
                                                        : job.blockedIn(),
                                                job.usedBytes())))
                .orElse(List.of());
    }

    private static List<ProcessReport> payloads(ModelJob job) {
        List<ProcessReport> all = new ArrayList<>(
                List.of(process(job.pid(), job.starter.pid(), job.workload.program(), "S", "do_wait", 3 * MIB)));
        for (int i = 1; i <= job.payloads; i++)
            all.add(new ProcessReport(
                    job.pid() + i,
                    job.pid(),
                    "payload",
                    "R",
                    null,
                    job.usedBytes() / job.payloads,
                    "payload" + i,
                    1,
                    List.of()));
        return all;
    }

    @Override
    public SubCgroupReport subCgroup(SlotCgroup cgroup, String path) {
        return read(
                        cgroup,
                        job -> new SubCgroupReport(
                                path,
                                job.usedBytes() / job.payloads,
                                job.cacheBytes / job.payloads,
                                0L,
                                new Limit(job.workload.requestMiB() * MIB / job.payloads)))
                .orElse(new SubCgroupReport(path, null, null, null, null));
    }

    private static ProcessReport process(
            int pid, int parent, String name, String state, @Nullable String waitChannel, long residentBytes) {
        return new ProcessReport(
                pid,
                parent,
                name,
                state,
                waitChannel,
                residentBytes,
                "",
                1,
                List.of(new ThreadReport(pid, name, state, waitChannel)));
    }

    @Override
    public Threads threads(@Nullable SlotCgroup cgroup, Set<Integer> astray, boolean fuseWaits) {
        return read(
                        cgroup,
                        astray,
                        job -> new Threads(
                                Set.of(job.pid() - 1, job.pid()),
                                job.blockedIn() != null
                                        ? List.of(new BlockedThread(
                                                job.pid(),
                                                job.pid(),
                                                job.starter.startTicks(),
                                                job.workload.program(),
                                                job.blockedIn(),
                                                0L,
                                                false))
                                        : List.of()))
                .orElse(new Threads(Set.of(), List.of()));
    }

    @Override
    public @Nullable BlockedThread recheck(BlockedThread thread) {
        return kernel.hungServices.contains(thread) || any(job -> job.pid() == thread.pid() && job.blockedIn() != null)
                ? thread
                : null;
    }

    @Override
    public List<BlockedThread> blockedBesides(Set<Integer> jobPids, boolean fuseWaits) {
        return List.copyOf(kernel.hungServices);
    }

    @Override
    public boolean fuseWaits() {
        return any(job -> job.hang == ModelHang.CVMFS && job.hung());
    }

    @Override
    public boolean usesFuse(Set<Integer> pids, String connection) {
        return any(job -> job.hang == ModelHang.CVMFS && pids.contains(job.pid()));
    }

    @Override
    public Set<Integer> pids(SlotCgroup cgroup) {
        return threads(cgroup, Set.of(), false).pids();
    }

    /** The model has two NUMA nodes, and the second is always the one that runs out. */
    @Override
    public Map<Integer, Long> freeBytesByNumaNode() {
        return Map.of(0, Math.min(kernel.totalBytes / 2, room().availableBytes()));
    }

    @Override
    public WaitSite waitSite(BlockedThread thread) {
        return Stream.of(ModelHang.values())
                .filter(hang -> hang.waitChannel().equals(thread.waitChannel()))
                .findFirst()
                .map(hang -> hang.site)
                .orElse(new WaitSite(List.of(), List.of(), null, false));
    }

    @Override
    public List<ServiceMemory> services(List<SlotSample> slots) {
        synchronized (kernel) {
            return kernel.services.entrySet().stream()
                    .map(service -> new ServiceMemory(service.getKey(), service.getValue(), 0L))
                    .sorted(Comparator.comparingLong(ServiceMemory::usedBytes).reversed())
                    .toList();
        }
    }

    @Override
    public @Nullable Long cpuMillis(SlotCgroup cgroup) {
        return read(cgroup, job -> job.ranMillis * 9 / 10).orElse(null);
    }

    @Override
    public @Nullable String whyJobsDependOn(String unit) {
        return unit.equals("autofs.service") ? "runs automount, which serves mounts that jobs may use" : null;
    }
}
