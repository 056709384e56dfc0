package org.slotwarden.core.kernel;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.files.NodeFiles;
import org.slotwarden.core.sample.JobProcesses;
import org.slotwarden.core.sample.Task;

/** Finds jobs from their starters, and sees which cgroups their processes are in. */
public record JobFinder(NodeFiles files, CgroupMounts mounts) {

    private static final int MAX_PATH_CHARS = 256;
    /** The oom_score_adj that the starter gives the job, but not plug-ins, hooks or Docker's client. The job cannot lower it. */
    private static final long JOB_OOM_SCORE = 800;

    /** A starter's current job, or null if the starter has no job or has exited. */
    public @Nullable JobProcesses now(Task starter, @Nullable String slotPath) {
        ProcessTable table = new ProcessTable(files);
        return starters(table).contains(starter) ? job(table, starter, "", slotPath) : null;
    }

    /** The short names of the slots that have a starter now. */
    public List<String> starterSlots() {
        return starters(new ProcessTable(files)).stream().map(this::slotOf).toList();
    }

    String slotOf(Task starter) {
        return slotOf(files.read("/proc/" + starter.pid() + "/cmdline"));
    }

    static List<Task> starters(ProcessTable table) {
        return table.daemons("condor_starter", "condor_startd");
    }

    /** The slot's short name from a starter's arguments, or "". Skips the value of -a2, which the job can influence. */
    public static String slotOf(@Nullable String commandLine) {
        String[] words = requireNonNullElse(commandLine, "").split("\0", -1);
        String slot = "";
        for (int i = 1; i + 1 < words.length; i++) {
            if (words[i].equals("-slot-name")) return words[i + 1];
            if (words[i].equals("-a")) slot = words[i + 1];
            if (words[i].equals("-a") || words[i].equals("-a2") || words[i].equals("-local-name")) i++;
        }
        return slot;
    }

    @Nullable
    JobProcesses job(ProcessTable table, Task starter, String slot, @Nullable String knownPath) {
        if (dockerClient(table, starter) != null) return null;
        Task root = table.children(starter).stream()
                .filter(child -> !table.stat(child).exiting() && isJob(table, starter, child))
                .findFirst()
                .orElse(null);
        if (root == null) return null;
        Map<Task, Map<String, String>> places = new LinkedHashMap<>();
        String slotPath = knownPath;
        for (Task task : table.family(root)) {
            Map<String, String> byController = cgroupsOf(task.pid());

            places.put(task, byController);
            for (String path : byController.values())
                if (slotPath == null) slotPath = mounts.naming().slotPath(path, mounts.version());
        }
        List<Task> outside = new ArrayList<>();
        Set<String> controllers = new TreeSet<>();
        String place = null;
        for (Map.Entry<Task, Map<String, String>> task : places.entrySet()) {
            Map<String, String> astray = astray(task.getValue(), slotPath);
            if (astray.isEmpty() || !alive(task.getKey())) continue;
            outside.add(task.getKey());
            controllers.addAll(astray.keySet());
            if (place == null)
                place = astray.getOrDefault("memory", astray.values().iterator().next());
        }
        if (mounts.controllers().isEmpty()) {
            outside.addAll(places.keySet());
            controllers.add("memory");
        }
        return new JobProcesses(
                starter,
                slot.isEmpty() ? null : slot,
                List.copyOf(places.keySet()),
                slotPath,
                outside,
                List.copyOf(controllers),
                place,
                null);
    }

    /**
     * Until the job starts, the starter has the job's OOM score itself, and its helpers inherit the score (for example its test of
     * an Apptainer image). Unlike the job, the helpers stay in the starter's session.
     */
    private boolean isJob(ProcessTable table, Task starter, Task child) {
        return hasJobScore(child)
                && !(table.stat(child).session() == table.stat(starter).session() && hasJobScore(starter));
    }

    private @Nullable Task dockerClient(ProcessTable table, Task starter) {
        for (Task child : table.children(starter))
            if (table.stat(child).name().equals("docker") && !hasJobScore(child)) return child;
        return null;
    }

    /** The "docker start -a" client that waits for the running container, or null. Earlier clients only pull and create. */
    @Nullable
    Task attachedDockerClient(ProcessTable table, Task starter) {
        Task client = dockerClient(table, starter);
        String words = client == null ? null : files.read("/proc/" + client.pid() + "/cmdline");
        return words != null && words.contains("\0start\0-a\0") ? client : null;
    }

    private boolean hasJobScore(Task task) {
        return requireNonNullElse(Numbers.single(files.read("/proc/" + task.pid() + "/oom_score_adj")), 0L)
                >= JOB_OOM_SCORE;
    }

    public boolean alive(Task task) {
        TaskStat stat = TaskStat.parse(files.read("/proc/" + task.pid() + "/stat"));
        return stat != null && stat.startTicks() == task.startTicks() && !stat.exiting();
    }

    /** The process's cgroup path, by controller, wherever the slot has a cgroup and the process is outside that cgroup. */
    public Map<String, String> astray(int pid, String slotPath) {
        return astray(cgroupsOf(pid), slotPath);
    }

    private Map<String, String> astray(Map<String, String> byController, @Nullable String slotPath) {
        Map<String, String> astray = new TreeMap<>();
        byController.forEach((controller, path) -> {
            if (slotPath != null && (path + "/").startsWith(slotPath + "/")) return;
            if (controller.equals("memory")
                    || (slotPath != null && files.exists(mounts.controllers().get(controller) + slotPath)))
                astray.put(controller, path);
        });
        return astray;
    }

    /** Drops the part of the path below the slot's cgroup, since the job can make that part arbitrarily long. */
    private String shortened(String path) {
        String slot = mounts.naming().slotPath(path, mounts.version());
        return (slot != null ? slot : path.substring(0, Math.min(path.length(), MAX_PATH_CHARS))).intern();
    }

    /** Lines are "id:controller,controller:path", and on v2 "0::path". The kernel allows no newline in a path. */
    Map<String, String> cgroupsOf(int pid) {
        Map<String, String> paths = new HashMap<>();
        for (String line :
                requireNonNullElse(files.read("/proc/" + pid + "/cgroup"), "").split("\n", -1)) {
            String[] fields = line.split(":", 3);
            if (fields.length < 3) continue;
            List<String> names = List.of(fields[1].split(",", -1));
            String controller =
                    (mounts.version() == 2 ? fields[1].isEmpty() : names.contains("memory")) ? "memory" : names.get(0);
            if (mounts.controllers().containsKey(controller)) paths.put(controller, shortened(fields[2]));
        }
        return paths;
    }
}
