package org.slotwarden.core.sample;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One job's processes, found from its starter and not from its cgroup.
 *
 * @param slot the short name in the starter's arguments
 * @param tasks parents before their children
 * @param slotPath the slot cgroup that holds any of them, in any controller
 * @param outside those that some controller has elsewhere
 * @param controllers the v1 controllers that do; on v2, "memory"
 * @param place the cgroup in which the first of those sits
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

    /** Whether some of its memory is being charged elsewhere. */
    public boolean unmeasured() {
        return !outside.isEmpty() && controllers.contains("memory");
    }
}
