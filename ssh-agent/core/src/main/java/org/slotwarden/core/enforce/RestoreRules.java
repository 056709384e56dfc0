package org.slotwarden.core.enforce;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import org.slotwarden.core.finding.Evidence;
import org.slotwarden.core.run.Run;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.model.KernelLimits;
import org.slotwarden.protocol.model.Limit;

/** Puts HTCondor's limits back in the place of our ceiling, where that harms no job. */
final class RestoreRules {
    private static final long RETRY_MILLIS = 250;
    /** Dirty pages get this long to drain. */
    private static final long RESTORE_MILLIS = 20_000;

    private RestoreRules() {}

    static RunState restore(Step step, RunState run, CeilingState.Replaced ours) {
        CeilingState.Limits limits = ours.limits();
        if (ours.settled()) return run;
        if (run.present()) {
            boolean undecided = run.terms() == null
                    && (step.context.enforcing() || (limits.inheritedWithoutSiteLimit() && !step.context.stopping()))
                    && run.run().inheritedBytes() != null;
            if (undecided || run.beingEnded()) return run;
        } else if (run.run().cgroup() == null
                || (limits.written() == null
                        && requireNonNull(limits.original().memory()).finite())) {
            // The limit that is there now may be HTCondor's for the next job.
            return run.withCeiling(CeilingState.UNTOUCHED);
        }

        CeilingState.Restoring last = ours instanceof CeilingState.Restoring restoring
                ? restoring
                : new CeilingState.Restoring(limits, step.millis(), 0, false);
        if (last.underWay() || step.millis() < last.retryMillis()) return run;
        if (step.millis() - last.sinceMillis() > RESTORE_MILLIS) {
            if (!run.present()) return run.withCeiling(CeilingState.UNTOUCHED);
            step.emit(new Effect.Audit(kept(run.run(), limits, FindingKind.ACTION_CEILING_KEPT), null));
            return run.withCeiling(new CeilingState.Kept(limits));
        }
        step.emit(new Effect.Restore(
                run.run(), limits.written(), limits.original(), run.measured().mostDirtyBytes()));
        return run.withCeiling(new CeilingState.Restoring(limits, last.sinceMillis(), 0, true));
    }

    /** The original limits are forgotten only once they have been read back from the kernel, or the cgroup has gone. */
    static RunState restored(Step step, RunState run, Input.Restored outcome) {
        if (!(run.ceiling() instanceof CeilingState.Restoring restoring)) return run;
        KernelLimits read = outcome.limits();
        CeilingState.Limits limits =
                read == null ? null : restoring.limits().seen(read, run.run().provisionedBytes());
        RunState next = run.withStale(run.watched(step.context));
        return limits == null || limits.areBack(requireNonNull(read))
                ? next.withCeiling(CeilingState.UNTOUCHED)
                        .judged(
                                new Reading(run.measured().memory(), requireNonNullElse(read, KernelLimits.UNKNOWN)),
                                step.context,
                                step.millis())
                : next.withCeiling(new CeilingState.Restoring(
                        limits, restoring.sinceMillis(), step.millis() + RETRY_MILLIS, false));
    }

    static Finding kept(Run run, CeilingState.Limits limits, FindingKind kind) {
        Limit theirs = limits.original().memory();
        Limit ours = limits.written() == null ? null : limits.written().memory();
        return run.finding(
                kind,
                run.subject()
                        + " cannot safely go back under HTCondor's own limit, so it keeps Slotwarden's ceiling until it ends.",
                null,
                new Evidence()
                        .with("originalLimitBytes", theirs == null ? null : theirs.bytes())
                        .with("ceilingBytes", ours == null ? null : ours.bytes())
                        .build());
    }
}
