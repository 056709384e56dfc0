package org.slotwarden.daemon.act;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.slotwarden.core.files.NodeFiles;
import org.slotwarden.core.kernel.CgroupMounts;
import org.slotwarden.core.kernel.FileSampleSource;
import org.slotwarden.core.kernel.FuseConnections;
import org.slotwarden.core.kernel.JobFinder;
import org.slotwarden.core.kernel.Shell;
import org.slotwarden.core.sample.JobProcesses;
import org.slotwarden.core.sample.SlotCgroup;
import org.slotwarden.core.sample.Task;
import org.slotwarden.daemon.runtime.Systemd;
import org.slotwarden.protocol.model.Limit;
import org.slotwarden.protocol.text.Causes;

/** Repairs a real node, with cgroup v1 or v2. */
public final class KernelRepairer implements Repairer {
    private static final int MAX_PASSES = 20;
    private static final int MAX_SUB_CGROUPS = 4096;

    private final Path root;
    private final NodeFiles node;
    private final FileSampleSource source;
    private final CgroupMounts mounts;
    private final CgroupFiles files;
    private final JobFinder finder;

    public KernelRepairer(Path root, NodeFiles node, FileSampleSource source) {
        this.root = root;
        this.node = node;
        this.source = source;
        mounts = source.mounts();
        files = new CgroupFiles(root, source);
        finder = new JobFinder(node, mounts);
    }

    @Override
    public void switchOomKillerOn(SlotCgroup cgroup) throws IOException {
        files.write(cgroup, "memory.oom_control", "0");
        Shell shell = source.shell(cgroup);
        if (shell != null) files.write(shell.cgroup(), "memory.oom_control", "0");
    }

    @Override
    public void liftThrottle(SlotCgroup cgroup) throws IOException {
        files.write(cgroup, "memory.high", "max");
    }

    /** Moves parents first, so that their new children start inside the cgroup. Another pass catches earlier children. */
    @Override
    public int adopt(SlotCgroup cgroup, Task starter) throws IOException {
        Set<Task> moved = new HashSet<>();
        for (int pass = 0; pass < MAX_PASSES; pass++) {
            JobProcesses job = finder.now(starter, cgroup.path());
            if (job == null) throw new IOException("the job has ended");
            if (job.outside().isEmpty()) return moved.size();
            for (Task task : job.outside()) {
                for (String controller :
                        finder.astray(task.pid(), cgroup.path()).keySet()) {
                    if (move(
                            task,
                            cgroup,
                            directory(requireNonNull(mounts.controllers().get(controller)), cgroup))) moved.add(task);
                }
            }
        }
        throw new IOException("moved " + moved.size() + " processes, but more keep appearing outside");
    }

    private boolean move(Task task, SlotCgroup cgroup, Path slot) throws IOException {
        Path procs = leaf(slot).resolve("cgroup.procs");
        try {
            // Pids are reused, so check the process's start time at the last moment.
            if (!finder.alive(task)) return false;
            files.write(cgroup, procs, Integer.toString(task.pid()));
            return true;
        } catch (IOException e) {
            if (finder.alive(task))
                throw new IOException(
                        "cannot move process " + task.pid() + " into " + procs.getParent() + ": " + Causes.of(e), e);
            return false;
        }
    }

    /** A v2 cgroup that delegates controllers cannot hold processes: a pilot's slot, or any slot since HTCondor 24.8. */
    private Path leaf(Path slot) throws IOException {
        if (mounts.version() == 1) return slot;
        String scope = mounts.naming().leafName(slot.toString());
        Path leaf = scope != null && Files.isDirectory(slot.resolve(scope)) ? slot.resolve(scope) : slot;
        return Files.readString(leaf.resolve("cgroup.subtree_control")).isBlank()
                ? leaf
                : Files.createDirectories(leaf.resolve("adopted"));
    }

    @Override
    public void remove(SlotCgroup cgroup) throws IOException {
        List<String> hierarchies = mounts.controllers().values().stream()
                .distinct()
                .sorted(Comparator.comparing(mounts.memory()::equals))
                .toList();
        if (finder.starterSlots().stream().anyMatch(slot -> mounts.naming().mayBelongTo(cgroup.path(), slot)))
            throw new IOException("a job is starting in that slot");
        for (String mount : hierarchies) {
            NodeFiles.Below below = node.readBelow(mount + cgroup.path(), "cgroup.procs", MAX_SUB_CGROUPS);
            if (!below.whole() && !CgroupMounts.unpopulated(node, mount + cgroup.path()))
                throw new IOException(mount + cgroup.path()
                        + " has too many sub-cgroups, or too deep, to be sure that they are empty");
            if (below.texts().values().stream().anyMatch(procs -> !procs.isBlank()))
                throw new IOException(mount + cgroup.path() + " holds a process");
        }
        for (String mount : hierarchies) {
            if (!files.present(cgroup)) throw new IOException("that cgroup has gone, or is a new job's");
            if (!Files.isDirectory(directory(mount, cgroup))) continue;
            try (Stream<Path> below = Files.walk(directory(mount, cgroup))) {
                for (Path directory : below.filter(Files::isDirectory)
                        .limit(MAX_SUB_CGROUPS)
                        .sorted(Comparator.reverseOrder())
                        .toList()) Files.delete(directory);
            }
        }
    }

    private Path directory(String mount, SlotCgroup cgroup) {
        return root.resolve((mount + cgroup.path()).substring(1));
    }

    @Override
    public void abortFuse(String connection) throws IOException {
        FuseConnections connections = new FuseConnections(node);
        if (requireNonNullElse(connections.waiting(connection), 0L) == 0)
            throw new IOException("nothing waits for that FUSE connection any more");
        Files.writeString(
                root.resolve(FuseConnections.DIRECTORY.substring(1))
                        .resolve(connection)
                        .resolve("abort"),
                "1",
                StandardOpenOption.WRITE);
        await(
                () -> requireNonNullElse(connections.waiting(connection), 0L) == 0,
                "the connection was aborted, but requests are still waiting");
    }

    @Override
    public Limit serviceLimit(String unit) throws IOException {
        String value = property(unit, "MemoryMax");
        return value.matches("\\d{1,18}") ? new Limit(Long.parseLong(value)) : Limit.UNLIMITED;
    }

    @Override
    public UnitOomPolicy oomPolicy(String unit) throws IOException {
        Map<String, String> properties = Systemd.properties(unit, "OOMPolicy", "Restart");
        return new UnitOomPolicy(
                mounts.version() == 2 ? properties.getOrDefault("OOMPolicy", "") : "",
                properties.getOrDefault("Restart", ""));
    }

    @Override
    public void limitService(String unit, Limit limit) throws IOException {
        Systemd.setMemoryMax(unit, limit);
        String cgroup = property(unit, "ControlGroup");
        if (cgroup.isEmpty()) return;
        await(
                () -> {
                    Limit set = source.cgroupLimit(cgroup);
                    return limit.finite() ? limit.equals(set) : set == null || !set.finite();
                },
                "systemd took the limit, but " + cgroup + " does not have it");
    }

    private static String property(String unit, String name) throws IOException {
        return Systemd.properties(unit, name).getOrDefault(name, "");
    }

    private static void await(BooleanSupplier done, String failure) throws IOException {
        for (int tries = 0; !done.getAsBoolean(); tries++) {
            if (tries == 50) throw new IOException(failure);
            LockSupport.parkNanos(100_000_000);
        }
    }
}
