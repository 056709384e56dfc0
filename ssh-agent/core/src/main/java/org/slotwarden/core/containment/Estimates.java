package org.slotwarden.core.containment;

import static java.util.Objects.requireNonNullElse;
import static org.slotwarden.protocol.text.Sizes.GIB;

import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.slotwarden.core.run.Estimate;
import org.slotwarden.core.run.Run;
import org.slotwarden.core.sample.JobProcesses;
import org.slotwarden.core.sample.SlotMemory;
import org.slotwarden.core.sample.SurveySource;
import org.slotwarden.core.sample.Task;
import org.slotwarden.core.view.NodeView;

/** Measures escaped and adopted jobs by their processes, since memory does not move with a process. */
public final class Estimates {
    private static final long LEAST_REST_MILLIS = 60_000;
    /** Walking a process's pages takes about 20 ms a GiB, and stalls it. This keeps that under half a percent. */
    private static final long REST_MILLIS_PER_GIB = 5000;

    private final Set<Task> marked = new HashSet<>();
    private Map<Task, Estimate> last = Map.of();

    /** @param earlier the starters of jobs that are known to have been moved back */
    public Estimates(Collection<Task> earlier) {
        marked.addAll(earlier);
    }

    /** By run id. */
    public Map<String, Estimate> update(NodeView view, SurveySource source, long nowMillis) {
        marked.retainAll(view.survey().starters().keySet());
        Escaped.jobs(view.survey()).stream().filter(JobProcesses::unmeasured).forEach(job -> marked.add(job.starter()));
        Map<Task, Estimate> byStarter = new HashMap<>();
        Map<String, Estimate> byRun = new HashMap<>();
        for (JobProcesses job : view.survey().jobs()) {
            Run run = marked.contains(job.starter()) ? view.runOf(job) : null;
            if (run == null) continue;
            Estimate estimate = estimate(job, run, source, nowMillis);
            byStarter.put(job.starter(), estimate);
            byRun.put(run.id(), estimate);
        }
        last = byStarter;
        return byRun;
    }

    /** The cheap sum settles it for a job that is within what it was given. Only one that may be over is looked into. */
    private Estimate estimate(JobProcesses job, Run run, SurveySource source, long nowMillis) {
        SlotMemory summed = source.summed(job.tasks());
        long most = requireNonNullElse(summed.judgedBytes(true), 0L);
        if (most <= requireNonNullElse(run.provisionedBytes(), Long.MAX_VALUE))
            return new Estimate(summed, false, nowMillis);
        Estimate before = last.get(job.starter());
        if (before != null
                && before.lookedInto()
                && nowMillis - before.readMillis() < Math.max(LEAST_REST_MILLIS, most / GIB * REST_MILLIS_PER_GIB))
            return before;
        SlotMemory apportioned = source.apportioned(job.tasks());
        return new Estimate(requireNonNullElse(apportioned, SlotMemory.UNKNOWN), true, nowMillis);
    }
}
