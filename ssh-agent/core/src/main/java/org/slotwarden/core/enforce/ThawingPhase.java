package org.slotwarden.core.enforce;

import org.jspecify.annotations.Nullable;

/** A run is being thawed. The thaw is repeated on each tick until it succeeds. */
final class ThawingPhase {

    private ThawingPhase() {}

    static RunState enter(Step step, RunState run, Phase next, Effect.@Nullable Audit then) {
        step.emit(new Effect.Thaw(run.run()));
        return run.withPhase(new Phase.Thawing(next, then, false));
    }

    static RunState tick(Step step, RunState run, Phase.Thawing thawing) {
        // A reused cgroup may by now be frozen on purpose for the next job, so do not thaw it.
        if (!run.present()
                && step.runs.stream().anyMatch(other -> other.frozenOnPurpose() && other.sharesCgroupWith(run)))
            return run.withPhase(thawing.next());
        step.emit(new Effect.Thaw(run.run()));
        return run;
    }

    static RunState thawAnswered(Step step, RunState run, Input.Outcome outcome) {
        if (!(run.phase() instanceof Phase.Thawing thawing)) return run;
        Effect.Audit then = thawing.then();
        if (outcome.result() != Input.Result.FAILED) {
            if (then != null) step.emit(then);
            return run.withPhase(thawing.next());
        }
        if (!thawing.failed()) step.recordFailure(run, "thaw", outcome, then == null ? null : then.actor());
        return run.withPhase(new Phase.Thawing(thawing.next(), then, true));
    }
}
