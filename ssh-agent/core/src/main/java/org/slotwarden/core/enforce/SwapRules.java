package org.slotwarden.core.enforce;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static org.slotwarden.protocol.text.Sizes.MIB;

import java.util.Objects;
import org.slotwarden.core.policy.Mode;
import org.slotwarden.core.policy.Terms;
import org.slotwarden.core.sample.Room;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.model.KernelLimits;
import org.slotwarden.protocol.model.Limit;
import org.slotwarden.protocol.text.Sizes;

/**
 * Under swap=ignore, a job that is over its limit and may swap is paged out, and not held. HTCondor's own limit does the same.
 * The kernel kills the job when its swap runs out.
 */
final class SwapRules {
    private SwapRules() {}

    /** Whether the run is left to the kernel's paging when it is over its limit. */
    static boolean pages(RunState run, Room room) {
        if (run.ceiling() instanceof CeilingState.Paging paging) return paging.result() != Input.Result.FAILED;
        Terms terms = run.terms();
        if (terms == null || terms.countsSwap() || room.freeSwapBytes() == 0 || run.overByProcessesAlone())
            return false;
        KernelLimits site = run.siteLimits();
        Limit sum = site.memoryAndSwap();
        long allowedBytes = sum != null && sum.finite() && site.memory() != null
                ? sum.bytes() - site.memory().bytes()
                : requireNonNullElse(site.swap(), Limit.UNLIMITED).bytes();
        return allowedBytes > swapBytes(run);
    }

    static RunState begin(Step step, RunState run, CeilingState.Limits limits) {
        Terms terms = requireNonNull(run.terms());
        // On a job that had no limit, a later agent would take a ceiling of exactly the slot's size for HTCondor's.
        long bytes = Ceiling.wholeMib(terms.limitBytes())
                + (requireNonNull(limits.original().memory()).finite() ? 0 : MIB);
        KernelLimits next = CeilingRules.around(bytes, run, limits);
        step.emit(new Effect.PageOut(run.run(), next));
        return run.withCeiling(new CeilingState.Paging(
                new CeilingState.Limits(limits.original(), limits.written(), next), terms, null));
    }

    static RunState written(Step step, RunState run, Input.Outcome outcome) {
        if (!(run.ceiling() instanceof CeilingState.Paging paging)) return run;
        boolean done = outcome.result() == Input.Result.DONE;
        if (outcome.result() == Input.Result.FAILED) step.recordFailure(run, "page out", outcome, null);
        if (done)
            step.record(
                    run,
                    FindingKind.ACTION_PAGE_OUT,
                    run.run().subject() + " has reached its limit of "
                            + Sizes.mib(paging.terms().limitBytes())
                            + ". It runs on, and the kernel keeps the rest of its memory in swap.",
                    null);
        return run.withCeiling(new CeilingState.Paging(
                        done ? paging.limits().confirmed() : paging.limits(), paging.terms(), outcome.result()))
                .withStale(run.present());
    }

    /** Whether to stay in {@link CeilingState.Paging}; false once the ceiling can follow the run again. */
    static boolean keepsPaging(Step step, RunState run, CeilingState.Paging paging) {
        Terms terms = paging.terms();
        KernelLimits written = paging.limits().written();
        long wholeBytes = requireNonNull(run.measured().ownBytes()) + swapBytes(run);
        return terms.equals(run.terms())
                && written != null
                && Objects.equals(
                        written.memory(), run.measured().reading().limits().memory())
                && wholeBytes >= terms.limitBytes() * 0.9
                && (terms.mode() == Mode.HARD || step.room.spareBytes() <= 2 * swapBytes(run));
    }

    private static long swapBytes(RunState run) {
        return requireNonNullElse(run.measured().memory().swapBytes(), 0L);
    }
}
