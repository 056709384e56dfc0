package org.slotwarden.core.kernel;

import static java.util.Objects.requireNonNullElse;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.files.NodeFiles;

/**
 * Where the memory controller and the freezer are mounted. On v2 they are one.
 *
 * @param version 1 on a hybrid node too, since its memory controller is in v1
 */
public record CgroupMounts(
        int version, String memory, @Nullable String freezer) {
    public static @Nullable CgroupMounts find(NodeFiles files) {
        Map<String, String> byController = new HashMap<>();
        for (String line : requireNonNullElse(files.read("/proc/self/mountinfo"), "")
                .lines()
                .toList()) {
            // id parent device root mount-point options [tags] - type source super-options
            String[] halves = line.split(" - ", 2);
            String[] mount = halves[0].split(" ", -1);
            String[] type = halves[halves.length - 1].split(" ", -1);
            if (mount.length < 5 || type.length < 3 || !type[0].startsWith("cgroup")) continue;
            for (String controller : type[0].equals("cgroup2") ? new String[] {"v2"} : type[2].split(",", -1)) {
                // Container runtimes and BPF tools mount the hierarchy again elsewhere.
                byController.merge(
                        controller, mount[4], (first, later) -> first.startsWith("/sys/fs/cgroup") ? first : later);
            }
        }
        String memory = byController.get("memory");
        if (memory != null) return new CgroupMounts(1, memory, byController.get("freezer"));
        String unified = byController.get("v2");
        if (unified == null) return null;
        String controllers = files.read(unified + "/cgroup.controllers");
        return controllers != null && !controllers.contains("memory") ? null : new CgroupMounts(2, unified, unified);
    }

    /** The file that holds a cgroup's whole charge. */
    public String chargeFile(String cgroup) {
        return memory + cgroup + (version == 2 ? "/memory.current" : "/memory.usage_in_bytes");
    }
}
