package org.slotwarden.core.kernel;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.files.NodeFiles;
import org.slotwarden.core.sample.BlockedThread;
import org.slotwarden.core.sample.SampleSource;
import org.slotwarden.core.sample.SlotCgroup;
import org.slotwarden.core.sample.Starter;
import org.slotwarden.protocol.model.ProcessReport;
import org.slotwarden.protocol.model.ThreadReport;

/**
 * Reads processes and threads. Uses only stat, status, comm and wchan, which the kernel serves without the task's locks: reading
 * cmdline, environ or smaps blocks on a stuck task.
 */
record TaskReader(NodeFiles files, CgroupMounts mounts, CgroupReader cgroups) {
    private static final String STARTER = "condor_starter";
    static final int MAX_SUB_CGROUPS = 4096;
    private static final int MAX_PROCESSES_LISTED = 200;
    private static final int MAX_THREADS_LISTED = 16;
    private static final int MAX_BLOCKED = 64;
    private static final int MAX_OTHER_THREADS = 4096;
    /** The wait channels of a FUSE request. Which one shows depends on what the kernel's compiler inlined. */
    private static final Pattern FUSE_WAIT =
            Pattern.compile("(request_wait_answer|_*fuse_(request_send|simple_request))(\\..*)?");

    /** A cgroup's processes, each with the sub-cgroup that holds it. */
    SortedMap<Integer, String> members(SlotCgroup cgroup) {
        String path = mounts.memory() + cgroup.path();
        NodeFiles.Directory directory = files.directory(path);
        SortedMap<Integer, String> members = new TreeMap<>();
        if (directory == null || directory.inode() != cgroup.inode()) return members;
        NodeFiles.Below lists = directory.parent()
                ? files.readBelow(path, "cgroup.procs", MAX_SUB_CGROUPS)
                : new NodeFiles.Below(Map.of("", requireNonNullElse(files.read(path + "/cgroup.procs"), "")), true);
        if (!lists.whole()) new HiddenMembers(files, mounts).of(cgroup).forEach(pid -> members.put(pid, ""));
        lists.texts()
                .forEach((below, text) -> text.lines().forEach(line -> {
                    Long pid = Numbers.single(line);
                    if (pid != null && pid > 0) members.put(pid.intValue(), below);
                }));
        return members;
    }

    /** The starter that is the parent of one of these processes. Ignores a pilot's own starters, which are inside the slot. */
    @Nullable
    Starter starterOf(Set<Integer> members) {
        Integer pid = null;
        long startTicks = 0;
        long oldestMember = Long.MAX_VALUE;
        for (int member : members) {
            TaskStat stat = stat(member);
            if (stat == null) continue;
            oldestMember = Math.min(oldestMember, stat.startTicks());
            if (members.contains(stat.parentPid())) continue;
            TaskStat parent = stat(stat.parentPid());
            if (parent != null && parent.startTicks() >= startTicks && isStarter(stat.parentPid(), parent)) {
                pid = stat.parentPid();
                startTicks = parent.startTicks();
            }
        }
        return pid == null ? null : new Starter(pid, startTicks, oldestMember < startTicks);
    }

    /** The starter with this pid, or null. A starter younger than one of the members has only reused the pid, and gives null. */
    @Nullable
    Starter starter(int pid, Set<Integer> members) {
        TaskStat stat = stat(pid);
        if (stat == null || stat.exiting() || !isStarter(pid, stat)) return null;
        Long oldest = oldestTicks(members);
        return oldest != null && oldest < stat.startTicks() ? null : new Starter(pid, stat.startTicks(), false);
    }

    /** Any process can take the name, but only HTCondor's starter has root as its real user. */
    private boolean isStarter(int pid, TaskStat stat) {
        return stat.name().equals(STARTER)
                && Objects.equals(Numbers.value(files.read("/proc/" + pid + "/status"), "Uid:"), 0L);
    }

    /** When the first of these processes started; null if all have gone. */
    @Nullable
    Long oldestTicks(Set<Integer> pids) {
        return pids.stream()
                .map(this::stat)
                .filter(Objects::nonNull)
                .map(TaskStat::startTicks)
                .min(Long::compare)
                .orElse(null);
    }

    boolean alive(Starter starter) {
        TaskStat stat = stat(starter.pid());
        return stat != null && stat.startTicks() == starter.startTicks() && stat.state() != 'Z';
    }

    List<ProcessReport> processes(SortedMap<Integer, String> members) {
        List<ProcessReport> processes = new ArrayList<>();
        for (Map.Entry<Integer, String> member : members.entrySet()) {
            if (processes.size() == MAX_PROCESSES_LISTED) break;
            int pid = member.getKey();
            TaskStat stat = stat(pid);
            if (stat == null) continue;
            List<ThreadReport> threads = listThreads(pid);
            ThreadReport shown = !threads.isEmpty() && threads.get(0).state().equals("D")
                    ? threads.get(0)
                    : report(pid, "/proc/" + pid, stat);
            processes.add(new ProcessReport(
                    pid,
                    stat.parentPid(),
                    stat.name(),
                    shown.state(),
                    shown.waitChannel(),
                    Numbers.kib(Numbers.value(files.read("/proc/" + pid + "/status"), "VmRSS:")),
                    member.getValue(),
                    stat.threads(),
                    threads));
        }
        return processes;
    }

    private List<ThreadReport> listThreads(int pid) {
        List<ThreadReport> blocked = new ArrayList<>();
        List<ThreadReport> others = new ArrayList<>();
        for (int tid : ids("/proc/" + pid + "/task")) {
            String text = files.read(task(pid, tid) + "/stat");
            List<ThreadReport> list = TaskStat.state(text) == 'D' ? blocked : others;
            TaskStat stat = list.size() < MAX_THREADS_LISTED ? TaskStat.parse(text) : null;
            if (stat != null) list.add(report(tid, task(pid, tid), stat));
        }
        return Stream.concat(blocked.stream(), others.stream())
                .limit(MAX_THREADS_LISTED)
                .toList();
    }

    private ThreadReport report(int tid, String directory, TaskStat stat) {
        return new ThreadReport(
                tid, stat.name(), String.valueOf(stat.state()), stat.state() == 'R' ? null : waitChannel(directory));
    }

    SampleSource.Threads threads(Set<Integer> pids, boolean fuseWaits) {
        List<BlockedThread> blocked = new ArrayList<>();
        for (int pid : pids) addBlocked(pid, ids("/proc/" + pid + "/task"), fuseWaits, blocked);
        return new SampleSource.Threads(pids, blocked);
    }

    /** Kernel threads are left out, since many idle in D. */
    List<BlockedThread> blockedBesides(Set<Integer> jobPids, boolean fuseWaits) {
        List<BlockedThread> blocked = new ArrayList<>();
        int threadsLeft = MAX_OTHER_THREADS;
        for (int pid : ids("/proc")) {
            TaskStat stat = jobPids.contains(pid) ? null : stat(pid);
            if (stat == null || stat.kernelThread()) continue;
            if (stat.threads() > 1 && stat.threads() <= threadsLeft) {
                threadsLeft -= stat.threads();
                addBlocked(pid, ids("/proc/" + pid + "/task"), fuseWaits, blocked);
            } else if (stat.state() == 'D' || fuseWaits) {
                addBlocked(pid, List.of(pid), fuseWaits, blocked);
            }
        }
        return blocked;
    }

    private void addBlocked(int pid, List<Integer> tids, boolean fuseWaits, List<BlockedThread> blocked) {
        for (int tid : tids) {
            BlockedThread thread = blocked.size() < MAX_BLOCKED ? blocked(pid, tid, fuseWaits) : null;
            if (thread != null) blocked.add(thread);
        }
    }

    /** @param fuseWaits whether to look at sleeping threads too, which costs a second read of each */
    @Nullable
    BlockedThread blocked(int pid, int tid, boolean fuseWaits) {
        String directory = task(pid, tid);
        String text = files.read(directory + "/stat");
        char state = TaskStat.state(text);
        boolean sleeping = fuseWaits
                && state == 'S'
                && FUSE_WAIT
                        .matcher(requireNonNullElse(waitChannel(directory), ""))
                        .matches();
        TaskStat stat = state == 'D' || sleeping ? TaskStat.parse(text) : null;
        if (stat == null || cgroups.frozenInD(pid, tid)) return null;
        @Nullable
        Long[] switches = Numbers.keyed(
                files.read(directory + "/status"), "voluntary_ctxt_switches:", "nonvoluntary_ctxt_switches:");
        return new BlockedThread(
                pid,
                tid,
                stat.startTicks(),
                stat.name(),
                waitChannel(directory),
                Numbers.sum(switches[0], switches[1]),
                sleeping);
    }

    /** "0" means that the kernel will not say. */
    private @Nullable String waitChannel(String directory) {
        String name = requireNonNullElse(files.read(directory + "/wchan"), "").strip();
        return name.isEmpty() || name.equals("0") ? null : name;
    }

    private List<Integer> ids(String directory) {
        List<Integer> ids = new ArrayList<>();
        for (String name : files.names(directory)) {
            Long id = Numbers.single(name);
            if (id != null) ids.add(id.intValue());
        }
        return ids;
    }

    private @Nullable TaskStat stat(int pid) {
        return TaskStat.parse(files.read("/proc/" + pid + "/stat"));
    }

    private static String task(int pid, int tid) {
        return "/proc/" + pid + "/task/" + tid;
    }
}
