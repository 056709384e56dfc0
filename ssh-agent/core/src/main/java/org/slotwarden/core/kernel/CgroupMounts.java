package org.slotwarden.core.kernel;

import static java.util.Objects.requireNonNullElse;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.files.NodeFiles;
import org.slotwarden.core.sample.SlotNaming;

/**
 * Where the cgroup hierarchies are mounted, and how slots' cgroups are named in them.
 *
 * @param version the memory controller's cgroup version, so 1 on a hybrid node
 * @param controllers mount points by controller; on v2 the only key is "memory"
 */
public record CgroupMounts(
        int version,
        String memory,
        @Nullable String freezer,
        Map<String, String> controllers,
        boolean readOnly,
        SlotNaming naming) {

    /** The controllers in which some version of HTCondor makes slot cgroups. */
    private static final Set<String> V1_CONTROLLERS = Set.of("memory", "cpu", "cpuacct", "freezer", "devices", "blkio");

    /** For a node with no memory controller: the mount point does not exist, so every reading is unknown. */
    static CgroupMounts none(SlotNaming naming) {
        return new CgroupMounts(2, "/sys/fs/cgroup/no-memory-controller", null, Map.of(), false, naming);
    }

    public static @Nullable CgroupMounts find(NodeFiles files, SlotNaming naming) {
        Map<String, String> byController = new HashMap<>();
        Set<String> readOnly = new HashSet<>();
        for (String line : requireNonNullElse(files.read("/proc/self/mountinfo"), "")
                .lines()
                .toList()) {
            // id parent device root mount-point options [tags] - type source super-options
            String[] halves = line.split(" - ", 2);
            String[] mount = halves[0].split(" ", -1);
            String[] type = halves[halves.length - 1].split(" ", -1);
            if (mount.length < 6 || type.length < 3 || !type[0].startsWith("cgroup")) continue;
            if (mount[5].startsWith("ro")) readOnly.add(mount[4]);
            for (String controller : type[0].equals("cgroup2") ? new String[] {"v2"} : type[2].split(",", -1)) {
                // Container runtimes and BPF tools mount the hierarchy again elsewhere.
                byController.merge(
                        controller, mount[4], (first, later) -> first.startsWith("/sys/fs/cgroup") ? first : later);
            }
        }
        String unified = byController.get("v2");
        byController.keySet().retainAll(V1_CONTROLLERS);
        String memory = byController.get("memory");
        if (memory != null)
            return new CgroupMounts(
                    1,
                    memory,
                    byController.get("freezer"),
                    Map.copyOf(byController),
                    readOnly.contains(memory),
                    naming);
        if (unified == null) return null;
        String controllers = files.read(unified + "/cgroup.controllers");
        return controllers != null && !controllers.contains("memory")
                ? null
                : new CgroupMounts(2, unified, unified, Map.of("memory", unified), readOnly.contains(unified), naming);
    }

    /** The file that holds a cgroup's whole charge. */
    public String chargeFile(String cgroup) {
        return memory + cgroup + (version == 2 ? "/memory.current" : "/memory.usage_in_bytes");
    }

    /** The file that holds a cgroup's memory limit. */
    String limitFile(String cgroup) {
        return memory + cgroup + (version == 2 ? "/memory.max" : "/memory.limit_in_bytes");
    }

    /** Whether cgroup.events says that a cgroup's subtree has no process. Always false on v1. */
    public static boolean unpopulated(NodeFiles files, String directory) {
        return Objects.equals(Numbers.value(files.read(directory + "/cgroup.events"), "populated"), 0L);
    }
}
