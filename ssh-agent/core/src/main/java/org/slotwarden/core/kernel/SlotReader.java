package org.slotwarden.core.kernel;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.files.NodeFiles;
import org.slotwarden.core.sample.SlotCgroup;
import org.slotwarden.core.sample.SlotMemory;
import org.slotwarden.core.sample.SlotStatus;
import org.slotwarden.core.sample.Starter;
import org.slotwarden.protocol.model.KernelLimits;
import org.slotwarden.protocol.model.Limit;

/** Reads a slot's cgroup and its shell's as one. Call {@link #join} from one thread only; other methods are thread-safe. */
final class SlotReader {
    /** HTCondor writes a new shell's limit, if any, within this time. */
    private static final long SETTING_UP_MILLIS = 1000;

    private final NodeFiles files;
    private final CgroupMounts mounts;
    private final CgroupReader cgroups;
    private final TaskReader tasks;
    private volatile Map<SlotCgroup, Shell> shells = Map.of();

    SlotReader(NodeFiles files, CgroupMounts mounts, CgroupReader cgroups, TaskReader tasks) {
        this.files = files;
        this.mounts = mounts;
        this.cgroups = cgroups;
        this.tasks = tasks;
    }

    /** From now on, reads each shell as part of its slot, if the shell is set up and belongs to the slot's current job. */
    void join(Map<SlotCgroup, SlotCgroup> found) {
        if (found.isEmpty() && shells.isEmpty()) return;
        Map<SlotCgroup, Shell> next = new HashMap<>();
        found.forEach((slot, cgroup) -> {
            Shell shell = new Shell(cgroup, !cgroup.path().startsWith(slot.path() + "/"));
            if (shell.equals(shells.get(slot)) || readyToJoin(slot, cgroup)) next.put(slot, shell);
        });
        shells = Map.copyOf(next);
    }

    /** Compares start times, since a shell's cgroup that HTCondor could not remove may hold an earlier job's process. */
    private boolean readyToJoin(SlotCgroup slot, SlotCgroup shell) {
        Set<Integer> members = new HashSet<>(tasks.members(shell).keySet());
        Long oldestTicks = tasks.oldestTicks(members);
        if (oldestTicks == null) return false;
        Limit limit = cgroups.limits(shell.path()).memory();
        if ((limit == null || !limit.finite())
                && new NodeReader(files).uptimeMillis() - oldestTicks * 10 < SETTING_UP_MILLIS) return false;
        members.addAll(tasks.members(slot).keySet());
        Starter starter = tasks.starterOf(members);
        return starter != null && starter.startTicks() <= oldestTicks;
    }

    Map<SlotCgroup, Shell> shells() {
        return shells;
    }

    boolean present(SlotCgroup cgroup) {
        NodeFiles.Directory directory = files.directory(mounts.memory() + cgroup.path());
        return directory != null && directory.inode() == cgroup.inode();
    }

    /** Null if the slot has no such shell. The inode is checked after reading, so the result cannot be from a later shell. */
    private <T> @Nullable T readShell(SlotCgroup slot, boolean onlyBeside, Function<String, T> read) {
        Shell shell = shells.get(slot);
        if (shell == null || (onlyBeside && !shell.beside())) return null;
        T reading = read.apply(shell.cgroup().path());
        return present(shell.cgroup()) ? reading : null;
    }

    SlotMemory memory(SlotCgroup slot, boolean knownWithoutSwap) {
        SlotMemory own = knownWithoutSwap ? cgroups.memoryWithoutSwap(slot.path()) : cgroups.memory(slot.path());
        SlotMemory shell = shells.isEmpty() ? null : readShell(slot, true, cgroups::memory);
        return shell == null
                ? own
                : new SlotMemory(
                        Numbers.sum(own.privateBytes(), shell.privateBytes()),
                        Numbers.sum(own.sharedBytes(), shell.sharedBytes()),
                        Numbers.sum(own.cacheBytes(), shell.cacheBytes()),
                        Numbers.sum(own.dirtyBytes(), shell.dirtyBytes()),
                        Numbers.sum(own.kernelBytes(), shell.kernelBytes()),
                        Numbers.sum(own.swapBytes(), shell.swapBytes()),
                        Numbers.sum(own.chargedBytes(), shell.chargedBytes()),
                        Numbers.sum(own.reclaimableBytes(), shell.reclaimableBytes()),
                        own.overcountedBytes() + shell.overcountedBytes(),
                        own.lazyBytes() + shell.lazyBytes(),
                        own.lockedBytes() + shell.lockedBytes(),
                        own.pinnedKernelBytes() + shell.pinnedKernelBytes());
    }

    boolean shellHasOtherLimit(SlotCgroup slot, KernelLimits slots) {
        KernelLimits shell = shells.isEmpty() ? null : readShell(slot, false, cgroups::limits);
        return shell != null && shell.memory() != null && !shell.memory().equals(slots.memory());
    }

    SlotStatus status(SlotCgroup slot) {
        SlotStatus own = cgroups.status(slot.path());
        Shell which = shells.get(slot);
        SlotStatus shell = which == null ? null : readShell(slot, false, cgroups::status);
        if (which == null || shell == null) return own;
        boolean beside = which.beside();
        return new SlotStatus(
                own.limits(),
                beside ? null : own.peakBytes(),
                own.pressurePercent() == null || shell.pressurePercent() == null
                        ? null
                        : Double.valueOf(Math.max(own.pressurePercent(), shell.pressurePercent())),
                beside ? Numbers.sum(own.oomKills(), shell.oomKills()) : own.oomKills(),
                Numbers.sum(own.ownLimitOoms(), shell.ownLimitOoms()),
                beside ? Numbers.sum(own.subtreeOoms(), shell.subtreeOoms()) : own.subtreeOoms(),
                own.frozen() && (!beside || shell.frozen()));
    }

    boolean frozen(SlotCgroup slot) {
        return cgroups.frozen(slot.path()) && !Objects.equals(readShell(slot, true, cgroups::frozen), false);
    }

    /** The slot's processes, each with the sub-cgroup that the job has put it in, or "". */
    SortedMap<Integer, String> members(SlotCgroup slot) {
        SortedMap<Integer, String> members = tasks.members(slot);
        String leaf = mounts.naming().leafName(slot.path());
        if (leaf != null)
            members.replaceAll((pid, below) -> below.equals(leaf)
                    ? ""
                    : below.startsWith(leaf + "/") ? below.substring(leaf.length() + 1) : below);
        Shell shell = shells.get(slot);
        if (shell != null && shell.beside() && present(slot))
            tasks.members(shell.cgroup()).keySet().forEach(pid -> members.put(pid, ""));
        return members;
    }

    /** {@link #members} plus stray processes, for display. A shell below the slot, limited or not, is not shown as a sub-cgroup. */
    SortedMap<Integer, String> shownMembers(@Nullable SlotCgroup slot, Set<Integer> astray) {
        SortedMap<Integer, String> members = slot == null ? new TreeMap<>() : members(slot);
        if (slot != null) {
            String shell = mounts.naming().shellPath(slot.path());
            members.replaceAll(
                    (pid, below) -> !below.isEmpty() && shell.equals(slot.path() + "/" + below) ? "" : below);
        }
        astray.forEach(pid -> members.putIfAbsent(pid, ""));
        return members;
    }

    /** @param below a sub-cgroup's path, as returned by {@link #members} */
    String subCgroupPath(SlotCgroup slot, String below) {
        String leaf = mounts.naming().leafName(slot.path());
        String path = slot.path() + "/" + below;
        return leaf == null || files.exists(mounts.memory() + path) ? path : slot.path() + "/" + leaf + "/" + below;
    }
}
