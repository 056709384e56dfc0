package org.slotwarden.simulator.model;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.condor.SlotNames;
import org.slotwarden.core.sample.DaemonFiles;
import org.slotwarden.core.sample.DiskSpace;
import org.slotwarden.core.sample.JobProcesses;
import org.slotwarden.core.sample.Scratch;
import org.slotwarden.core.sample.SlotCgroup;
import org.slotwarden.core.sample.SlotMemory;
import org.slotwarden.core.sample.Survey;
import org.slotwarden.core.sample.SurveySource;
import org.slotwarden.core.sample.Task;

/** Surveys of a modelled kernel. Its jobs share no pages, so their processes' figures are exact. */
public record ModelSurvey(ModelKernel kernel, ModelSchedd schedd) implements SurveySource {
    @Override
    public Survey survey(DaemonFiles daemons) {
        synchronized (kernel) {
            Map<Task, String> starters = new HashMap<>();
            List<JobProcesses> jobs = new ArrayList<>();
            for (ModelJob job : kernel.jobs.values()) {
                String slot = SlotNames.CONDOR.shorten(job.job.slotName());
                List<Task> tasks = List.of(
                        new Task(job.pid() - 1, job.starter.startTicks()),
                        new Task(job.pid(), job.starter.startTicks()));
                starters.put(job.starter.task(), slot);
                jobs.add(
                        job.outside
                                ? new JobProcesses(
                                        job.starter.task(),
                                        slot,
                                        tasks,
                                        null,
                                        tasks,
                                        List.of("memory"),
                                        "/system.slice/condor.service",
                                        null)
                                : new JobProcesses(
                                        job.starter.task(),
                                        slot,
                                        tasks,
                                        job.cgroup.path(),
                                        List.of(),
                                        List.of(),
                                        null,
                                        null));
            }
            boolean submitNode = kernel.config().read().runs("SCHEDD");
            return new Survey(
                    kernel.uptimeMillis(),
                    starters,
                    jobs,
                    Map.of(),
                    submitNode ? new Task(900, 1) : null,
                    submitNode ? schedd.report() : null,
                    12L,
                    false,
                    List.of(new Scratch(
                            "/var/lib/condor/execute",
                            "/var",
                            false,
                            new DiskSpace(kernel.scratchFreeBytes, ModelFaults.SCRATCH_BYTES, 0, 0))));
        }
    }

    @Override
    public @Nullable String mountPoint(String device) {
        return device.equals("sda1") ? "/var" : null;
    }

    @Override
    public SlotMemory summed(List<Task> tasks) {
        synchronized (kernel) {
            return kernel.jobs.values().stream()
                    .filter(job -> tasks.stream().anyMatch(task -> task.pid() == job.pid()))
                    .findFirst()
                    .map(job -> new SlotMemory(
                            job.privateBytes, job.sharedBytes, null, null, null, 0L, null, null, 0, 0, 0, 0))
                    .orElse(SlotMemory.UNKNOWN);
        }
    }

    @Override
    public SlotMemory apportioned(List<Task> tasks) {
        return summed(tasks);
    }

    @Override
    public @Nullable Long rereadBytes(SlotCgroup cgroup) {
        synchronized (kernel) {
            ModelJob job = kernel.find(cgroup);
            return job == null ? null : job.rereadBytes;
        }
    }
}
