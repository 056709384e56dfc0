package org.slotwarden.core.enforce;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static org.slotwarden.protocol.text.Sizes.MIB;

import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.policy.HoldCode;
import org.slotwarden.core.sample.PageCount;
import org.slotwarden.core.sample.SlotMemory;
import org.slotwarden.protocol.model.FindingKind;

/**
 * A run's end is decided. The startd is asked to hold or requeue the job, or else {@link KillingPhase} takes over.
 *
 * <p>A requeued job stays frozen until the startd has sent the soft kill. The job is then thawed for its file transfer, for as long
 * as the node has room.
 */
final class EndingPhase {
    /** Longer than the starter's CGROUP_POLLING_INTERVAL. */
    private static final long PEAK_MILLIS = 6000;
    /** A run's exit shows only at the next sample, or at the next survey if the run has no cgroup. */
    private static final long SAMPLE_MILLIS = 10_000;

    private static final long SURVEY_MILLIS = 45_000;
    /** Extra time for an ending after the agent restarts, since the startd may not have been asked yet. */
    static final long RESTART_MILLIS = 30_000;
    /** HTCondor's usual MachineMaxVacateTime, plus a minute. */
    private static final long VACATE_MILLIS = 660_000;

    private EndingPhase() {}

    /** Ends a run that the policy has chosen. Unless the run is past HTCondor's own limit, the startd must first name its job. */
    static RunState enterByPolicy(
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
                ? possibleCode(step, run, step.policy().holdCode(), byProcesses)
                : HoldCode.OUT_OF_MEMORY;
        EndRequest request = EndRequest.of(run.run().job(), cause.holds(), reason, code);
        if (request == null && pastSiteLimit) request = EndRequest.unnamed(reason);
        if (request == null) return run;
        long timeout = step.holdTimeoutMillis() + (byProcesses ? SURVEY_MILLIS : 0) - (step.millis() - sinceMillis);
        return enter(
                step,
                run,
                new SavedRun.Ending(
                        request, cause, check.terms(), byProcesses, null, step.now.epochMillis(), Math.max(0, timeout)),
                frozen);
    }

    static RunState enter(Step step, RunState run, SavedRun.Ending ending, Phase.@Nullable Frozen frozen) {
        audit(step, run, ending);
        return freezeFor(
                step,
                run,
                new Phase.Ending(ending, step.millis() + ending.timeoutMillis(), frozen, null),
                RESTART_MILLIS);
    }

    /** If the kernel cannot be made to kill the job, subcode 102 is the nearest to HTCondor's own hold. */
    private static HoldCode possibleCode(Step step, RunState run, HoldCode code, boolean byProcesses) {
        boolean byKernel =
                mayKill(step, run, byProcesses) && !run.measured().reading().hasShell();
        return code == HoldCode.OUT_OF_MEMORY && !byKernel ? HoldCode.RETRY : code;
    }

    private static boolean mayKill(Step step, RunState run, boolean byProcesses) {
        return !byProcesses && run.killable(step.context);
    }

    /** If the agent dies, the freeze lasts for as long as a restarted agent could still finish the ending. */
    static RunState freezeFor(Step step, RunState run, Phase.Ending ending, long extraMillis) {
        if (!ending.saved().byProcesses())
            step.emit(new Effect.Freeze(
                    run.run(), ending.deadlineMillis() - step.millis() + extraMillis + SAMPLE_MILLIS, null));
        return run.withPhase(ending);
    }

    static void audit(Step step, RunState run, SavedRun.Ending ending) {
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

    static RunState tick(Step step, RunState run, Phase.Ending ending, boolean fresh) {
        return ending.vacating() != null && !step.context.stopping() && step.millis() <= ending.deadlineMillis()
                ? whileVacating(step, run, ending, ending.vacating())
                : await(step, run, ending, fresh);
    }

    static RunState await(Step step, RunState run, Phase.Ending ending, boolean fresh) {
        String calledOff = EndingCheck.whyCalledOff(step, run, ending);
        if (calledOff != null) return EndingCheck.abandon(step, run, calledOff, false);
        SavedRun.Ending saved = ending.saved();
        boolean late = step.millis() > ending.deadlineMillis();
        String time = step.policy().holdTimeoutSeconds() + " s";
        boolean byKernel = saved.request().code() == HoldCode.OUT_OF_MEMORY;
        if (fresh
                && ((byKernel && peakPublished(step, saved)) || late || step.room.critical())
                && saved.forBeingOver()
                && run.measured().over()
                && mayKill(step, run, saved.byProcesses())) return KillingPhase.enter(step, run, ending, late);
        boolean stillHere = fresh || !run.contained() || step.millis() > ending.deadlineMillis() + SAMPLE_MILLIS;
        return late && stillHere ? EndingCheck.abandon(step, run, "it had not gone after " + time, true) : run;
    }

    /** After an OOM kill, the job's ad gets only what the starter has measured by itself. So the starter must poll the frozen job. */
    private static boolean peakPublished(Step step, SavedRun.Ending ending) {
        return !step.policy().publishesPeaks()
                || !ending.request().named()
                || Math.abs(step.now.epochMillis() - ending.sinceEpochMillis()) >= PEAK_MILLIS;
    }

    static RunState rulesRead(Step step, RunState run, Input.RulesRead rules) {
        if (!(run.phase() instanceof Phase.Ending ending)) return run;
        SavedRun.Ending saved = ending.saved();
        HoldCode awaited = rules.awaited().get(saved.request().globalJobId());
        if (awaited == null || saved.request().code() != HoldCode.AUTO) return run;
        return run.withPhase(ending.with(possibleCode(step, run, awaited, saved.byProcesses())));
    }

    static boolean awaitsSignal(RunState run) {
        return run.phase() instanceof Phase.Ending ending
                && ending.saved().request().holdReason() == null
                && ending.vacating() == null;
    }

    static RunState signalled(Step step, RunState run) {
        if (!awaitsSignal(run)) return run;
        step.emit(new Effect.Thaw(run.run()));
        long floorBytes =
                Math.min(step.room.reserveBytes() / 4, step.room.room().availableBytes() / 2);
        return run.withPhase(new Phase.Ending(
                ((Phase.Ending) run.phase()).saved(),
                step.millis() + VACATE_MILLIS,
                null,
                new Phase.Ending.Vacating(true, floorBytes)));
    }

    /** A job that ignores the signal and grows must not take the node's last memory. */
    static RunState whileVacating(Step step, RunState run, Phase.Ending ending, Phase.Ending.Vacating vacating) {
        if (!vacating.thawed() || step.room.room().availableBytes() >= vacating.floorBytes()) return run;
        step.emit(new Effect.Freeze(run.run(), 0, null));
        step.record(
                run,
                FindingKind.ACTION_FREEZE,
                "Froze " + run.run().name()
                        + " again, for a hard kill: the node is running out of memory while it exits.",
                null);
        return forHardKill(step, run, ending);
    }

    static RunState thawFailed(Step step, RunState run, Phase.Ending ending, Input.Outcome outcome) {
        if (ending.vacating() == null) return run;
        step.recordFailure(run, "thaw", outcome, null);
        return forHardKill(step, run, ending);
    }

    /** The job is frozen until the hard kill, so the startd gets only the hold timeout. */
    static RunState forHardKill(Step step, RunState run, Phase.Ending ending) {
        long deadlineMillis = Math.min(ending.deadlineMillis(), step.millis() + step.holdTimeoutMillis());
        return run.withPhase(
                new Phase.Ending(ending.saved(), deadlineMillis, null, new Phase.Ending.Vacating(false, 0)));
    }

    static void left(Step step, RunState run, Phase.Ending ending) {
        if (ending.saved().cause() == Decision.Cause.OVERCOMMIT)
            step.admission = step.admission.lost(requireNonNullElse(run.run().provisionedBytes(), 0L)
                    / MIB
                    * (run.ageMillis(step.context, step.now) / 1000));
        step.expectMemoryFreed();
        recordLeft(step, run);
    }

    static void recordLeft(Step step, RunState run) {
        step.record(run, FindingKind.ACTION_ENDED, run.run().subject() + " has left the node.", null);
    }
}
