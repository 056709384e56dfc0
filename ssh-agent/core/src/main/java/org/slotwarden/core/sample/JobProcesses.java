package org.slotwarden.core.sample;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One job's processes, found from its starter and not from its cgroup.
 *
 * @param slot the short name in the starter's arguments
 * @param tasks parents before their children
 * @param slotPath the slot cgroup that holds any of the tasks, in any controller
 * @param outside the tasks that are outside the slot's cgroup in some controller
 * @param controllers the v1 controllers in which a task is outside; on v2, "memory"
 * @param place the cgroup of the first task that is outside
 * @param complaint what the starter logged about being unable to use cgroups
 */
public record JobProcesses(
        Task starter,
        @Nullable String slot,
        List<Task> tasks,
        @Nullable String slotPath,
        List<Task> outside,
        List<String> controllers,
        @Nullable String place,
        @Nullable String complaint) {

    /** Whether some of the job's memory is being charged outside the slot's cgroup. */
    public boolean unmeasured() {
        return !outside.isEmpty() && controllers.contains("memory");
    }
}
