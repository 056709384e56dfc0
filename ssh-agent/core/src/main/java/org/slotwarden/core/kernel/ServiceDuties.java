package org.slotwarden.core.kernel;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.files.NodeFiles;

/** Finds whether jobs depend on a service, from its cgroup and processes. The unit's name is no guide. */
record ServiceDuties(NodeFiles files, CgroupMounts mounts) {
    private static final int MAX_CGROUPS = 1024;
    private static final int MAX_PROCESSES = 4096;
    private static final int MAX_OPEN_FILES = 256;

    /** Matches process names, which the kernel truncates to 15 bytes. */
    private static final Pattern RUNS_JOBS = Pattern.compile("condor_\\w+|dockerd|containerd(-shim)?");

    private static final Pattern SERVES_MOUNTS =
            Pattern.compile("automount|cvmfs2|mmfsd|afsd|beegfs-helperd|gssproxy|rpc\\.(gssd|statd|idmapd|mountd)");
    private static final Set<String> MOUNT_DEVICES = Set.of("/dev/fuse", "/dev/autofs");

    /** Why jobs would suffer if the unit were killed, as the end of a sentence that begins with the unit; or null. */
    @Nullable
    String of(String unit) {
        for (String parent : List.of("/system.slice/", "/")) {
            NodeFiles.Below below = files.readBelow(mounts.memory() + parent + unit, "cgroup.procs", MAX_CGROUPS);
            if (!below.whole()) return "has too many cgroups to be sure that none is a job's";
            for (String path : below.texts().keySet())
                if (mounts.naming().slotPath("/" + path, mounts.version()) != null)
                    return "contains the cgroups of jobs";
            List<String> pids = below.texts().values().stream()
                    .flatMap(String::lines)
                    .limit(MAX_PROCESSES)
                    .toList();
            for (String pid : pids) {
                String name = requireNonNullElse(files.read("/proc/" + pid + "/comm"), "")
                        .strip();
                if (RUNS_JOBS.matcher(name).matches()) return "runs " + name + ", which jobs depend on";
                if (SERVES_MOUNTS.matcher(name).matches() || hasMountDevice(pid))
                    return "runs " + name + ", which serves mounts that jobs may use";
            }
        }
        return null;
    }

    private boolean hasMountDevice(String pid) {
        return files.names("/proc/" + pid + "/fd").stream()
                .limit(MAX_OPEN_FILES)
                .anyMatch(
                        fd -> MOUNT_DEVICES.contains(requireNonNullElse(files.link("/proc/" + pid + "/fd/" + fd), "")));
    }
}
