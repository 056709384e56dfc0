package org.slotwarden.core.run;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.sample.Job;
import org.slotwarden.core.sample.SampleSource;
import org.slotwarden.core.sample.SlotCgroup;
import org.slotwarden.core.sample.SlotMemory;
import org.slotwarden.protocol.model.ProcessReport;
import org.slotwarden.protocol.model.SlotReport;
import org.slotwarden.protocol.model.SubCgroupReport;

/** Builds a run's report, which involves reading the run's processes. */
public final class SlotReports {
    private static final int MAX_SUB_CGROUPS = 64;

    private SlotReports() {}

    public static SlotReport of(
            Run run,
            String state,
            @Nullable Long limitBytes,
            @Nullable Map<String, Long> figures,
            SampleSource source,
            Set<Integer> astray,
            ListingBudget budget) {
        List<ProcessReport> processes = budget.fit(source.processes(run.cgroup(), astray));
        Job job = run.job();
        SlotMemory memory = run.shownMemory();
        return new SlotReport(
                run.slot(),
                run.id(),
                job == null ? null : job.id(),
                job == null ? null : job.globalId(),
                job == null ? null : job.owner(),
                state,
                run.provisionedBytes(),
                limitBytes,
                memory.usedBytes(),
                memory.privateBytes(),
                memory.sharedBytes(),
                memory.cacheBytes(),
                memory.dirtyBytes(),
                memory.kernelBytes(),
                memory.swapBytes(),
                run.status().peakBytes(),
                run.status().pressurePercent(),
                run.status().limits(),
                run.cgroup() == null ? null : run.cgroup().path(),
                processes,
                run.estimate() == null ? null : true,
                subCgroups(run.cgroup(), processes, source),
                figures);
    }

    private static @Nullable List<SubCgroupReport> subCgroups(
            @Nullable SlotCgroup cgroup, List<ProcessReport> processes, SampleSource source) {
        SortedSet<String> paths = new TreeSet<>();
        for (ProcessReport process : processes) {
            String path = process.cgroup();
            for (int end = 0; !path.isEmpty() && end >= 0 && paths.size() < MAX_SUB_CGROUPS; ) {
                end = path.indexOf('/', end + 1);
                paths.add(end < 0 ? path : path.substring(0, end));
            }
        }
        return cgroup == null || paths.isEmpty()
                ? null
                : paths.stream().map(path -> source.subCgroup(cgroup, path)).toList();
    }
}
