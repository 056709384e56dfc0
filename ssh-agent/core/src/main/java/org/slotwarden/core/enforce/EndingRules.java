package org.slotwarden.core.enforce;

import static java.util.Objects.requireNonNull;

import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.policy.HoldCode;
import org.slotwarden.core.policy.Mode;
import org.slotwarden.core.sample.PageCount;
import org.slotwarden.core.sample.SlotMemory;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.model.Severity;

/** Takes a run from being chosen to its end: confirm, ask the startd, fall back to the kernel; or else thaw. */
final class EndingRules {
    private static final long CONFIRM_MILLIS = 100;

    /** The kernel's counters are exact only after their background flush, every two seconds. */
    private static final long CLOSE_CALL_CONFIRM_MILLIS = 2500;

    /** Longer than the starter's CGROUP_POLLING_INTERVAL. */
    private static final long PEAK_MILLIS = 6000;

    private static final long COUNT_MILLIS = 15_000;
    private static final long LEAVE_MILLIS = 300_000;
    private static final long KILL_MILLIS = 60_000;
    static final long FREEING_MILLIS = 1500;

    /** That a run has gone shows only at the next sample; for one without a cgroup, at the next survey. */
    private static final long SAMPLE_MILLIS = 10_000;

    private static final long SURVEY_MILLIS = 45_000;

    /** A restart may have come before the startd was asked, so it gets this much longer. */
    private static final long RESTART_MILLIS = 30_000;

    private EndingRules() {}

    /** @param fresh whether both the run and the node's room have been read at this moment */
    static RunState advance(Step step, RunState run, boolean fresh) {
        Phase phase = run.phase();
        if (phase instanceof Phase.Confirming confirming) return confirm(step, run, confirming, fresh);
        if (phase instanceof Phase.Ending ending)
            return ending.vacating() != null && !step.context.stopping() && step.millis() <= ending.deadlineMillis()
                    ? VacateRules.advance(step, run, ending, ending.vacating())
                    : await(step, run, ending, fresh);
        if (phase instanceof Phase.Killing killing) {
            boolean late = step.millis() > killing.deadlineMillis();
            if (late
                    || calledOff(step, run, killing.ending()) != null
                    || (fresh && !run.measured().over()))
                step.emit(new Effect.Cancel(run.run().id()));
            return late ? abandon(step, run, "the kernel did not kill it in time", true) : run;
        }
        if (phase instanceof Phase.Frozen frozen
                && (step.context.stopping() || step.millis() >= frozen.untilMillis())) {
            String why = step.context.stopping() ? "the agent is stopping." : "its time was up.";
            return thaw(
                    step,
                    run,
                    frozen.after(),
                    step.audit(
                            run, FindingKind.ACTION_THAW, "Thawed " + run.run().name() + ": " + why, null));
        }
        if (phase instanceof Phase.Thawing thawing) {
            // The freeze of a reused cgroup may be its next job's by now.
            if (!run.present()
                    && step.runs.stream().anyMatch(other -> other.frozenOnPurpose() && other.sharesCgroupWith(run)))
                return run.withPhase(thawing.next());
            step.emit(new Effect.Thaw(run.run()));
        }
        return run;
    }

    /** The decision rested on one reading of a moving job. Frozen, it cannot move, so this one is the judge. */
    private static RunState confirm(Step step, RunState before, Phase.Confirming confirming, boolean fresh) {
        RunState run = before;
        Decision.Cause cause = confirming.cause();
        if (!applies(step, run, cause)) return abandon(step, run, policyChange(step), false);
        long waited = step.millis() - confirming.sinceMillis();
        if (cause.holds()
                && run.measured().inDoubt()
                && (run.pages().pending() || run.pages().askedMillis() < confirming.sinceMillis() + CONFIRM_MILLIS)) {
            // It takes a count of the frozen job's pages, unless it is over whatever they are.
            RunState uncounted = step.judged(run.withPages(run.pages().withoutCount()));
            if (uncounted.measured().over()) run = uncounted;
            else if (waited >= Math.min(COUNT_MILLIS, timeoutMillis(step)))
                return abandon(step, uncounted, "its pages could not be counted in time", true);
            else return waited >= CONFIRM_MILLIS && !run.pages().pending() ? Enforcement.count(step, run) : run;
        }
        LimitCheck check = run.check(step.context, step.now);
        boolean closeCall = cause.holds() && check != null && closeCall(step, check) && !step.room.critical();
        if (fresh && waited >= (closeCall ? CLOSE_CALL_CONFIRM_MILLIS : CONFIRM_MILLIS)) {
            if (!stands(step, run, cause)) {
                String summary = "Froze " + run.run().name() + " to measure it again, and found no cause to end it.";
                return release(step, run, step.audit(run, FindingKind.ACTION_THAW, summary, null), false);
            }
            run = endFor(step, run, cause, confirming.sinceMillis(), confirming.operatorFreeze());
            if (run.phase() instanceof Phase.Ending ending) return await(step, run, ending, true);
        }
        return run.phase() instanceof Phase.Confirming && waited > timeoutMillis(step)
                ? abandon(
                        step, run, fresh ? "the startd did not say which job it is" : "it could not be measured", true)
                : run;
    }

    /**
     * Whether the job may have shrunk back under its limit since the counters were flushed. That excuses no job from HTCondor's own
     * limit, which would have killed it at that flush.
     */
    private static boolean closeCall(Step step, LimitCheck check) {
        return check.route() != Route.SITE_LIMIT
                && check.overBytes() <= Ceiling.slackBytes(step.context.facts().cpus());
    }

    /** Extra jobs are made room for in any mode. */
    private static boolean applies(Step step, RunState run, Decision.Cause cause) {
        return cause == Decision.Cause.OVERCOMMIT
                ? step.policy().allowRequeues() && !step.context.stopping()
                : run.enforced();
    }

    private static boolean stands(Step step, RunState run, Decision.Cause cause) {
        LimitCheck check = run.worstCheck(step.context, step.now);
        return check != null
                && applies(step, run, cause)
                && switch (cause) {
                    case OVER_LIMIT -> check.pastGrace() && check.terms().mode() == Mode.HARD;
                    case FURTHEST_OVER -> check.over() && step.room.isShort();
                    case NODE_SHORT ->
                        step.room.isShort()
                                && step.policy().requeueWhenShort()
                                && step.policy().allowRequeues()
                                && !VictimRules.anySuspect(step);
                    case OVERCOMMIT ->
                        step.room.isShort()
                                && step.claims().overcommitted()
                                && (run.ending() != null || step.claims().exposedBytes() > 0);
                    case DRY_RUN -> false;
                }
                // Its cgroup was to confirm it, and its processes' figure is an older one.
                && !(run.phase() instanceof Phase.Confirming && run.overByProcessesAlone());
    }

    /** Ends a run that the policy has chosen. Unless the run is past HTCondor's own limit, the startd must first name its job. */
    static RunState endFor(
            Step step, RunState run, Decision.Cause cause, long sinceMillis, Phase.@Nullable Frozen frozen) {
        LimitCheck check = requireNonNull(run.worstCheck(step.context, step.now));
        boolean pastSiteLimit = cause.holds() && check.route() == Route.SITE_LIMIT;
        if (!run.named() && !pastSiteLimit) return run;
        boolean byProcesses = run.overByProcessesAlone();
        PageCount count = run.measured().inDoubt() ? run.pages().count() : null;
        SlotMemory memory = byProcesses
                ? run.run().shownMemory()
                : count != null ? count.own() : run.measured().memory().with(0, 0);
        String reason = cause.holds()
                ? HoldReasons.overLimit(
                        check,
                        memory,
                        run.measured().bytesPerSecondAtLimit(step.millis()),
                        cause == Decision.Cause.FURTHEST_OVER)
                : HoldReasons.requeued(cause);
        HoldCode code = check.route() == Route.STARTD
                ? possible(step, run, step.policy().holdCode(), byProcesses)
                : HoldCode.OUT_OF_MEMORY;
        EndRequest request = EndRequest.of(run.run().job(), cause.holds(), reason, code);
        if (request == null && pastSiteLimit) request = EndRequest.unnamed(reason);
        if (request == null) return run;
        long timeout = timeoutMillis(step) + (byProcesses ? SURVEY_MILLIS : 0) - (step.millis() - sinceMillis);
        return end(
                step,
                run,
                new SavedRun.Ending(
                        request, cause, check.terms(), byProcesses, null, step.now.epochMillis(), Math.max(0, timeout)),
                frozen);
    }

    /** Where the kernel cannot take a job, subcode 102 is the nearest to HTCondor's own hold. */
    private static HoldCode possible(Step step, RunState run, HoldCode code, boolean byProcesses) {
        return code == HoldCode.OUT_OF_MEMORY && !mayKill(step, run, byProcesses) ? HoldCode.RETRY : code;
    }

    private static boolean mayKill(Step step, RunState run, boolean byProcesses) {
        return !byProcesses && run.killable(step.context);
    }

    static RunState rulesRead(Step step, RunState run, Input.RulesRead rules) {
        if (!(run.phase() instanceof Phase.Ending ending)) return run;
        SavedRun.Ending saved = ending.saved();
        HoldCode awaited = rules.awaited().get(saved.request().globalJobId());
        if (awaited == null || saved.request().code() != HoldCode.AUTO) return run;
        return run.withPhase(ending.with(possible(step, run, awaited, saved.byProcesses())));
    }

    static RunState end(Step step, RunState run, SavedRun.Ending ending, Phase.@Nullable Frozen frozen) {
        audit(step, run, ending);
        return freezeFor(
                step,
                run,
                new Phase.Ending(ending, step.millis() + ending.timeoutMillis(), frozen, null),
                RESTART_MILLIS);
    }

    /** The freeze outlasts the agent for as long as a later one could go on with it. */
    private static RunState freezeFor(Step step, RunState run, Phase.Ending ending, long extraMillis) {
        if (!ending.saved().byProcesses())
            step.emit(new Effect.Freeze(
                    run.run(), ending.deadlineMillis() - step.millis() + extraMillis + SAMPLE_MILLIS, null));
        return run.withPhase(ending);
    }

    private static void audit(Step step, RunState run, SavedRun.Ending ending) {
        boolean holds = ending.request().holdReason() != null;
        Effect.Audit audit = step.audit(
                run,
                holds ? FindingKind.ACTION_HOLD : FindingKind.ACTION_REQUEUE,
                HoldReasons.begun(run.run(), ending),
                ending.actor());
        if (ending.cause() == null) {
            step.emit(audit);
            return;
        }
        LimitCheck check = run.worstCheck(step.context, step.now);
        EndingBudget.Account account =
                EndingBudget.Account.of(ending.cause(), check == null || !holds ? Route.STARTD : check.route());
        step.spend(account, holds ? audit.finding().owner() : null);
        Map<String, Object> evidence = new LinkedHashMap<>(audit.finding().evidence());
        evidence.put(EndingBudget.EVIDENCE, account.label());
        step.emit(new Effect.Audit(
                audit.finding()
                        .withEvidence(evidence)
                        .withOwnerNote(ending.request().requeueReason()),
                null));
    }

    /** The journal is written behind our back, so a crash can lose what the startd was then told. */
    static void auditIfLost(Step step, RunState run, SavedRun.Ending ending, Phase.Recalled recalled) {
        if (!recalled.holdAudited()) audit(step, run, ending);
    }

    /** Goes on with what an earlier agent had begun. */
    static RunState resume(Step step, RunState run, Phase.Recalled recalled) {
        SavedRun record = requireNonNull(run.saved());
        SavedRun.Ending saved = record.ending();
        if (saved == null) {
            if (record.parked() != null && run.run().status().frozen()) return ParkingRules.recalled(step, run);
            if (record.frozen() != null || record.parked() != null)
                step.record(
                        run,
                        FindingKind.ACTION_THAW,
                        "Thawed " + run.run().name() + ": the agent was restarted.",
                        null);
            return run;
        }
        auditIfLost(step, run, saved, recalled);
        long left =
                saved.timeoutMillis() - Math.max(0, step.now.epochMillis() - saved.sinceEpochMillis()) + RESTART_MILLIS;
        // The figures that a requeue rested on are old by now.
        SavedRun.Ending checked = saved.cause() == null || saved.cause().holds()
                ? saved
                : new SavedRun.Ending(
                        saved.request(),
                        saved.cause(),
                        null,
                        false,
                        null,
                        saved.sinceEpochMillis(),
                        saved.timeoutMillis());
        Phase.Ending ending = new Phase.Ending(checked, step.millis() + left, null, null);
        // A job that has run since may be within its limit again, so it is judged anew.
        if (left <= 0
                || (saved.cause() != null
                        && !saved.byProcesses()
                        && !run.run().status().frozen()))
            return abandon(step, run.withPhase(ending), "it was interrupted by a restart of the agent", false);
        return freezeFor(step, run, ending, 0);
    }

    private static RunState await(Step step, RunState run, Phase.Ending ending, boolean fresh) {
        String calledOff = calledOff(step, run, ending);
        if (calledOff != null) return abandon(step, run, calledOff, false);
        SavedRun.Ending saved = ending.saved();
        boolean late = step.millis() > ending.deadlineMillis();
        String time = step.policy().holdTimeoutSeconds() + " s";
        boolean chosen = saved.request().code() == HoldCode.OUT_OF_MEMORY;
        if (fresh
                && ((chosen && peakPublished(step, saved)) || late || step.room.critical())
                && saved.forBeingOver()
                && run.measured().over()
                && mayKill(step, run, saved.byProcesses())) {
            String why = !chosen
                    ? late ? "the startd did not hold it in " + time : "the node could not wait for the startd"
                    : "that gives it HTCondor's own hold, code 34";
            String summary = "Having the kernel kill " + run.run().name() + ", which is over its limit: " + why + ".";
            // The hold's own event is the warning, unless the startd has failed us.
            step.emit(step.audit(
                    run, FindingKind.ACTION_FALLBACK, chosen ? Severity.ADVICE : Severity.WARNING, summary, null));
            step.emit(new Effect.Kill(run.run(), step.context.policy().revision()));
            return CeilingRules.clamped(run)
                    .withPhase(
                            new Phase.Killing(ending, Math.max(step.millis(), ending.deadlineMillis()) + KILL_MILLIS));
        }
        boolean stillHere = fresh || !run.contained() || step.millis() > ending.deadlineMillis() + SAMPLE_MILLIS;
        return late && stillHere ? abandon(step, run, "it had not gone after " + time, true) : run;
    }

    /** After an OOM kill, the job's ad gets only what the starter has measured by itself. So the starter must poll the frozen job. */
    private static boolean peakPublished(Step step, SavedRun.Ending ending) {
        return !step.policy().publishesPeaks()
                || !ending.request().named()
                || Math.abs(step.now.epochMillis() - ending.sinceEpochMillis()) >= PEAK_MILLIS;
    }

    /** Why an ending no longer stands, or null. */
    private static @Nullable String calledOff(Step step, RunState run, Phase.Ending ending) {
        SavedRun.Ending saved = ending.saved();
        if (step.context.stopping() || (saved.cause() != null && !applies(step, run, saved.cause())))
            return policyChange(step);
        if (saved.cause() == null
                || (saved.terms() != null && saved.terms().equals(run.terms()))
                || stands(step, run, saved.cause())) return null;
        return saved.terms() == null ? "after a restart, the node was not seen to need that" : policyChange(step);
    }

    private static String policyChange(Step step) {
        return step.context.stopping() ? "the agent is stopping" : "the policy changed";
    }

    static RunState killed(Step step, RunState before, Input.Outcome outcome) {
        RunState run = CeilingRules.unclamped(before);
        if (outcome.result() == Input.Result.DONE) step.expectFreedIn(FREEING_MILLIS);
        if (outcome.result() == Input.Result.FAILED) step.recordFailure(run, "have the kernel kill", outcome, null);
        if (!(run.phase() instanceof Phase.Killing killing)) return run;
        return switch (outcome.result()) {
            // On v1 the killed processes die only once they are thawed.
            case DONE -> thaw(step, run, new Phase.Running(step.millis() + LEAVE_MILLIS, false), null);
            case FAILED ->
                killing.ending().saved().request().code() == HoldCode.OUT_OF_MEMORY
                                && killing.ending().saved().request().named()
                        ? run.withPhase(killing.ending().with(HoldCode.RETRY))
                        : abandon(step, run, "the kernel did not kill it", true);
            case GONE, SKIPPED -> run.withPhase(killing.ending());
        };
    }

    /** @param leave whether to leave it to its ceiling for a while */
    private static RunState abandon(Step step, RunState run, String why, boolean leave) {
        Phase.Ending ending = run.ending();
        if (ending != null) step.callOff(ending.saved().request());
        boolean thaws = operatorFreeze(step, run) == null
                && (ending == null || !ending.saved().byProcesses());
        String summary = "Gave up ending " + run.run().name() + (thaws ? ", and thawed it: " : ": ") + why + "."
                + (ending != null && ending.saved().request().forStartd()
                        ? " If the startd has begun to end it, it will finish."
                        : "");
        return release(step, run, step.audit(run, FindingKind.ACTION_ABANDONED, summary, null), leave);
    }

    /** Puts it back as it was before it was chosen. */
    private static RunState release(Step step, RunState run, Effect.Audit audit, boolean leave) {
        Phase.Running running = new Phase.Running(leave ? step.millis() + LEAVE_MILLIS : 0, false);
        Phase.Frozen frozen = operatorFreeze(step, run);
        if (frozen == null) return thaw(step, run, running, audit);
        step.emit(audit);
        return run.withPhase(new Phase.Frozen(frozen.untilMillis(), running));
    }

    private static Phase.@Nullable Frozen operatorFreeze(Step step, RunState run) {
        Phase.Ending ending = run.ending();
        Phase.Frozen frozen =
                ending != null ? ending.operatorFreeze() : ((Phase.Confirming) run.phase()).operatorFreeze();
        return frozen != null && step.millis() < frozen.untilMillis() && !step.context.stopping() ? frozen : null;
    }

    static RunState thaw(Step step, RunState run, Phase next, Effect.@Nullable Audit then) {
        step.emit(new Effect.Thaw(run.run()));
        return run.withPhase(new Phase.Thawing(next, then, false));
    }

    static RunState thawed(Step step, RunState run, Input.Outcome outcome) {
        if (outcome.result() == Input.Result.FAILED
                && run.phase() instanceof Phase.Ending ending
                && ending.vacating() != null) {
            step.recordFailure(run, "thaw", outcome, null);
            return VacateRules.forHardKill(step, run, ending);
        }
        if (!(run.phase() instanceof Phase.Thawing thawing)) return run;
        Effect.Audit then = thawing.then();
        if (outcome.result() != Input.Result.FAILED) {
            if (then != null) step.emit(then);
            return run.withPhase(thawing.next());
        }
        if (!thawing.failed()) step.recordFailure(run, "thaw", outcome, then == null ? null : then.actor());
        return run.withPhase(new Phase.Thawing(thawing.next(), then, true));
    }

    static long timeoutMillis(Step step) {
        return step.policy().holdTimeoutSeconds() * 1000L;
    }
}
