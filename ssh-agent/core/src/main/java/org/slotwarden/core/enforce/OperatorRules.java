package org.slotwarden.core.enforce;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static org.slotwarden.protocol.text.Sizes.MIB;

import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slotwarden.protocol.model.Actor;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.text.Sizes;
import org.slotwarden.protocol.wire.Request;

/** What operators ask of one run. A request that cannot be met changes nothing. */
final class OperatorRules {
    private static final int DEFAULT_FREEZE_SECONDS = 600;
    private static final int MAX_FREEZE_SECONDS = 86_400;

    private OperatorRules() {}

    static void requested(Step step, Input.Requested request) {
        String runId = request.act().runId();
        if (!step.update(runId, run -> act(step, run, request))) step.emit(new Effect.Refuse(ended(runId), true));
    }

    static String ended(String runId) {
        return "run " + runId + " has ended, or is in no slot cgroup";
    }

    private static RunState act(Step step, RunState run, Input.Requested request) {
        Request.Act act = request.act();
        if (!run.present() || !run.contained()) return refuse(step, run, ended(act.runId()));
        if (run.beingEnded()) return refuse(step, run, run.run().name() + " is already being ended");
        if (step.context.stopping()) return refuse(step, run, "the agent is stopping");
        if (run.phase() instanceof Phase.Thawing)
            return refuse(step, run, "the kernel has yet to thaw " + run.run().name());
        if (run.paging() || (run.parked() && Set.of("freeze", "thaw").contains(act.action())))
            return refuse(
                    step,
                    run,
                    run.run().name()
                            + (run.paging()
                                    ? " is being paged out; try again in a moment"
                                    : " is parked, and goes on by itself when the node has room"));
        return switch (act.action()) {
            case "hold", "requeue" -> end(step, run, act.action().equals("hold"), request);
            case "freeze" -> freeze(step, run, request);
            case "thaw" ->
                run.phase() instanceof Phase.Frozen frozen
                        ? ThawingPhase.enter(
                                step,
                                run,
                                frozen.after(),
                                audit(
                                        step,
                                        run,
                                        FindingKind.ACTION_THAW,
                                        "Thawed " + run.run().name(),
                                        request.actor()))
                        : refuse(
                                step,
                                run,
                                "Slotwarden has not frozen " + run.run().name());
            case "set-limit" -> setLimit(step, run, act.limitBytes(), request.actor());
            default ->
                refuse(
                        step,
                        run,
                        "unknown action \"" + act.action() + "\"; expected hold, requeue, freeze, thaw or set-limit");
        };
    }

    private static RunState end(Step step, RunState run, boolean holds, Input.Requested asked) {
        Actor actor = asked.actor();
        EndRequest request = EndRequest.of(
                run.run().job(),
                holds,
                HoldReasons.byOperator(holds, actor, asked.act().reason()),
                null);
        if (request == null)
            return refuse(
                    step,
                    run,
                    "the startd has not said which job runs in " + run.run().slot());
        if (step.context.routeProblem() != null)
            return refuse(step, run, "no job can be ended, because " + step.context.routeProblem());
        return EndingPhase.enter(
                step,
                run,
                new SavedRun.Ending(
                        request, null, null, false, actor, step.now.epochMillis(), step.holdTimeoutMillis()),
                run.phase() instanceof Phase.Frozen frozen ? frozen : null);
    }

    private static RunState freeze(Step step, RunState run, Input.Requested request) {
        int seconds = seconds(request);
        if (seconds < 1 || seconds > MAX_FREEZE_SECONDS)
            return refuse(step, run, "seconds is " + seconds + "; expected 1 to " + MAX_FREEZE_SECONDS);
        step.emit(new Effect.Freeze(run.run(), 0, request));
        return run;
    }

    static int seconds(Input.Requested request) {
        return requireNonNullElse(request.act().seconds(), DEFAULT_FREEZE_SECONDS);
    }

    /** The new limit takes effect only once it has been saved. */
    private static RunState setLimit(Step step, RunState run, @Nullable Long bytes, Actor actor) {
        if (bytes != null && (bytes < MIB || bytes > 1L << 50))
            return refuse(step, run, "limitBytes is " + bytes + "; expected 1 MiB to 1 PiB");
        Long own = run.measured().ownBytes();
        if (bytes != null && own != null && bytes < own)
            return refuse(
                    step,
                    run,
                    run.run().name() + " already uses " + Sizes.mib(own) + ", more than " + Sizes.mib(bytes)
                            + "; to end it, hold it");
        step.emit(new Effect.Save(
                run.run(),
                run.withLimit(run.limit().withOperatorLimitBytes(bytes)).toSave(),
                actor));
        return run;
    }

    static RunState limitSaved(Step step, RunState run, Effect.Save save, Input.Outcome outcome) {
        Actor actor = requireNonNull(save.actor());
        if (outcome.result() != Input.Result.DONE) {
            step.recordFailure(run, "set the limit of", outcome, actor);
            return run;
        }
        Long bytes = save.saved() == null ? null : save.saved().operatorLimitBytes();
        String what =
                "Set the limit of " + run.run().name() + " to " + (bytes == null ? "the policy's" : Sizes.mib(bytes));
        step.emit(audit(step, run, FindingKind.ACTION_SET_LIMIT, what, actor));
        // The job's earlier runs must not bring back an earlier limit.
        step.runs.replaceAll(
                old -> !old.present() && old.jobKey() != null && old.jobKey().equals(run.jobKey())
                        ? old.withLimit(old.limit().withOperatorLimitBytes(null))
                        : old);
        return SampleRules.rejudged(
                step,
                run.withLimit(run.limit().withOperatorLimitBytes(bytes)),
                run.measured().reading());
    }

    static Effect.Audit audit(Step step, RunState run, FindingKind kind, String what, Actor actor) {
        return step.audit(run, kind, what + " at the request of " + actor.describe() + ".", actor);
    }

    static RunState refuse(Step step, RunState run, String why) {
        step.emit(new Effect.Refuse(why, true));
        return run;
    }
}
