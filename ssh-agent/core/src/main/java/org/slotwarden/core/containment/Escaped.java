package org.slotwarden.core.containment;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.slotwarden.core.finding.Evidence;
import org.slotwarden.core.run.Run;
import org.slotwarden.core.sample.JobProcesses;
import org.slotwarden.core.sample.Survey;
import org.slotwarden.core.sample.Task;
import org.slotwarden.core.view.NodeView;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.model.Fix;

/** Reports jobs with processes outside their slot's cgroup, on a node where other jobs are contained. */
public final class Escaped {
    /** HTCondor moves a job into its cgroup only just after starting the job. */
    private static final long STARTING_MILLIS = 10_000;

    private Escaped() {}

    /** The jobs with a process outside the slot's cgroup, ignoring processes that have only just started. */
    public static List<JobProcesses> jobs(Survey survey) {
        return survey.jobs().stream()
                .filter(job -> job.outside().stream()
                        .anyMatch(task -> survey.uptimeMillis() - task.startTicks() * 10 >= STARTING_MILLIS))
                .toList();
    }

    /** By run id, the processes that are outside the run's memory cgroup. */
    public static Map<String, Set<Integer>> pidsByRun(NodeView view) {
        Map<String, Set<Integer>> pids = new HashMap<>();
        for (JobProcesses job : jobs(view.survey())) {
            Run run = job.unmeasured() ? view.runOf(job) : null;
            if (run != null)
                pids.put(run.id(), job.outside().stream().map(Task::pid).collect(toSet()));
        }
        return pids;
    }

    public static List<Finding> detect(NodeView view) {
        return noneContained(view)
                ? List.of()
                : jobs(view.survey()).stream().map(job -> finding(view, job)).toList();
    }

    private static Finding finding(NodeView view, JobProcesses job) {
        Run run = view.runOf(job);
        boolean hasCgroup = run != null && run.cgroup() != null;
        String subject = run != null
                ? run.subject()
                : "The job of starter " + job.starter().pid();
        String which = job.outside().size() < job.tasks().size()
                ? " has " + job.outside().size() + " of its " + job.tasks().size() + " processes"
                : " runs";
        String summary = subject + which + " outside its slot's cgroup, in " + job.place()
                + (view.cgroupVersion() == 1 ? " (controllers: " + String.join(", ", job.controllers()) + ")." : ".")
                + (job.unmeasured()
                        ? " No kernel limit of the slot applies there, and its memory figures are approximate."
                        : " Its memory is still measured and limited.")
                + (job.complaint() == null ? "" : " Its starter logged: " + job.complaint() + ".");
        Finding finding = FindingKind.CONTAINMENT_ESCAPED.of(
                summary,
                hasCgroup
                        ? "Move it back. Memory that it already has stays charged where it is."
                        : "Its slot has no cgroup to move it into. See its StarterLog, and that condor.service has Delegate=yes.",
                new Evidence()
                        .with("starterPid", job.starter().pid())
                        .with("pid", job.outside().get(0).pid())
                        .with("processes", job.tasks().size())
                        .with("outside", job.outside().size())
                        .with("controllers", job.controllers())
                        .with("cgroup", job.place())
                        .build());
        if (run == null)
            return finding.about(
                    requireNonNullElse(job.slot(), "starter " + job.starter().pid()), null, null, null);
        return run.about(finding).withFix(hasCgroup ? Fix.of(Fix.ADOPT, "Move it back", run.id()) : null);
    }

    public static boolean noneContained(NodeView view) {
        List<JobProcesses> astray = jobs(view.survey());
        return !astray.isEmpty()
                && view.survey().jobs().stream().allMatch(job -> job.slotPath() == null)
                && view.runs().stream().allMatch(run -> run.cgroup() == null || run.inContainer());
    }
}
