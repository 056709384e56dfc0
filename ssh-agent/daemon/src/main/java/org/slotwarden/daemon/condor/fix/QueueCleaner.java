package org.slotwarden.daemon.condor.fix;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.condor.schedd.HeldJobs;
import org.slotwarden.core.condor.schedd.HeldList;
import org.slotwarden.daemon.condor.JobQueue;
import org.slotwarden.daemon.files.FileStore;
import org.slotwarden.daemon.files.JsonFile;
import org.slotwarden.daemon.journal.Journal;
import org.slotwarden.daemon.runtime.Lane;
import org.slotwarden.daemon.runtime.Log;
import org.slotwarden.daemon.runtime.Scheduler;
import org.slotwarden.protocol.model.Cleanup;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.model.Fix;
import org.slotwarden.protocol.model.HeldGroup;
import org.slotwarden.protocol.model.Severity;
import org.slotwarden.protocol.text.BadInputException;
import org.slotwarden.protocol.text.Causes;
import org.slotwarden.protocol.text.Sizes;

/** Lists a schedd's held jobs, and works through one group of them in batches, on a lane of its own. */
public final class QueueCleaner {
    static final int BATCH_JOBS = 1000;
    private static final long LEAST_REST_MILLIS = 1000;
    /** A flooded schedd can exceed a tool's 20 s timeout, yet answer a minute later. */
    private static final int TRIES = 4;

    private static final long RETRY_MILLIS = 60_000;
    private static final long CLEARING_MILLIS = 300_000;
    private static final long LIST_KEPT_MILLIS = 1_800_000;
    /** A client that gave up waiting, and asks again, gets the list that was made for it. */
    private static final long LIST_FRESH_MILLIS = 20_000;

    private final JobQueue queue;
    private final Journal journal;
    private final Scheduler clock;
    private final Lane lane;
    private final JsonFile<Cleanup> progressFile;
    private final JsonFile<HeldJobs> jobsFile;
    private volatile Map<HeldGroup, HeldJobs> listing = Map.of();
    private long listedMillis = -LIST_FRESH_MILLIS;
    private volatile @Nullable Cleanup current;
    /** Incremented at each start, stop and resume, so that queued steps of an earlier round do nothing. */
    private final AtomicInteger round = new AtomicInteger();

    public QueueCleaner(JobQueue queue, FileStore store, Journal journal, Scheduler scheduler) {
        this.queue = queue;
        this.journal = journal;
        clock = scheduler;
        lane = scheduler.lane("queue");
        progressFile = new JsonFile<>(store, "cleanup.json", Cleanup.class);
        jobsFile = new JsonFile<>(store, "cleanup-jobs.json", HeldJobs.class);
        Cleanup stored = progressFile.load();
        current = stored == null || !stored.state().equals(Cleanup.RUNNING)
                ? stored
                : stored.at(Cleanup.STOPPED, stored.doneJobs(), "the agent was restarted");
    }

    public CompletableFuture<List<HeldGroup>> list() {
        return lane.supply(() -> {
            if (clock.steadyMillis() - listedMillis >= LIST_FRESH_MILLIS) {
                HeldList held = new HeldList();
                queue.listHeld(held::add);
                listing = held.groups(clock.epochMillis());
                listedMillis = clock.steadyMillis();
                lane.after(LIST_KEPT_MILLIS, () -> {
                    if (clock.steadyMillis() - listedMillis >= LIST_KEPT_MILLIS) listing = Map.of();
                });
            }
            return List.copyOf(listing.keySet());
        });
    }

    Map.Entry<HeldGroup, HeldJobs> listed(@Nullable String id) {
        return listing.entrySet().stream()
                .filter(group -> group.getKey().id().equals(id))
                .findFirst()
                .orElseThrow(() -> new BadInputException(
                        "group " + id + " is not in the last list of held jobs; list them again"));
    }

    /** The last clean-up, whatever became of it. */
    public @Nullable Cleanup current() {
        return current;
    }

    void requireIdle() {
        Cleanup now = current;
        if (now != null && now.state().equals(Cleanup.RUNNING))
            throw new BadInputException(
                    "a clean-up of " + now.group().owner() + "'s jobs is running; wait for it, or stop it");
    }

    synchronized void start(Cleanup cleanup, HeldJobs jobs) throws IOException {
        // In this order, a crash never leaves one group's progress with another's jobs.
        progressFile.save(null);
        current = null;
        jobsFile.save(jobs);
        run(cleanup, jobs);
    }

    synchronized void resume() throws IOException {
        Cleanup stopped = requireNonNull(current);
        HeldJobs jobs = jobsFile.load();
        if (jobs == null) throw new IOException("its list of jobs is lost; list the held jobs again");
        run(stopped.at(Cleanup.RUNNING, stopped.doneJobs(), null), jobs);
    }

    private void run(Cleanup cleanup, HeldJobs jobs) throws IOException {
        progressFile.save(cleanup);
        current = cleanup;
        int thisRound = round.incrementAndGet();
        lane.execute(() -> step(thisRound, jobs, 1));
    }

    synchronized void stop() {
        Cleanup now = requireNonNull(current);
        round.incrementAndGet();
        if (now.state().equals(Cleanup.RUNNING)) set(now.at(Cleanup.STOPPED, now.doneJobs(), null));
    }

    private void step(int thisRound, HeldJobs jobs, int attempt) {
        Cleanup cleanup = current;
        if (cleanup == null || thisRound != round.get()) return;
        HeldJobs batch = jobs.batch(cleanup.doneJobs(), BATCH_JOBS);
        boolean remove = cleanup.action().equals(Fix.REMOVE_HELD);
        if (batch.size() == 0) {
            finish(thisRound, null);
            return;
        }
        long began = clock.steadyMillis();
        try {
            listedMillis = Math.min(listedMillis, began - LIST_FRESH_MILLIS);
            if (remove) queue.remove(batch);
            else queue.release(batch);
        } catch (IOException e) {
            // The batch may have succeeded anyway. Repeating it is safe: no job is acted on twice.
            if (attempt < TRIES) lane.after(RETRY_MILLIS, () -> step(thisRound, jobs, attempt + 1));
            else finish(thisRound, Causes.of(e));
            return;
        }
        count(cleanup.group(), cleanup.doneJobs() + batch.size());
        // Rest for as long as the batch took, so that the schedd has time for other work.
        long rest = Math.max(LEAST_REST_MILLIS, clock.steadyMillis() - began);
        lane.after(rest, () -> {
            if (remove) awaitCleared(thisRound, jobs, batch, rest, began + CLEARING_MILLIS);
            else step(thisRound, jobs, 1);
        });
    }

    private void awaitCleared(int thisRound, HeldJobs jobs, HeldJobs batch, long restMillis, long deadlineMillis) {
        if (thisRound == round.get() && clock.steadyMillis() < deadlineMillis && busyWith(batch))
            lane.after(restMillis, () -> awaitCleared(thisRound, jobs, batch, restMillis, deadlineMillis));
        else step(thisRound, jobs, 1);
    }

    private boolean busyWith(HeldJobs batch) {
        try {
            return queue.clearing(batch);
        } catch (IOException e) {
            // If the schedd keeps failing, the next batch reports the error.
            return true;
        }
    }

    /** A batch counts even if an operator stopped the work meanwhile. */
    private synchronized void count(HeldGroup group, long done) {
        Cleanup now = current;
        if (now != null && now.group().equals(group)) set(now.at(now.state(), done, null));
    }

    private synchronized void finish(int thisRound, @Nullable String problem) {
        Cleanup now = current;
        if (now == null || thisRound != round.get()) return;
        set(now.at(problem == null ? Cleanup.DONE : Cleanup.STOPPED, now.doneJobs(), problem));
        String what = (now.action().equals(Fix.REMOVE_HELD) ? "removing" : "releasing") + " the held jobs of "
                + now.group().owner();
        journal.action(
                FindingKind.ACTION_CLEANUP.of(
                        problem == null ? Severity.ADVICE : Severity.WARNING,
                        (problem == null ? "Finished " + what : "Stopped " + what + " (" + problem + ")") + ": "
                                + Sizes.count(now.doneJobs()) + " of "
                                + Sizes.count(now.group().jobs()) + " are dealt with.",
                        null),
                null);
    }

    private void set(Cleanup cleanup) {
        current = cleanup;
        try {
            progressFile.save(cleanup);
            if (cleanup.state().equals(Cleanup.DONE)) jobsFile.save(null);
        } catch (IOException e) {
            // Harmless: a resume would only repeat some batches.
            Log.warn(Causes.of(e));
        }
    }
}
