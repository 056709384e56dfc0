package org.slotwarden.core.kernel;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.slotwarden.core.files.NodeFiles;
import org.slotwarden.core.sample.Task;

/** Every process of the node at about one instant, from its stat file alone. */
final class ProcessTable {
    private static final int MAX_PROCESSES = 100_000;
    private static final int MAX_FAMILY = 8192;

    private final NodeFiles files;
    private final Map<Integer, TaskStat> stats = new HashMap<>();
    private final Map<Integer, List<Integer>> children = new HashMap<>();
    private final Map<Integer, List<Integer>> sessions = new HashMap<>();

    ProcessTable(NodeFiles files) {
        this.files = files;
        for (String name : files.names("/proc")) {
            Long pid = Numbers.single(name);
            TaskStat stat = pid == null || stats.size() == MAX_PROCESSES
                    ? null
                    : TaskStat.parse(files.read("/proc/" + name + "/stat"));
            if (pid == null || stat == null) continue;
            stats.put(pid.intValue(), stat);
            children.computeIfAbsent(stat.parentPid(), parent -> new ArrayList<>(2))
                    .add(pid.intValue());
            if (stat.session() != pid)
                sessions.computeIfAbsent(stat.session(), leader -> new ArrayList<>(2))
                        .add(pid.intValue());
        }
    }

    Set<Integer> pids() {
        return stats.keySet();
    }

    TaskStat stat(Task task) {
        return requireNonNull(stats.get(task.pid()));
    }

    private Task task(int pid) {
        return new Task(pid, requireNonNull(stats.get(pid)).startTicks());
    }

    /** Oldest first. Any process can take a daemon's name, but only HTCondor's daemons have root as their real user. */
    List<Task> daemons(String name, String parentName) {
        return stats.entrySet().stream()
                .filter(process -> process.getValue().name().equals(name)
                        && !process.getValue().exiting())
                .filter(process -> {
                    TaskStat parent = stats.get(process.getValue().parentPid());
                    return parent != null && parent.name().equals(parentName);
                })
                .map(process -> task(process.getKey()))
                .filter(task ->
                        Objects.equals(Numbers.value(files.read("/proc/" + task.pid() + "/status"), "Uid:"), 0L))
                .sorted(Comparator.comparingLong(Task::startTicks))
                .toList();
    }

    /** Oldest first. */
    List<Task> children(Task parent) {
        return children.getOrDefault(parent.pid(), List.of()).stream()
                .map(this::task)
                .sorted(Comparator.comparingLong(Task::startTicks))
                .toList();
    }

    /** A process, the members of the session that it leads (orphans stay in the session), and the descendants of both. */
    List<Task> family(Task root) {
        Set<Integer> found = new LinkedHashSet<>();
        Deque<Integer> pending = new ArrayDeque<>(List.of(root.pid()));
        Iterator<Integer> orphans = sessions.getOrDefault(root.pid(), List.of()).iterator();
        while (found.size() < MAX_FAMILY && (!pending.isEmpty() || orphans.hasNext())) {
            int pid = pending.isEmpty() ? orphans.next() : pending.remove();
            // The table is not read atomically. A process older than the job cannot belong to the job.
            if (task(pid).startTicks() >= root.startTicks() && found.add(pid))
                pending.addAll(children.getOrDefault(pid, List.of()));
        }
        return found.stream()
                .map(this::task)
                .filter(task -> !stat(task).exiting())
                .toList();
    }
}
