package org.slotwarden.core.enforce;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.slotwarden.core.policy.Terms;
import org.slotwarden.core.run.Run;
import org.slotwarden.core.sample.SlotMemory;
import org.slotwarden.core.sample.SlotStatus;
import org.slotwarden.protocol.model.KernelLimits;

/** Updates the runs from a sample: new runs, runs that an earlier agent knew, and runs that have left. */
final class SampleRules {
    /**
     * How long an operator's limit is kept after a run has left. A job that moves into or out of its cgroup gets a new run, which
     * is named within minutes unless the startd is silent.
     */
    private static final long OPERATOR_LIMIT_MILLIS = 86_400_000;

    private SampleRules() {}

    static RunState recalled(String id, SavedRun saved, boolean holdAudited) {
        Run run = new Run(
                id,
                requireNonNullElse(saved.slot(), "a slot"),
                saved.job(),
                saved.cgroup(),
                null,
                SlotMemory.UNKNOWN,
                SlotStatus.UNKNOWN,
                saved.inheritedBytes(),
                null);
        KernelLimits original = saved.original();
        return RunState.of(run, new Phase.Recalled(holdAudited))
                .withSaved(saved)
                .withLimit(new RunLimit(null, saved.operatorLimitBytes(), true))
                .withCeiling(original == null ? CeilingState.UNTOUCHED : CeilingRules.inherited(original));
    }

    static void sampled(Step step, Input.Sampled sampled) {
        Map<String, RunState> known = new LinkedHashMap<>();
        for (RunState run : step.runs) known.put(run.run().id(), run);
        List<RunState> present = new ArrayList<>();
        List<Integer> arrived = new ArrayList<>();
        for (Run run : sampled.runs()) {
            RunState state = known.remove(run.id());
            if (state == null && run.estimate() == null && (run.cgroup() == null || run.starter() == null)) continue;
            if (state == null) arrived.add(present.size());
            if (state == null)
                state = RunState.of(run, Phase.Running.FRESH).judged(sampleOf(run), step.context, step.millis());
            present.add(seen(step, state, run));
        }
        step.runs.clear();
        for (RunState run : known.values()) {
            SavedRun.Ending ending = run.saved() == null ? null : run.saved().ending();
            boolean awaitsStartd = !sampled.answered()
                    && ending != null
                    && ending.byProcesses()
                    && present.stream().noneMatch(other -> other.sharesCgroupWith(run));
            if (awaitsStartd) present.add(seen(step, run, run.run()));
            else if (!canForget(run)) step.runs.add(left(step, finishHandOver(run, present)));
        }
        // At this point step.runs holds only the runs that have left.
        for (int i : arrived) present.set(i, inheritCeiling(step, present.get(i)));
        if (!step.runs.isEmpty()) present.replaceAll(run -> withOperatorLimit(step, run));
        step.runs.addAll(0, present);
    }

    private static RunState seen(Step step, RunState before, Run sampled) {
        // Keep the inherited bytes from when the run was first seen, and keep the known job if the sample names none.
        // Both may come from an earlier agent.
        Run run = sampled.knownAs(
                sampled.job() != null ? sampled.job() : before.run().job(),
                before.run().inheritedBytes());
        RunState state = before.withRun(run);
        if (!before.present()) state = state.withPhase(Phase.Running.FRESH);
        Reading sample = sampleOf(run);
        // A watched run is judged on enforcement's own readings. The sample only tells when a new reading is due.
        state = rejudged(
                step,
                state,
                before.watched(step.context) || before.paging()
                        ? before.measured().reading()
                        : sample);
        Terms terms = state.terms();
        if (state.watched(step.context)
                && (terms == null
                        || state.measured().sampleHasMoved(sample.memory(), terms)
                        || !Objects.equals(sample.limits().memory(), CeilingRules.inForce(state))))
            state = state.withStale(true);
        return before.phase() instanceof Phase.Recalled recalled ? RecalledPhase.seen(step, state, recalled) : state;
    }

    static Reading sampleOf(Run run) {
        return new Reading(run.memory(), run.status().limits());
    }

    /** New terms call for a new reading, and for a new count of pages: the job may have shrunk under the old terms. */
    static RunState rejudged(Step step, RunState before, Reading reading) {
        RunState run = before.judged(reading, step.context, step.millis());
        boolean changed = run.terms() == null || !run.terms().equals(before.terms());
        if (changed && run.pages().count() != null)
            run = before.withPages(before.pages().withoutCount()).judged(reading, step.context, step.millis());
        return changed && run.watched(step.context) ? run.withStale(true) : run;
    }

    private static RunState left(Step step, RunState run) {
        Phase left = new Phase.Left(step.millis());
        if (run.phase() instanceof Phase.Thawing thawing)
            return run.present()
                    ? step.judged(run.withPhase(new Phase.Thawing(left, thawing.then(), thawing.failed())))
                    : run;
        if (run.phase() instanceof Phase.Left earlier)
            return run.withLimit(
                    step.millis() - earlier.sinceMillis() > OPERATOR_LIMIT_MILLIS ? RunLimit.UNKNOWN : run.limit());
        if (run.phase() instanceof Phase.Recalled recalled) RecalledPhase.left(step, run, recalled);
        else if (run.phase() instanceof Phase.Confirming) ConfirmingPhase.left(step, run);
        else if (run.phase() instanceof Phase.Ending ending) EndingPhase.left(step, run, ending);
        else if (run.phase() instanceof Phase.Killing || run.paging())
            step.emit(new Effect.Cancel(run.run().id()));
        // A cgroup that outlives its starter will be the next job's, which must not find it frozen.
        return step.judged(
                run.withPhase(run.phase() instanceof Phase.Running ? left : new Phase.Thawing(left, null, false)));
    }

    private static boolean canForget(RunState run) {
        return run.phase() instanceof Phase.Left
                && run.saved() == null
                && run.ceiling() instanceof CeilingState.Untouched;
    }

    /** HTCondor reuses a cgroup that it cannot remove. A ceiling of ours that is still on the cgroup passes to the new run. */
    private static RunState inheritCeiling(Step step, RunState arrived) {
        RunState run = arrived;
        for (int i = 0; i < step.runs.size(); i++) {
            RunState old = step.runs.get(i);
            if (!run.sharesCgroupWith(old) || !(old.ceiling() instanceof CeilingState.Replaced ours)) continue;
            step.emit(new Effect.Cancel(old.run().id()));
            // If HTCondor sets limits on this node, the new job's limit has already replaced our ceiling.
            boolean stillOurs =
                    !requireNonNull(ours.limits().original().memory()).finite();
            step.runs.set(
                    i,
                    old.withCeiling(stillOurs ? new CeilingState.HandedOver(ours.limits()) : CeilingState.UNTOUCHED));
            if (stillOurs)
                run = step.judged(run.withCeiling(
                                CeilingRules.inherited(ours.limits().original())))
                        .withStale(true);
        }
        return run;
    }

    /** The old run keeps the ceiling in its record until the new run's record has been saved. */
    private static RunState finishHandOver(RunState old, List<RunState> present) {
        if (old.present() || !(old.ceiling() instanceof CeilingState.Replaced ours && ours.settled())) return old;
        boolean unsaved = present.stream()
                .anyMatch(run -> run.sharesCgroupWith(old)
                        && run.ceiling() instanceof CeilingState.Replaced
                        && run.saved() == null);
        return unsaved ? old : old.withCeiling(CeilingState.UNTOUCHED);
    }

    private static RunState withOperatorLimit(Step step, RunState run) {
        if (run.limit().operatorLimitBytes() != null) return run;
        for (RunState old : step.runs) {
            Long bytes = old.limit().operatorLimitBytes();
            if (bytes != null && old.jobKey() != null && old.jobKey().equals(run.jobKey()))
                return rejudged(
                        step,
                        run.withLimit(run.limit().withOperatorLimitBytes(bytes)),
                        run.measured().reading());
        }
        return run;
    }
}
