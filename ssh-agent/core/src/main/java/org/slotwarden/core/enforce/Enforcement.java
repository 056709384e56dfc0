package org.slotwarden.core.enforce;

import java.util.List;
import org.slotwarden.core.policy.Terms;

/** The one function through which every limit is moved, and every job frozen, ended or thawed. It is pure. */
public final class Enforcement {
    public record Result(EnforcementState state, List<Effect> effects) {}

    private Enforcement() {}

    public static Result step(EnforcementState state, Input input, Now now) {
        Step step = new Step(state, input, now);
        if (input instanceof Input.Tick tick) tick(step, tick);
        else if (input instanceof Input.Outcome outcome)
            step.update(outcome.effect().run().id(), run -> applyOutcome(step, run, outcome));
        else if (input instanceof Input.Sampled sampled) {
            SampleRules.sampled(step, sampled);
            AdmissionRules.sampled(step, sampled.answered());
            AdmissionRules.askAboutJobs(step);
        } else if (input instanceof Input.JobsRead read)
            step.runs.replaceAll(run -> AdmissionRules.jobsRead(step, run, read));
        else if (input instanceof Input.Requested request) OperatorRules.requested(step, request);
        else if (input instanceof Input.RulesRead rules)
            step.runs.replaceAll(run -> EndingPhase.rulesRead(step, run, rules));
        else if (input instanceof Input.Restored restored)
            step.update(restored.effect().run().id(), run -> RestoreRules.restored(step, run, restored));
        else if (input instanceof Input.Counted counted)
            step.update(counted.effect().run().id(), run -> applyCount(step, run, counted));
        else {
            if (step.context.stopping() && !state.context().stopping()) AdmissionRules.stopping(step);
            step.runs.replaceAll(
                    run -> SampleRules.rejudged(step, run, run.measured().reading()));
        }
        // A record that could not be saved is tried again when its run next changes, as it does with every sample.
        if (!(input instanceof Input.Outcome last && last.effect() instanceof Effect.Save && last.problem() != null))
            step.saveChanged();
        if (input instanceof Input.Tick) step.requestEnds();
        return step.done();
    }

    /** Judges the readings, chooses victims, advances each run's phase, and only then writes limits, so freezes come first. */
    private static void tick(Step step, Input.Tick tick) {
        step.runs.replaceAll(run -> {
            Reading reading = tick.readings().get(run.run().id());
            RunState next = run.withStale(false);
            if (reading == null) return next;
            // The agent lifts a run's swap limit while paging it out. Do not mistake that for a change by HTCondor.
            return run.paging()
                    ? next.judged(reading.with(run.measured().reading().limits()), step.context, step.millis())
                    : CeilingRules.seen(next, reading.limits()).judged(reading, step.context, step.millis());
        });
        boolean roomRead = tick.room() != null;
        VictimRules.choose(step, roomRead);
        ParkedPhase.advance(step, roomRead);
        step.runs.replaceAll(run -> {
            boolean read = tick.readings().containsKey(run.run().id());
            return CeilingRules.advance(step, countIfInDoubt(step, tickPhase(step, run, read && roomRead)), read);
        });
    }

    /** @param fresh whether both the run and the node's room were read in this tick */
    private static RunState tickPhase(Step step, RunState run, boolean fresh) {
        Phase phase = run.phase();
        if (phase instanceof Phase.Confirming confirming) return ConfirmingPhase.tick(step, run, confirming, fresh);
        if (phase instanceof Phase.Ending ending) return EndingPhase.tick(step, run, ending, fresh);
        if (phase instanceof Phase.Killing killing) return KillingPhase.tick(step, run, killing, fresh);
        if (phase instanceof Phase.Frozen frozen) return FrozenPhase.tick(step, run, frozen);
        if (phase instanceof Phase.Thawing thawing) return ThawingPhase.tick(step, run, thawing);
        return run;
    }

    private static RunState countIfInDoubt(Step step, RunState run) {
        Measurement measured = run.measured();
        Terms terms = run.terms();
        if (!measured.inDoubt() || terms == null || run.phase() instanceof Phase.Confirming) return run;
        boolean urgent = !measured.over() && measured.likelyBytes() > terms.limitBytes();
        return run.pages().due(urgent, step.millis()) ? count(step, run) : run;
    }

    static RunState count(Step step, RunState run) {
        step.emit(new Effect.CountPages(run.run(), step.millis()));
        return run.withPages(run.pages().askedAt(step.millis()));
    }

    /** A page count is already old when it arrives, so the run must be read again before the count is acted on. */
    private static RunState applyCount(Step step, RunState run, Input.Counted counted) {
        RunState next = run.withPages(new PageCheck(
                counted.effect().askedMillis(), false, step.millis(), counted.tookMillis(), counted.count()));
        return run.watched(step.context) ? next.withStale(true) : next;
    }

    private static RunState applyOutcome(Step step, RunState run, Input.Outcome outcome) {
        Effect.OnRun effect = outcome.effect();
        if (effect instanceof Effect.SetLimits) return CeilingRules.written(step, run, outcome);
        if (effect instanceof Effect.PageOut) return SwapRules.written(step, run, outcome);
        if (effect instanceof Effect.Park) return ParkedPhase.paged(step, run, outcome);
        if (effect instanceof Effect.Thaw)
            return outcome.result() == Input.Result.FAILED && run.phase() instanceof Phase.Ending ending
                    ? EndingPhase.thawFailed(step, run, ending, outcome)
                    : ThawingPhase.thawAnswered(step, run, outcome);
        if (effect instanceof Effect.Kill) return KillingPhase.killAnswered(step, run, outcome);
        if (effect instanceof Effect.Save save) {
            RunState next = save.actor() != null
                    ? OperatorRules.limitSaved(step, run, save, outcome)
                    : CeilingRules.saved(step, run, outcome);
            return outcome.result() == Input.Result.DONE ? next.withSaved(save.saved()) : next;
        }
        Input.Requested request = ((Effect.Freeze) effect).request();
        if (request != null) return FrozenPhase.freezeAnswered(step, run, request, outcome);
        if (run.phase() instanceof Phase.Parked parked) return ParkedPhase.frozen(step, run, parked, outcome);
        // The ending can go ahead; the ceiling bounds the job until then.
        if (outcome.result() == Input.Result.FAILED)
            step.recordFailure(
                    run,
                    ((Effect.Freeze) effect).outlastMillis() > 0 ? "freeze, or keep frozen," : "freeze",
                    outcome,
                    null);
        return run;
    }
}
