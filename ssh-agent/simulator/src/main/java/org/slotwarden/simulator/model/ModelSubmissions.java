package org.slotwarden.simulator.model;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.condor.schedd.JobName;
import org.slotwarden.protocol.model.JobState;

/** The newest jobs that a schedd has sent to nodes, as the schedd would describe them. A released job stays idle. */
final class ModelSubmissions {
    private static final int MAX_JOBS = 5000;

    private static final class Submission {
        final ModelJob job;

        @Nullable
        String fate;

        long sinceMillis;
        boolean released;

        Submission(ModelJob job, long sinceMillis) {
            this.job = job;
            this.sinceMillis = sinceMillis;
        }
    }

    private final Map<String, Submission> byId = new LinkedHashMap<>();

    void notice(ModelKernel kernel, long nowMillis) {
        List<ModelJob> running;
        synchronized (kernel) {
            running = List.copyOf(kernel.jobs.values());
        }
        synchronized (this) {
            running.forEach(job -> byId.computeIfAbsent(job.id(), id -> new Submission(job, nowMillis)));
            while (byId.size() > MAX_JOBS) byId.remove(byId.keySet().iterator().next());
            byId.values().forEach(submission -> follow(submission, nowMillis));
        }
    }

    private static void follow(Submission submission, long nowMillis) {
        if (submission.fate != null || submission.job.fate() == null) return;
        submission.fate = submission.job.fate();
        submission.sinceMillis = nowMillis;
    }

    synchronized Optional<JobState> find(JobName name, long nowMillis) {
        Submission submission = byId.get(name.id());
        if (submission == null) return Optional.empty();
        follow(submission, nowMillis);
        return Optional.of(state(submission)).filter(name::names);
    }

    synchronized void release(JobName name, long nowMillis) {
        if (find(name, nowMillis).filter(JobState::held).isEmpty()) return;
        Submission submission = requireNonNull(byId.get(name.id()));
        submission.released = true;
        submission.sinceMillis = nowMillis;
    }

    private static JobState state(Submission submission) {
        ModelJob job = submission.job;
        String fate = requireNonNullElse(submission.fate, "running");
        boolean killed = fate.equals("oom-killed");
        String reason = killed
                ? "Job has gone over cgroup memory limit of " + job.workload.requestMiB() + " megabytes."
                : fate.startsWith("held: ") ? fate.substring("held: ".length()) : null;
        boolean held = reason != null && !submission.released;
        String state = held ? JobState.HELD : reason != null || fate.equals("requeued") ? "idle" : fate;
        return new JobState(
                job.id(),
                job.job.globalId(),
                job.workload.owner(),
                state,
                !state.equals("completed") && !state.equals("removed"),
                submission.sinceMillis,
                held ? reason : null,
                held ? Long.valueOf(killed ? 34 : 21) : null,
                held ? null : reason,
                null,
                state.equals("completed") ? Long.valueOf(0) : null,
                null);
    }
}
