package org.slotwarden.core.run;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.condor.Job;
import org.slotwarden.core.sample.SlotMemory;
import org.slotwarden.protocol.model.ProcessReport;
import org.slotwarden.protocol.model.SlotReport;

/** Turns a run into its report. */
public final class SlotReports {
    private SlotReports() {}

    public static SlotReport of(Run run, String state, @Nullable Long limitBytes, List<ProcessReport> processes) {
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
                run.estimate() == null ? null : true);
    }
}
