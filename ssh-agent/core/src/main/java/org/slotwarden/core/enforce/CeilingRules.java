package org.slotwarden.core.enforce;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static org.slotwarden.protocol.text.Sizes.MIB;

import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.policy.Mode;
import org.slotwarden.core.policy.SwapRule;
import org.slotwarden.core.policy.Terms;
import org.slotwarden.core.sample.SlotMemory;
import org.slotwarden.protocol.model.KernelLimits;
import org.slotwarden.protocol.model.Limit;

/** Replaces HTCondor's limits with our ceiling, and adjusts the ceiling as the run's memory changes. */
final class CeilingRules {
    /** How far past its limit a fast job may get between two polls. */
    private static final long TOLERATED_OVERSHOOT_BYTES = 8 * MIB;

    /** The poll interval for a run that already uses more than is allowed, and that only its ceiling bounds. */
    private static final long SLOW_MILLIS = 250;

    private CeilingRules() {}

    /** A ceiling that was written by an earlier agent, or by a kill. */
    static CeilingState inherited(KernelLimits original) {
        return new CeilingState.Following(new CeilingState.Limits(original, null, null), 0, null);
    }

    static @Nullable Limit inForce(RunState run) {
        KernelLimits limits =
                run.ceiling() instanceof CeilingState.Following || run.ceiling() instanceof CeilingState.Paging
                        ? ((CeilingState.Replaced) run.ceiling()).limits().written()
                        : null;
        return limits == null ? null : limits.memory();
    }

    static RunState seen(RunState run, KernelLimits read) {
        if (!(run.ceiling() instanceof CeilingState.Following following)) return run;
        return run.withCeiling(new CeilingState.Following(
                following.limits().seen(read, run.run().provisionedBytes()),
                following.pollMillis(),
                following.problem()));
    }

    /** @param read whether the run was read in this tick. No limit is written from an older reading */
    static RunState advance(Step step, RunState run, boolean read) {
        CeilingState ceiling = run.ceiling();
        if (ceiling instanceof CeilingState.Clamped || run.phase() instanceof Phase.Recalled || run.paging())
            return run;
        if (ceiling instanceof CeilingState.Paging paging && paging.result() == null) return run;
        boolean wanted = run.enforced() && run.contained() && run.run().inheritedBytes() != null;
        if (!wanted) return ceiling instanceof CeilingState.Replaced ours ? RestoreRules.restore(step, run, ours) : run;
        if (ceiling instanceof CeilingState.Restoring restoring && restoring.underWay()) {
            step.emit(new Effect.Cancel(run.run().id()));
            return run;
        }
        if (!read || run.measured().ownBytes() == null) return run;
        if (ceiling instanceof CeilingState.Paging paging && SwapRules.keepsPaging(step, run, paging)) return run;
        KernelLimits now = run.measured().reading().limits();
        if (now.memory() == null) return run;
        CeilingState.Limits limits = ceiling instanceof CeilingState.Replaced ours
                ? ours.limits().seen(now, run.run().provisionedBytes())
                : CeilingState.Limits.taken(now);
        String problem = ceiling instanceof CeilingState.Following following ? following.problem() : null;
        return follow(step, run, limits, problem);
    }

    private static RunState follow(Step step, RunState run, CeilingState.Limits limits, @Nullable String problem) {
        LimitCheck check = requireNonNull(run.check(step.context, step.now));
        Terms terms = check.terms();
        long likely = run.measured().likelyBytes();
        boolean mayOverrun = mayOverrun(step, run, check);
        boolean mustShrink = check.over() && (step.room.isShort() || (terms.mode() == Mode.HARD && check.pastGrace()));
        if (mustShrink
                && run.phase() instanceof Phase.Running
                && run.ceiling() instanceof CeilingState.Following
                && originalSaved(run, limits)
                && SwapRules.pages(run, step.room.room())) return SwapRules.begin(step, run, limits);
        // Older kernels charge a driver's pages without itemising them. Allow for those pages, so that they do not kill
        // a job that may overrun.
        SlotMemory memory = run.measured().memory();
        long held = Math.max(
                check.judgedBytes(),
                requireNonNullElse(memory.chargedBytes(), 0L)
                        - requireNonNullElse(memory.reclaimableBytes(), 0L)
                        - requireNonNull(run.run().inheritedBytes()));
        long allowed = mayOverrun
                ? Ceiling.allowedOverBytes(
                        terms.limitBytes(), step.room.isShort() ? check.judgedBytes() : held, step.room.spareBytes())
                : terms.limitBytes();
        // A run that may overrun must not hit its ceiling however fast it grows, so poll for four times the speed.
        long poll = check.judgedBytes() > allowed
                ? SLOW_MILLIS
                : Ceiling.pollMillis(Math.max(0, allowed - likely) / (mayOverrun ? 4 : 1) + TOLERATED_OVERSHOOT_BYTES);
        long grid = Long.highestOneBit(poll / Ceiling.MIN_POLL_MILLIS) * Ceiling.MIN_POLL_MILLIS;

        KernelLimits now = requireNonNull(limits.written());
        KernelLimits next = next(step, run, limits, allowed);
        KernelLimits changes = run.measured().reading().shellLags()
                ? next
                : new KernelLimits(
                        ifChanged(next.memory(), now.memory()),
                        ifChanged(next.swap(), now.swap()),
                        ifChanged(next.memoryAndSwap(), now.memoryAndSwap()),
                        null);
        if (!originalSaved(run, limits)) return run.withCeiling(new CeilingState.Following(limits, grid, problem));
        if (changes.memory() == null && changes.swap() == null && changes.memoryAndSwap() == null)
            return run.withCeiling(new CeilingState.Following(limits, grid, null));
        step.emit(new Effect.SetLimits(run.run(), changes));
        return run.withCeiling(
                new CeilingState.Following(new CeilingState.Limits(limits.original(), now, next), grid, problem));
    }

    /** The ceiling rises past a run's limit only while we could still end the run if the node needed the memory. */
    private static boolean mayOverrun(Step step, RunState run, LimitCheck check) {
        Terms terms = check.terms();
        if (terms.mode() == Mode.HARD && (terms.graceSeconds() == 0 || check.pastGrace())) return false;
        if (!step.room.isShort() || run.parked()) return true;
        Decider.NodeState node = step.nodeState(step.policy(), false);
        return node.reliefLeft() > 0 && node.canEnd(check) && VictimRules.mayBeChosen(run, step.millis());
    }

    private static KernelLimits next(Step step, RunState run, CeilingState.Limits limits, long allowedBytes) {
        Terms terms = requireNonNull(run.terms());
        long ceiling = Ceiling.next(
                requireNonNull(requireNonNull(limits.written()).memory()).bytes(),
                allowedBytes + requireNonNull(run.run().inheritedBytes()),
                run.measured().memory(),
                Ceiling.marginBytes(terms.limitBytes(), step.context.facts().cpus()));
        return around(ceiling, run, limits);
    }

    /** A memory limit, with the limits on swap that go with it. */
    static KernelLimits around(long ceiling, RunState run, CeilingState.Limits limits) {
        SlotMemory memory = run.measured().memory();
        KernelLimits original = limits.original();
        KernelLimits now = requireNonNull(limits.written());
        boolean forbid = requireNonNull(run.terms()).swap() == SwapRule.FORBID;
        // v1 limits memory + swap as one, so that limit must move with the ceiling and leave the same room for swap.
        Limit sum = original.memoryAndSwap();
        if (sum != null && ceiling != Long.MAX_VALUE) {
            if (forbid) sum = new Limit(ceiling + Ceiling.wholeMib(requireNonNullElse(memory.swapBytes(), 0L)));
            else if (sum.finite())
                sum = new Limit(ceiling
                        + Math.max(
                                0,
                                sum.bytes() - requireNonNull(original.memory()).bytes()));
        }
        return new KernelLimits(
                new Limit(ceiling), forbid && now.swap() != null ? new Limit(0) : original.swap(), sum, null);
    }

    private static @Nullable Limit ifChanged(@Nullable Limit next, @Nullable Limit now) {
        return Objects.equals(next, now) ? null : next;
    }

    /** @param run as it was before the record was saved */
    static RunState saved(Step step, RunState run, Input.Outcome outcome) {
        if (!(run.ceiling() instanceof CeilingState.Following following) || originalSaved(run, following.limits()))
            return run;
        return outcome.result() == Input.Result.DONE ? run.withStale(true) : withError(step, run, following, outcome);
    }

    /** HTCondor's limits must be saved before we replace them. */
    private static boolean originalSaved(RunState run, CeilingState.Limits limits) {
        return run.saved() != null && limits.original().equals(run.saved().original());
    }

    static RunState written(Step step, RunState run, Input.Outcome outcome) {
        if (!(run.ceiling() instanceof CeilingState.Following following)) return run;
        if (outcome.result() == Input.Result.FAILED) return withError(step, run, following, outcome);
        if (outcome.result() != Input.Result.DONE) return run;
        return run.withCeiling(
                new CeilingState.Following(following.limits().confirmed(), following.pollMillis(), null));
    }

    private static RunState withError(
            Step step, RunState run, CeilingState.Following following, Input.Outcome outcome) {
        if (following.problem() == null) step.recordFailure(run, "set the ceiling of", outcome, null);
        return run.withCeiling(
                new CeilingState.Following(following.limits(), following.pollMillis(), outcome.problem()));
    }

    /**
     * Lifts the run's swap limit for good: restoring HTCondor's limits will not bring the swap limit back. On cgroup v1 no limit
     * keeps the kernel from swapping.
     */
    static RunState withSwapOpen(Step step, RunState run) {
        KernelLimits site = run.siteLimits();
        if (!run.present() || !run.contained() || site.swap() == null) return run;
        step.emit(new Effect.SetLimits(run.run(), new KernelLimits(null, Limit.UNLIMITED, null, null)));
        if (!(run.ceiling() instanceof CeilingState.Replaced ours) || ours.settled() || !run.ceilingAtRest())
            return run;
        KernelLimits original = new KernelLimits(site.memory(), Limit.UNLIMITED, site.memoryAndSwap(), null);
        return run.withCeiling(new CeilingState.Following(
                new CeilingState.Limits(
                        original, ours.limits().written(), ours.limits().written()),
                0,
                null));
    }

    static boolean mayClamp(RunState run) {
        return run.ceiling() instanceof CeilingState.Following
                || (run.ceiling() instanceof CeilingState.Paging paging && paging.result() != null)
                || (run.ceiling() instanceof CeilingState.Untouched
                        && run.measured().reading().limits().memory() != null);
    }

    static RunState clamped(RunState run) {
        return run.withCeiling(new CeilingState.Clamped(
                run.ceiling() instanceof CeilingState.Replaced ours
                        ? ours.limits()
                        : CeilingState.Limits.taken(run.measured().reading().limits())));
    }

    static RunState unclamped(RunState run) {
        return run.ceiling() instanceof CeilingState.Clamped clamped
                ? run.withCeiling(inherited(clamped.limits().original())).withStale(run.present())
                : run;
    }
}
