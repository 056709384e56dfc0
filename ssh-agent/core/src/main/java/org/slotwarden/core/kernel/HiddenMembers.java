package org.slotwarden.core.kernel;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.slotwarden.core.files.NodeFiles;
import org.slotwarden.core.sample.SlotCgroup;
import org.slotwarden.core.sample.Task;

/** Finds from /proc the processes of a slot whose sub-cgroups are too many or too deep to walk. */
record HiddenMembers(NodeFiles files, CgroupMounts mounts) {

    Set<Integer> of(SlotCgroup cgroup) {
        if (CgroupMounts.unpopulated(files, mounts.memory() + cgroup.path())) return Set.of();
        JobFinder finder = new JobFinder(files, mounts);
        ProcessTable table = new ProcessTable(files);
        Set<Integer> members = new HashSet<>();
        for (int pid : table.pids())
            if (cgroup.path().equals(finder.cgroupsOf(pid).get("memory"))) members.add(pid);
        // The kernel will not print a cgroup path longer than PATH_MAX. Find such processes by descent from the
        // starter.
        List<Task> starters = JobFinder.starters(table).stream()
                .filter(starter -> mounts.naming().mayBelongTo(cgroup.path(), finder.slotOf(starter)))
                .toList();
        if (starters.size() != 1) return members;
        for (Task child : table.children(starters.get(0))) {
            for (Task task : table.family(child))
                if (finder.cgroupsOf(task.pid()).isEmpty() && finder.alive(task)) members.add(task.pid());
        }
        return members;
    }
}
