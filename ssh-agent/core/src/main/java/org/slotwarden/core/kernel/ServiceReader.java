package org.slotwarden.core.kernel;

import static org.slotwarden.protocol.text.Sizes.MIB;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.slotwarden.core.files.NodeFiles;
import org.slotwarden.core.sample.SlotMemory;
import org.slotwarden.protocol.model.ServiceMemory;

/** Reads each service's memory, excluding the jobs whose cgroups lie below the service's. */
record ServiceReader(NodeFiles files, String mount, CgroupReader cgroups) {
    private static final int MAX_SERVICES = 24;

    /** @param jobs the paths of the jobs' cgroups, none of them within another */
    List<ServiceMemory> read(List<String> jobs) {
        List<ServiceMemory> services = new ArrayList<>();
        for (String parent : List.of("", "/system.slice")) {
            for (String name : files.names(mount + parent)) {
                String path = parent + "/" + name;
                if (SlotFinder.isControlFile(name)
                        || path.equals("/system.slice")
                        || jobs.contains(path)
                        || files.directory(mount + path) == null) continue;
                SlotMemory memory = cgroups.memory(path);
                Long used = memory.usedBytes();
                Long cache = memory.cacheBytes();
                boolean holdsJobs = false;
                for (String cgroup : jobs) {
                    if (!cgroup.startsWith(path + "/")) continue;
                    // Read again: a job that grew since the sample must not be counted as the service.
                    SlotMemory job = cgroups.memory(cgroup);
                    used = Numbers.less(used, job.usedBytes());
                    cache = Numbers.less(cache, job.cacheBytes());
                    holdsJobs = true;
                }
                if (used != null && used >= (holdsJobs ? MIB : 1)) services.add(new ServiceMemory(name, used, cache));
            }
        }
        return services.stream()
                .sorted(Comparator.comparingLong(ServiceMemory::usedBytes).reversed())
                .limit(MAX_SERVICES)
                .toList();
    }
}
