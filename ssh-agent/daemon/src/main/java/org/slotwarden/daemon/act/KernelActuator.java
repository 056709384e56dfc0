package org.slotwarden.daemon.act;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.kernel.FileSampleSource;
import org.slotwarden.core.kernel.Shell;
import org.slotwarden.core.oom.OomVerdict;
import org.slotwarden.core.sample.SlotCgroup;
import org.slotwarden.daemon.files.FileStore;
import org.slotwarden.daemon.runtime.Log;
import org.slotwarden.daemon.runtime.Systemd;
import org.slotwarden.protocol.model.KernelLimits;
import org.slotwarden.protocol.model.Limit;
import org.slotwarden.protocol.text.Causes;

/** Acts on real cgroups, v1 or v2. */
public final class KernelActuator implements Actuator {
    private static final String UNTIL = ".until";
    /** Suffix of the freeze record of a slot's shell. The thaw script only reads records whose names end in a digit. */
    private static final String SHELL = "-1";

    private static final String EXIT_LIST = "exit-list";

    private final FileSampleSource source;
    private final CgroupFiles files;
    private final FileStore freezes;
    private final boolean v2;

    /**
     * @param freezes gets a three-line file for each freeze: the freezer directory's inode, its control file, and the value that
     *     thaws. A freeze that must outlast the agent has a second file, with its end in seconds since boot. The unit's thaw
     *     script reads both after the agent exits.
     */
    public KernelActuator(Path root, FileSampleSource source, FileStore freezes) {
        this.source = source;
        this.freezes = freezes;
        files = new CgroupFiles(root, source);
        v2 = source.mounts().version() == 2;
    }

    /** The slot's limits are written after the shell's, since only the slot's are read back. */
    @Override
    public void setLimits(SlotCgroup cgroup, KernelLimits limits) throws IOException {
        Shell shell = source.shell(cgroup);
        if (shell != null) unlessGone(shell.cgroup(), part -> setShellLimits(part, limits));
        setOwnLimits(cgroup, limits);
    }

    /** A shell that had no limit, or a larger one, may already use more than the slot's limit. */
    private void setShellLimits(SlotCgroup shell, KernelLimits limits) throws IOException {
        Long charged = source.ownMemory(shell).chargedBytes();
        if (v2
                && limits.memory() != null
                && charged != null
                && charged > limits.memory().bytes()) throw new IOException("its shell already holds more than that");
        setOwnLimits(shell, limits);
    }

    private interface Write {
        void to(SlotCgroup cgroup) throws IOException;
    }

    /** Ignores a failed write to a shell that has ended, which can happen at any time. */
    private void unlessGone(@Nullable SlotCgroup shell, Write write) throws IOException {
        try {
            if (shell != null) write.to(shell);
        } catch (IOException e) {
            if (files.present(requireNonNull(shell))) throw e;
        }
    }

    /** The slot's shell, if the slot's own freezer and limit do not reach it. */
    private @Nullable SlotCgroup shellBeside(SlotCgroup cgroup) {
        Shell shell = source.shell(cgroup);
        return shell != null && shell.beside() ? shell.cgroup() : null;
    }

    private void setOwnLimits(SlotCgroup cgroup, KernelLimits limits) throws IOException {
        if (v2) {
            write(cgroup, "memory.swap.max", limits.swap());
            write(cgroup, "memory.max", limits.memory());
            return;
        }
        // On v1 the memory limit may never exceed memory + swap, so the order depends on the direction.
        Limit sum = limits.memoryAndSwap();
        Limit sumNow = sum == null ? null : source.limits(cgroup).memoryAndSwap();
        boolean sumFirst = sum != null && sumNow != null && sum.bytes() >= sumNow.bytes();
        if (sumFirst) write(cgroup, "memory.memsw.limit_in_bytes", sum);
        write(cgroup, "memory.limit_in_bytes", limits.memory());
        if (!sumFirst) write(cgroup, "memory.memsw.limit_in_bytes", sum);
    }

    private void write(SlotCgroup cgroup, String file, @Nullable Limit limit) throws IOException {
        if (limit != null) files.write(cgroup, file, limit.finite() ? Long.toString(limit.bytes()) : v2 ? "max" : "-1");
    }

    /** Not needed on v1: the kernel refuses a limit that would kill, so systemd's write does no harm. */
    @Override
    public void setUnitLimit(SlotCgroup cgroup, Limit limit) throws IOException {
        if (v2 && cgroup.container() != null && cgroup.path().endsWith(".scope") && files.present(cgroup))
            Systemd.setMemoryMax(cgroup.path().substring(cgroup.path().lastIndexOf('/') + 1), limit);
    }

    @Override
    public void freeze(SlotCgroup cgroup) throws IOException {
        String name = Long.toString(cgroup.inode());
        SlotCgroup shell = shellBeside(cgroup);
        // The slot or the shell may be frozen already. Do not record someone else's freeze as ours to undo.
        if (shell == null || !source.ownFrozen(cgroup)) freeze(cgroup, name);
        if (shell != null && !source.ownFrozen(shell)) unlessGone(shell, part -> freeze(part, name + SHELL));
    }

    private void freeze(SlotCgroup cgroup, String name) throws IOException {
        Path file = freezerFile(cgroup);
        String record = String.join(
                "\n", Long.toString(CgroupFiles.inode(files.freezer(cgroup))), file.toString(), thawed(), "");
        freezes.replace(name, record.getBytes(UTF_8));
        files.write(cgroup, file, frozen());
    }

    @Override
    public void thaw(SlotCgroup cgroup) throws IOException {
        try {
            thaw(Long.toString(cgroup.inode()));
        } finally {
            thaw(cgroup.inode() + SHELL);
        }
    }

    @Override
    public int thawAllBut(Set<SlotCgroup> kept) throws IOException {
        List<String> stored = freezes.names();
        Set<String> names = new TreeSet<>();
        for (String name : stored) names.add(name.replace(UNTIL, ""));
        names.remove(EXIT_LIST);
        for (SlotCgroup cgroup : kept) names.removeAll(Set.of(Long.toString(cgroup.inode()), cgroup.inode() + SHELL));
        IOException failure = null;
        for (String name : names) {
            try {
                thaw(name);
            } catch (IOException e) {
                failure = e;
            }
        }
        if (failure != null) throw failure;
        names.removeIf(name -> name.endsWith(SHELL) || !stored.contains(name + UNTIL));
        return names.size();
    }

    /** The thaw script reads the list, and makes the same records that {@link #freeze} and {@link #keepFrozen} do. */
    @Override
    public void pauseAtExit(Set<SlotCgroup> cgroups) throws IOException {
        StringBuilder list = new StringBuilder();
        for (SlotCgroup cgroup : cgroups) {
            try {
                long inode = CgroupFiles.inode(files.freezer(cgroup));
                list.append(cgroup.inode() + " " + inode + " " + frozen() + " " + thawed() + " " + freezerFile(cgroup)
                        + "\n");
            } catch (NoSuchFileException ended) {
                // The job has ended since the sample.
            }
        }
        if (list.isEmpty()) freezes.delete(EXIT_LIST);
        else freezes.replace(EXIT_LIST, list.toString().getBytes(UTF_8));
    }

    @Override
    public void keepFrozen(SlotCgroup cgroup, long millis) throws IOException {
        byte[] until = ((source.uptimeMillis() + millis) / 1000 + "\n").getBytes(UTF_8);
        freezes.replace(cgroup.inode() + UNTIL, until);
        if (freezes.read(cgroup.inode() + SHELL).isPresent()) freezes.replace(cgroup.inode() + SHELL + UNTIL, until);
    }

    private void thaw(String name) throws IOException {
        List<String> record = new String(freezes.read(name).orElse(new byte[0]), UTF_8)
                .lines()
                .toList();
        if (record.size() == 3) {
            Path file = Path.of(record.get(1));
            try (OutputStream out = Files.newOutputStream(file, StandardOpenOption.WRITE)) {
                if (record.get(0).equals(Long.toString(CgroupFiles.inode(requireNonNull(file.getParent())))))
                    out.write(record.get(2).getBytes(UTF_8));
            } catch (IOException e) {
                if (Files.exists(file)) throw e;
            }
        }
        freezes.delete(name + UNTIL);
        freezes.delete(name);
    }

    private Path freezerFile(SlotCgroup cgroup) throws IOException {
        return files.freezer(cgroup).resolve(v2 ? "cgroup.freeze" : "freezer.state");
    }

    private String frozen() {
        return v2 ? "1" : "FROZEN";
    }

    private String thawed() {
        return v2 ? "0" : "THAWED";
    }

    @Override
    public void reclaim(SlotCgroup cgroup, long bytes) throws IOException {
        SlotCgroup shell = shellBeside(cgroup);
        reclaimOwn(shell != null && reclaimableBytes(shell) > reclaimableBytes(cgroup) ? shell : cgroup, bytes);
    }

    /** Lifts the swap limit for this write, saving the old one as a freeze record. On v1 the kernel can only swap out everything. */
    @Override
    public void swapOut(SlotCgroup cgroup, long bytes) throws IOException {
        if (!v2) {
            files.write(cgroup, "memory.force_empty", "1");
            return;
        }
        String name = "swap-" + cgroup.inode();
        // Restore any limit left by an earlier attempt, or we would mistake ours for the site's.
        thaw(name);
        Limit before = source.limits(cgroup).swap();
        try {
            if (before != null && before.finite()) {
                freezes.replace(
                        name,
                        (cgroup.inode() + "\n" + files.memory(cgroup).resolve("memory.swap.max") + "\n" + before.bytes()
                                        + "\n")
                                .getBytes(UTF_8));
                write(cgroup, "memory.swap.max", Limit.UNLIMITED);
            }
            reclaimOwn(cgroup, bytes);
        } finally {
            thaw(name);
        }
    }

    private long reclaimableBytes(SlotCgroup cgroup) {
        return requireNonNullElse(source.ownMemory(cgroup).reclaimableBytes(), 0L);
    }

    private void reclaimOwn(SlotCgroup cgroup, long bytes) throws IOException {
        if (Files.exists(files.memory(cgroup).resolve("memory.reclaim")))
            files.write(cgroup, "memory.reclaim", Long.toString(bytes));
        else new HighReclaim(files, source, freezes, this::thaw).run(cgroup, bytes);
    }

    @Override
    public boolean oomKill(SlotCgroup cgroup, BooleanSupplier wanted) throws IOException {
        KernelLimits before = source.limits(cgroup);
        SlotCgroup shell = shellBeside(cgroup);
        Limit shellBefore = shell == null ? null : source.limits(shell).memory();
        try {
            return v2 ? dropLimit(cgroup, shell, before, wanted) : new V1OomKill(files, source, cgroup, wanted).run();
        } finally {
            restoreLimit(cgroup, before.memory());
            if (shell != null) restoreLimit(shell, shellBefore);
        }
    }

    /** Restores the limit after a kill. If HTCondor cannot remove the cgroup, the low limit would kill the next job too. */
    private void restoreLimit(SlotCgroup cgroup, @Nullable Limit before) {
        Limit now = source.limits(cgroup).memory();
        try {
            if (before != null && now != null && now.bytes() < before.bytes())
                setOwnLimits(cgroup, new KernelLimits(before, null, null, null));
        } catch (IOException e) {
            if (files.present(cgroup)) Log.warn("cannot lift the limit of " + cgroup.path() + ": " + Causes.of(e));
        }
    }

    /** The write returns once the kernel has killed, or has found nothing that it may kill. */
    private boolean dropLimit(
            SlotCgroup cgroup, @Nullable SlotCgroup shell, KernelLimits before, BooleanSupplier wanted)
            throws IOException {
        // If swap were allowed, the kernel would page the job out instead of killing it.
        if (before.swap() != null) write(cgroup, "memory.swap.max", new Limit(0));
        Long killsBefore = source.status(cgroup).oomKills();
        if (!wanted.getAsBoolean()) return false;
        // HTCondor sets oom.group only on its own cgroups. Without it, each process is a separate kill and finding.
        if (cgroup.container() != null) files.write(cgroup, "memory.oom.group", "1");
        // Cut the write short: it would spin until the job's last page is freed, and delay the next kill.
        boolean asGroup = files.killsAsGroup(cgroup);
        files.writeUntil(
                cgroup,
                "memory.max",
                "0",
                () -> asGroup
                        && OomVerdict.rose(killsBefore, source.status(cgroup).oomKills()));
        unlessGone(
                shell,
                part -> setOwnLimits(
                        part, new KernelLimits(new Limit(0), before.swap() == null ? null : new Limit(0), null, null)));
        if (!OomVerdict.rose(killsBefore, source.status(cgroup).oomKills())
                && !source.pids(cgroup).isEmpty())
            throw new IOException("the kernel killed nothing in " + cgroup.path());
        return true;
    }
}
