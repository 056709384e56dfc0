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

/** Measures escaped and adopted jobs by their processes, since memory stays charged to the cgroup that a process left. */
public final class Estimates {
    private static final long LEAST_REST_MILLIS = 60_000;
    /** A page walk stalls the process for about 20 ms per GiB. This pause between walks keeps the stalls under 0.5%. */
    private static final long REST_MILLIS_PER_GIB = 5000;

    private final Set<Task> estimatedStarters = new HashSet<>();
    private Map<Task, Estimate> last = Map.of();

    /** @param earlier the starters of jobs that are known to have been moved back into their cgroups */
    public Estimates(Collection<Task> earlier) {
        estimatedStarters.addAll(earlier);
    }

    /** Returns the estimates by run id. */
    public Map<String, Estimate> update(NodeView view, SurveySource source, long nowMillis) {
        estimatedStarters.retainAll(view.survey().starters().keySet());
        Escaped.jobs(view.survey()).stream()
                .filter(JobProcesses::unmeasured)
                .forEach(job -> estimatedStarters.add(job.starter()));
        Map<Task, Estimate> byStarter = new HashMap<>();
        Map<String, Estimate> byRun = new HashMap<>();
        for (JobProcesses job : view.survey().jobs()) {
            Run run = estimatedStarters.contains(job.starter()) ? view.runOf(job) : null;
            if (run == null) continue;
            Estimate estimate = estimate(job, run, source, nowMillis);
            byStarter.put(job.starter(), estimate);
            byRun.put(run.id(), estimate);
        }
        last = byStarter;
        return byRun;
    }

    /** Uses the cheap upper bound if that is within the provisioned memory. Only a job that may be over gets a page walk. */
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
