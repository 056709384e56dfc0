package org.slotwarden.core.kernel;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.files.NodeFiles;
import org.slotwarden.core.sample.DaemonFiles;
import org.slotwarden.core.sample.JobProcesses;
import org.slotwarden.core.sample.SlotCgroup;
import org.slotwarden.core.sample.SlotMemory;
import org.slotwarden.core.sample.Survey;
import org.slotwarden.core.sample.SurveySource;
import org.slotwarden.core.sample.Task;

/** Surveys a node, live or captured, from its files. */
public final class FileSurveySource implements SurveySource {
    private static final Pattern COMPLAINT = Pattern.compile(
            "(?m)^[\\d/]+ [\\d:.]+ \\(pid:(\\d+)\\) +(Cgroup \\S{1,300} is not writeable, cannot use cgroups)$");
    private static final int LOG_TAIL_BYTES = 256 << 10;
    /** With fewer v1 memory cgroups than this, live and dying together, the dying ones are not worth counting. */
    private static final long COUNT_FROM = 1000;

    private static final int MAX_COUNTED = 20_000;

    private final NodeFiles files;
    private final CgroupMounts mounts;
    private final JobFinder finder;
    private Map<Task, String> slots = Map.of();

    public FileSurveySource(NodeFiles files, CgroupMounts mounts) {
        this.files = files;
        this.mounts = mounts;
        finder = new JobFinder(files, mounts);
    }

    @Override
    public Survey survey(DaemonFiles daemons) {
        ProcessTable table = new ProcessTable(files);
        Map<Task, String> starters = new HashMap<>();
        List<JobProcesses> jobs = new ArrayList<>();
        Map<Task, Task> dockerClients = new HashMap<>();
        for (Task starter : JobFinder.starters(table)) {
            String slot = slots.getOrDefault(starter, "");
            if (slot.isEmpty()) slot = finder.slotOf(starter);
            starters.put(starter, slot);
            JobProcesses job = finder.job(table, starter, slot, null);
            if (job != null)
                jobs.add(job.slotPath() == null && !job.outside().isEmpty() ? withComplaint(job, daemons) : job);
            Task client = job == null ? finder.attachedDockerClient(table, starter) : null;
            if (client != null) dockerClients.put(starter, client);
        }
        slots = starters;
        Task schedd = ScheddReader.find(table);
        return new Survey(
                new NodeReader(files).uptimeMillis(),
                Map.copyOf(starters),
                jobs,
                dockerClients,
                schedd,
                schedd == null ? null : new ScheddReader(files).read(table, schedd, daemons),
                dyingCgroups(),
                mounts.readOnly(),
                new DiskReader(files).scratch(daemons.scratchDirectories()));
    }

    @Override
    public @Nullable String mountPoint(String device) {
        return new DiskReader(files).mountPoint(device);
    }

    /** The StarterLog quotes the job's arguments, so accept only a whole line that has this starter's pid. */
    private JobProcesses withComplaint(JobProcesses job, DaemonFiles daemons) {
        String complaint = COMPLAINT
                .matcher(requireNonNullElse(files.tail(daemons.starterLog(job.slot()), LOG_TAIL_BYTES), ""))
                .results()
                .filter(line ->
                        line.group(1).equals(Integer.toString(job.starter().pid())))
                .map(line -> line.group(2))
                .findFirst()
                .orElse(null);
        return new JobProcesses(
                job.starter(), job.slot(), job.tasks(), null, job.outside(), job.controllers(), job.place(), complaint);
    }

    private @Nullable Long dyingCgroups() {
        if (mounts.version() == 2)
            return Numbers.value(files.read(mounts.memory() + "/cgroup.stat"), "nr_dying_descendants");
        Long all = requireNonNullElse(files.read("/proc/cgroups"), "")
                .lines()
                .map(line -> line.split("\\s+", -1))
                .filter(fields -> fields.length > 2 && fields[0].equals("memory"))
                .findFirst()
                .map(fields -> Numbers.single(fields[2]))
                .orElse(null);
        if (all == null || all < COUNT_FROM) return null;
        NodeFiles.Below live = files.readBelow(mounts.memory(), "memory.failcnt", MAX_COUNTED);
        return live.whole() ? Numbers.less(all, (long) live.texts().size()) : null;
    }

    @Override
    public SlotMemory summed(List<Task> tasks) {
        return new ProcessMemory(files).summed(tasks);
    }

    @Override
    public @Nullable SlotMemory apportioned(List<Task> tasks) {
        return new ProcessMemory(files).apportioned(tasks);
    }

    /** The kernel counts pages, which are at least 4 KiB. Before Linux 5.9 the key has no suffix, and counts only file pages. */
    @Override
    public @Nullable Long rereadBytes(SlotCgroup cgroup) {
        for (Long pages : Numbers.keyed(
                files.read(mounts.memory() + cgroup.path() + "/memory.stat"),
                "total_workingset_refault_file",
                "workingset_refault_file",
                "workingset_refault")) {
            if (pages != null) return pages * 4096;
        }
        return null;
    }
}
