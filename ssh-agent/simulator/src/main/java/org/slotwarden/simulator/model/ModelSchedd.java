package org.slotwarden.simulator.model;

import static java.util.Objects.requireNonNullElse;
import static org.slotwarden.protocol.text.Sizes.GIB;
import static org.slotwarden.protocol.text.Sizes.MIB;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.condor.schedd.HeldJob;
import org.slotwarden.core.condor.schedd.HeldJobs;
import org.slotwarden.core.condor.schedd.JobName;
import org.slotwarden.daemon.condor.JobQueue;
import org.slotwarden.daemon.runtime.Scheduler;
import org.slotwarden.protocol.model.JobState;
import org.slotwarden.protocol.model.ScheddReport;

/** A simulated schedd's held jobs and the jobs that it has sent to nodes. Surveyed only if DAEMON_LIST includes SCHEDD. */
public final class ModelSchedd implements JobQueue {
    private static final long BYTES_PER_JOB = 9 << 10;
    private static final long OTHER_JOBS = 4000;

    private final Scheduler clock;
    private final List<HeldJob> held = new ArrayList<>();
    private final ModelSubmissions submissions = new ModelSubmissions();
    private long logBytes = 40 * MIB;
    private long released;
    private int cluster = 100;
    private @Nullable Long stalledAtMillis;
    private boolean ignoresReleases;

    public ModelSchedd(Scheduler clock) {
        this.clock = clock;
    }

    /** Submits a cluster of jobs that are all held. */
    public synchronized void hold(String owner, long code, String reason, int jobs) {
        cluster++;
        for (int process = 0; process < jobs; process++)
            held.add(new HeldJob(cluster, process, owner, code, reason, clock.epochMillis() / 1000));
        logBytes += jobs * BYTES_PER_JOB;
    }

    public synchronized void setStalled(boolean stalled) {
        stalledAtMillis = stalled ? clock.epochMillis() : null;
    }

    /** Treats the jobs that run on this kernel as submitted by this schedd. */
    public void submitTo(ModelKernel kernel) {
        clock.lane("schedd").every(0, 1000, () -> submissions.notice(kernel, clock.epochMillis()));
    }

    /** Makes the schedd silently ignore the release of a single job, as HTCondor does while a job's input is being spooled. */
    public synchronized void setIgnoresReleases(boolean on) {
        ignoresReleases = on;
    }

    public synchronized int heldJobs() {
        return held.size();
    }

    synchronized ScheddReport report() {
        long total = held.size() + released + OTHER_JOBS;
        return new ScheddReport(
                (long) held.size(),
                released + OTHER_JOBS / 2,
                OTHER_JOBS / 2,
                total,
                null,
                null,
                null,
                requireNonNullElse(stalledAtMillis, clock.epochMillis()) / 60_000 * 60_000,
                logBytes,
                80 * GIB,
                60 * MIB + total * BYTES_PER_JOB,
                0,
                0L,
                null);
    }

    @Override
    public synchronized void listHeld(Consumer<HeldJob> each) throws IOException {
        requireAnswer();
        held.forEach(each);
    }

    @Override
    public synchronized void release(HeldJobs jobs) throws IOException {
        int before = held.size();
        remove(jobs);
        released += before - held.size();
    }

    @Override
    public synchronized void remove(HeldJobs jobs) throws IOException {
        requireAnswer();
        held.removeIf(jobs::covers);
    }

    @Override
    public boolean clearing(HeldJobs jobs) {
        return false;
    }

    @Override
    public Optional<JobState> find(JobName job) throws IOException {
        return state(job).filter(JobState::inQueue);
    }

    @Override
    public Optional<JobState> findInHistory(JobName job) throws IOException {
        return state(job).filter(state -> !state.inQueue());
    }

    private synchronized Optional<JobState> state(JobName job) throws IOException {
        requireAnswer();
        return submissions.find(job, clock.epochMillis());
    }

    @Override
    public synchronized void release(JobName job) throws IOException {
        requireAnswer();
        if (!ignoresReleases) submissions.release(job, clock.epochMillis());
    }

    private void requireAnswer() throws IOException {
        if (stalledAtMillis != null) throw new IOException("the schedd does not answer");
    }
}
