package org.slotwarden.core.enforce;

import static org.slotwarden.protocol.text.Sizes.MIB;

import java.util.Comparator;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.overcommit.Tolerance;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.text.Amounts;
import org.slotwarden.protocol.text.Sizes;

/**
 * Makes room on an overcommitted node without losing work: a job is frozen, paged out as far as needed, and thawed when there is
 * room again. Running jobs can grow faster than one job is paged out, so once half the reserve has gone they are all paused.
 */
final class ParkedPhase {
    /** After this long, other jobs are parked so that a parked job can resume. Well within a claim's lease and a vacate time. */
    private static final long TURN_MILLIS = 300_000;
    /** The longest that jobs stay paused in one shortage. Longer than an eviction's usual ten minutes; more would not help. */
    private static final long LONGEST_PAUSE_MILLIS = 900_000;
    /** How long a thawed job's swap is counted as about to return to memory: pages come back only as the job touches them. */
    private static final long RETURNING_MILLIS = 30_000;
    /** A freeze outlasts the agent by this long, so that a restart does not thaw every job at once. */
    private static final long OUTLAST_MILLIS = 120_000;

    private static final long RETRY_MILLIS = 1000;
    private static final long WORTH_TAKING_BYTES = 16 * MIB;

    private ParkedPhase() {}

    /** @param roomRead whether the node's room was read in this tick */
    static void advance(Step step, boolean roomRead) {
        if (roomRead && !step.room.isShort()) step.shortSinceMillis = -1;
        if (!step.room.isShort() && step.runs.stream().noneMatch(RunState::parked)) return;
        step.runs.replaceAll(run -> renewFreeze(step, run));
        Claims claims = step.claims();
        // After a restart, jobs that the startd has yet to name may be why the others were parked.
        if (step.context.stopping() || (!claims.overcommitted() && step.admission.sampledMillis() >= 0)) {
            resume(
                    step,
                    run -> true,
                    step.context.stopping() ? "the agent is stopping." : "the node is no longer overcommitted.");
            return;
        }
        if (!roomRead || !claims.overcommitted()) return;
        if (step.room.isShort()) relieve(step, claims);
        else bringBack(step);
    }

    private static void relieve(Step step, Claims claims) {
        if (step.shortSinceMillis < 0) step.shortSinceMillis = step.millis();
        long shortMillis = step.millis() - step.shortSinceMillis;
        long neededBytes = step.room.reserveBytes() / 2 - step.room.spareBytes();
        boolean leaving = step.freeing() || step.runs.stream().anyMatch(RunState::beingEnded);
        boolean paging = step.runs.stream().anyMatch(RunState::paging)
                || (!leaving && pageOut(step, neededBytes, Tolerance.PARKING, null));
        // If paging is too slow to end the shortage, fall back to a requeue.
        boolean stalled =
                shortMillis > step.holdTimeoutMillis() && step.runs.stream().anyMatch(RunState::paused);
        if (!leaving && claims.exposedBytes() > 0 && (!paging || stalled)) {
            leaving = requeue(step, neededBytes);
            // Last resort: parking may push a job past its run-time limit, but an OOM kill would be worse.
            if (!leaving && !paging && step.room.critical()) paging = pageOut(step, neededBytes, Tolerance.NONE, null);
        }
        if (!(paging || leaving || claims.exposedBytes() > 0) || shortMillis > LONGEST_PAUSE_MILLIS) {
            resume(step, RunState::paused, "nothing more can be done to make room.");
            if (shortMillis > LONGEST_PAUSE_MILLIS)
                resume(step, run -> waitedMillis(step, run) > 2 * LONGEST_PAUSE_MILLIS, "it has waited too long.");
        } else if (step.room.critical()) pauseAll(step);
    }

    /** Resumes the longest-parked job first. After {@link #TURN_MILLIS}, other jobs are paged out to make room for it. */
    private static void bringBack(Step step) {
        resume(step, RunState::paused, "the node has room again.");
        long spareBytes = step.room.spareBytes() - step.room.reserveBytes() / 4;
        RunState first = null;
        boolean anyRuns = false;
        for (RunState run : step.runs) {
            if (run.paging()) return;
            if (!run.present()) continue;
            if (run.parked())
                first = first == null || waitedMillis(step, run) > waitedMillis(step, first) ? run : first;
            else if (step.millis() - run.parkability().resumedMillis() < RETURNING_MILLIS)
                spareBytes -= run.swappedBytes();
            anyRuns |= !run.parked();
        }
        if (first == null) return;
        String id = first.run().id();
        long missingBytes = first.swappedBytes() - spareBytes;
        boolean due = waitedMillis(step, first) > TURN_MILLIS || !anyRuns;
        if (missingBytes > 0 && due && pageOut(step, missingBytes, Tolerance.PARKING, id)) return;
        if (missingBytes <= 0 || !anyRuns)
            resume(step, run -> run.run().id().equals(id), "the node has room for it again.");
    }

    private static long waitedMillis(Step step, RunState run) {
        return run.phase() instanceof Phase.Parked parked ? step.millis() - parked.sinceMillis() : 0;
    }

    /**
     * Pages out one job: preferably one that is paged out in part already, or else the one that idles the fewest cores per byte
     * freed.
     *
     * @param forRunId the parked run that room is being made for, if any
     * @return false if no job can be paged out
     */
    private static boolean pageOut(Step step, long neededBytes, Tolerance least, @Nullable String forRunId) {
        if (step.room.room().parkingBytes() < WORTH_TAKING_BYTES) return false;
        boolean lastToRun = forRunId == null
                && step.runs.stream()
                                .filter(run -> run.present() && !run.pagedOut())
                                .count()
                        <= 1;
        Predicate<RunState> justBack = run -> step.millis() - run.parkability().resumedMillis() < TURN_MILLIS;
        RunState victim = step.runs.stream()
                .filter(run -> run.pagedOut()
                        ? ((Phase.Parked) run.phase()).stage() == Phase.Parked.Stage.PAGED
                        : !lastToRun
                                && (run.paused() || mayFreeze(step, run))
                                && run.tolerance().allows(least)
                                && !(forRunId != null && justBack.test(run)))
                .filter(run -> run.pageableBytes() >= WORTH_TAKING_BYTES
                        && run.ceilingAtRest()
                        && !run.run().id().equals(forRunId))
                .min(Comparator.comparing((RunState run) -> !run.pagedOut())
                        .thenComparing(justBack::test)
                        .thenComparingDouble(run -> (double) run.cores() / Math.min(neededBytes, run.pageableBytes()))
                        .thenComparingLong(run -> -run.pageableBytes()))
                .orElse(null);
        if (victim == null) return false;
        step.update(victim.run().id(), before -> {
            RunState run = before.parked() ? before : freeze(step, before);
            if (!before.pagedOut())
                step.record(
                        run,
                        FindingKind.ACTION_PARK,
                        "Parking " + run.run().name() + " in swap, because "
                                + (forRunId == null
                                        ? "safe overcommit has left the node short of memory"
                                        : "a job that was parked has its turn")
                                + ". It loses no work.",
                        null);
            step.emit(new Effect.Park(run.run(), Math.min(neededBytes, run.pageableBytes())));
            return run.withPhase(((Phase.Parked) run.phase()).at(Phase.Parked.Stage.PAGING));
        });
        return true;
    }

    /** Requeues the job that loses the least work per byte freed. Returns false if no job can be requeued. */
    private static boolean requeue(Step step, long neededBytes) {
        if (step.context.routeProblem() != null || !step.policy().allowRequeues()) return false;
        RunState victim = step.runs.stream()
                .filter(run -> run.tolerance() == Tolerance.REQUEUE
                        && run.residentBytes() >= WORTH_TAKING_BYTES
                        && VictimRules.mayBeChosen(run, step.millis()))
                .min(Comparator.comparingDouble(run -> (double) run.cores()
                        * run.ageMillis(step.context, step.now)
                        / Math.min(neededBytes, run.residentBytes())))
                .orElse(null);
        return victim != null
                && step.update(victim.run().id(), run -> VictimRules.begin(step, run, Decision.Cause.OVERCOMMIT));
    }

    private static boolean mayFreeze(Step step, RunState run) {
        return run.contained()
                && run.phase() instanceof Phase.Running
                && step.millis() >= run.parkability().retryMillis();
    }

    private static void pauseAll(Step step) {
        long jobs = step.runs.stream().filter(run -> mayFreeze(step, run)).count();
        if (jobs == 0) return;
        step.runs.replaceAll(run -> mayFreeze(step, run) ? freeze(step, run) : run);
        step.emit(new Effect.Audit(
                FindingKind.ACTION_FREEZE.of(
                        "Pausing " + Amounts.count(jobs, "job")
                                + " while room is made: safe overcommit has left the node nearly out of memory.",
                        null),
                null));
    }

    private static RunState freeze(Step step, RunState run) {
        step.emit(new Effect.Freeze(run.run(), OUTLAST_MILLIS, null));
        return run.withPhase(
                new Phase.Parked(Phase.Parked.Stage.PAUSED, step.millis(), step.millis(), (Phase.Running) run.phase()));
    }

    /** Renewing also refreezes a job that HTCondor has suspended and then resumed. */
    private static RunState renewFreeze(Step step, RunState run) {
        if (!(run.phase() instanceof Phase.Parked parked) || step.millis() - parked.frozenMillis() < OUTLAST_MILLIS / 4)
            return run;
        step.emit(new Effect.Freeze(run.run(), OUTLAST_MILLIS, null));
        return run.withPhase(new Phase.Parked(parked.stage(), parked.sinceMillis(), step.millis(), parked.after()));
    }

    /** For a run that is being paged out, only cancels the paging. All the paused runs share one audit event. */
    private static void resume(Step step, Predicate<RunState> which, String why) {
        long paused = step.runs.stream()
                .filter(run -> run.paused() && which.test(run))
                .count();
        step.runs.replaceAll(run -> {
            if (!(run.phase() instanceof Phase.Parked parked) || !which.test(run)) return run;
            if (run.paging()) {
                step.emit(new Effect.Cancel(run.run().id()));
                return run;
            }
            return run.paused()
                    ? ThawingPhase.enter(step, run, parked.after(), null)
                    : ThawingPhase.enter(
                            step,
                            run.withParkability(run.parkability().withResumedMillis(step.millis())),
                            parked.after(),
                            step.audit(
                                    run,
                                    FindingKind.ACTION_THAW,
                                    "Thawed " + run.run().name() + " after " + Sizes.duration(waitedMillis(step, run))
                                            + " in swap: " + why,
                                    null));
        });
        if (paused > 0)
            step.emit(new Effect.Audit(
                    FindingKind.ACTION_THAW.of(
                            "Thawing " + Amounts.count(paused, "job") + " after a pause: " + why, null),
                    null));
    }

    /** Takes over a run that an earlier agent parked, and may have paged out. */
    static RunState recalled(Step step, RunState run) {
        return run.withPhase(new Phase.Parked(
                run.swappedBytes() > 0 ? Phase.Parked.Stage.PAGED : Phase.Parked.Stage.PAUSED,
                step.millis(),
                step.millis() - OUTLAST_MILLIS,
                Phase.Running.FRESH));
    }

    /** Handles the outcome of a parking freeze. A failed freeze is retried soon, and the job can be held meanwhile. */
    static RunState frozen(Step step, RunState run, Phase.Parked parked, Input.Outcome outcome) {
        if (outcome.result() != Input.Result.FAILED) return run;
        if (run.parkability().retryMillis() < step.millis() - OUTLAST_MILLIS
                || run.parkability().retryMillis() == 0) step.recordFailure(run, "park", outcome, null);
        RunState next = run.withParkability(run.parkability().withRetryMillis(step.millis() + RETRY_MILLIS));
        return run.paused()
                ? ThawingPhase.enter(step, next, parked.after(), null)
                : next.withPhase(new Phase.Parked(
                        parked.stage(),
                        parked.sinceMillis(),
                        step.millis() + RETRY_MILLIS - OUTLAST_MILLIS / 4,
                        parked.after()));
    }

    static RunState paged(Step step, RunState run, Input.Outcome outcome) {
        if (!run.paging()) return run;
        if (outcome.result() == Input.Result.FAILED) step.recordFailure(run, "page out", outcome, null);
        return run.withPhase(((Phase.Parked) run.phase())
                        .at(
                                outcome.result() == Input.Result.FAILED
                                        ? Phase.Parked.Stage.EXHAUSTED
                                        : Phase.Parked.Stage.PAGED))
                .withStale(true);
    }
}
