package org.slotwarden.simulator.model;

import static java.util.stream.Collectors.toSet;
import static org.slotwarden.protocol.text.Sizes.MIB;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.sample.BlockedThread;
import org.slotwarden.core.sample.NodeFacts;
import org.slotwarden.core.sample.NodeSample;
import org.slotwarden.core.sample.Room;
import org.slotwarden.core.sample.SampleSource;
import org.slotwarden.core.sample.SlotCgroup;
import org.slotwarden.core.sample.SlotMemory;
import org.slotwarden.core.sample.SlotSample;
import org.slotwarden.core.sample.SlotStatus;
import org.slotwarden.core.sample.Starter;
import org.slotwarden.protocol.model.KernelLimits;
import org.slotwarden.protocol.model.NodeMemory;
import org.slotwarden.protocol.model.ProcessReport;
import org.slotwarden.protocol.model.ServiceMemory;
import org.slotwarden.protocol.model.ThreadReport;

/** Samples of a modelled kernel. Each job is a wrapper script and one program below it. */
public record ModelSource(ModelKernel kernel) implements SampleSource {
    private static final String NFS_WAIT = "rpc_wait_bit_killable";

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
                            0L,
                            0L,
                            0.0),
                    kernel.oomKills,
                    kernel.jobs.values().stream()
                            .map(job -> new SlotSample(job.cgroup, true, job.starter, job.memory(), job.status()))
                            .toList());
        }
    }

    private <T> Optional<T> read(SlotCgroup cgroup, Function<ModelJob, T> reading) {
        synchronized (kernel) {
            return Optional.ofNullable(kernel.find(cgroup)).map(reading);
        }
    }

    private boolean any(Predicate<ModelJob> test) {
        synchronized (kernel) {
            return kernel.jobs.values().stream().anyMatch(test);
        }
    }

    @Override
    public @Nullable SlotMemory memory(SlotCgroup cgroup) {
        return read(cgroup, ModelJob::memory).orElse(null);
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
    public Room room() {
        synchronized (kernel) {
            kernel.advance();
            return new Room(Math.max(0, kernel.availableBytes()), kernel.totalBytes);
        }
    }

    @Override
    public List<ProcessReport> processes(SlotCgroup cgroup) {
        return read(
                        cgroup,
                        job -> List.of(
                                process(job.pid() - 1, job.starter.pid(), "run.sh", "S", "do_wait", 3 * MIB),
                                process(
                                        job.pid(),
                                        job.pid() - 1,
                                        job.workload.program(),
                                        job.hung() ? "D" : job.frozen ? "S" : "R",
                                        job.hung() ? NFS_WAIT : job.frozen ? "do_freezer_trap" : null,
                                        job.usedBytes())))
                .orElse(List.of());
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
    public Threads threads(SlotCgroup cgroup) {
        return read(
                        cgroup,
                        job -> new Threads(
                                Set.of(job.pid() - 1, job.pid()),
                                job.hung()
                                        ? List.of(new BlockedThread(
                                                job.pid(),
                                                job.pid(),
                                                job.starter.startTicks(),
                                                job.workload.program(),
                                                NFS_WAIT,
                                                0L))
                                        : List.of()))
                .orElse(new Threads(Set.of(), List.of()));
    }

    @Override
    public @Nullable BlockedThread recheck(BlockedThread thread) {
        return any(job -> job.pid() == thread.pid() && job.hung()) ? thread : null;
    }

    @Override
    public List<String> stack(BlockedThread thread) {
        return List.of(NFS_WAIT, "__rpc_execute", "nfs4_proc_getattr", "vfs_statx");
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
    public Set<Integer> starterPids() {
        synchronized (kernel) {
            return kernel.jobs.values().stream().map(job -> job.starter.pid()).collect(toSet());
        }
    }
}
