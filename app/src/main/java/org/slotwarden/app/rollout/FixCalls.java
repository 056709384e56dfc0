package org.slotwarden.app.rollout;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.incident.Remedy;
import org.slotwarden.protocol.model.Event;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.model.Fix;
import org.slotwarden.protocol.model.NodeReport;
import org.slotwarden.protocol.text.Causes;
import org.slotwarden.protocol.wire.Request;

/**
 * Makes and undoes a fix on a node. A fix has no revision, so each request's reason ends with the rollout's id, and the node's
 * audit record shows what has happened and who did it.
 */
record FixCalls(NodeCalls calls, String rolloutId) implements ChangeCalls {
    /**
     * What the audit record has since the fix was first sent.
     *
     * @param tried whether the agent started the fix and failed
     * @param other who else has made or undone this fix, or null
     */
    private record Audit(
            boolean made,
            boolean tried,
            boolean undone,
            @Nullable String other) {}

    private static Step.FixPart part(Step step) {
        return requireNonNull(step.fix());
    }

    private String reasonSuffix() {
        return "(rollout " + rolloutId + ")";
    }

    private CompletableFuture<Audit> audit(Step step) {
        if (!step.wasSent()) return CompletableFuture.completedFuture(new Audit(false, false, false, null));
        long sinceMillis = part(step).sinceMillis();
        return calls.nodes()
                .ask(step.node(), id -> new Request.GetAudit(id, sinceMillis), Event[].class)
                .thenApply(events -> audit(part(step), events));
    }

    private Audit audit(Step.FixPart part, Event[] events) {
        Fix fix = part.remedy().fix();
        boolean made = false;
        boolean tried = false;
        boolean undone = false;
        String other = null;
        for (Event event : events) {
            Finding done = event.finding();
            boolean makes = done.kind().equals("action." + fix.action());
            boolean undoes =
                    done.kind().equals("action." + requireNonNull(fix.undo()).action());
            if (event.note() != null && event.note().endsWith(reasonSuffix())) {
                made |= makes;
                undone |= undoes;
                tried |= done.is(FindingKind.ACTION_FAILED) && done.summary().startsWith("Could not");
            } else if ((makes || undoes)
                    && event.atMillis() > part.sinceMillis()
                    && (fix.target() == null || done.summary().contains(fix.target()))) {
                other = (event.actor() == null ? "the agent" : event.actor().describe()) + ": " + done.summary();
            }
        }
        return new Audit(made, tried, undone, other);
    }

    private static Step reconcile(Step step, Audit audit) {
        if (audit.undone()) return step.in(Step.State.REVERTED, null);
        if (audit.other() != null) return step.in(Step.State.CONFLICT, audit.other());
        if (step.is(Step.State.SOAKING, Step.State.CHANGED, Step.State.REVERTING)) return step;
        if (audit.made()) return step.in(Step.State.SOAKING, null);
        return step.is(Step.State.SENT) ? step.in(Step.State.PENDING, null) : step;
    }

    @Override
    public CompletableFuture<Step> settle(Step step) {
        return audit(step).thenApply(audit -> reconcile(step, audit));
    }

    @Override
    public CompletableFuture<Step> prepare(Step step) {
        return settle(step)
                .thenCompose(now -> now.is(Step.State.PENDING)
                        ? report(now).thenCompose(report -> prepare(now, report))
                        : CompletableFuture.completedFuture(now));
    }

    /** Checks that the fix is still needed, since a node's turn can come hours after the operator chose the fix. */
    private CompletableFuture<Step> prepare(Step step, NodeReport report) {
        Remedy remedy = part(step).remedy();
        if (hasFix(step, report)) return CompletableFuture.completedFuture(step.in(Step.State.SAME, null));
        if (!remedy.calledFor(step.node(), report.findings()))
            return CompletableFuture.completedFuture(step.in(Step.State.LEFT_OUT, "its finding has cleared"));
        Step.FixPart part = step.wasSent() ? part(step) : new Step.FixPart(remedy, report.atMillis());
        return calls.before(step, report.atMillis()).thenApply(watch -> step.sending(part, watch));
    }

    private CompletableFuture<NodeReport> report(Step step) {
        return calls.nodes().ask(step.node(), Request.GetReport::new, NodeReport.class);
    }

    private static boolean hasFix(Step step, NodeReport report) {
        return report.findings().stream().anyMatch(part(step).remedy()::undoneBy);
    }

    @Override
    public CompletableFuture<Step> send(Step step) {
        if (!calls.running().getAsBoolean())
            return CompletableFuture.completedFuture(step.in(Step.State.PENDING, null));
        if (!calls.nodes().changeable(step.node())) return unchangeable();
        return apply(
                        step,
                        part(step).remedy().fix(),
                        requireNonNullElse(calls.plan().reason(), ""))
                .thenApply(reply -> step.in(Step.State.SOAKING, null))
                .exceptionallyCompose(error -> settle(step)
                        .thenApply(
                                now -> now.is(Step.State.PENDING) ? now.in(Step.State.FAILED, Causes.of(error)) : now));
    }

    @Override
    public CompletableFuture<Step> revert(Step step) {
        return audit(step).thenCompose(audit -> {
            Step now = reconcile(step, audit);
            if (!now.is(Step.State.REVERTING)) return CompletableFuture.completedFuture(now);
            if (!audit.made() && !audit.tried())
                return revertedUnlessItHasTheFix(
                        now,
                        now.in(Step.State.CONFLICT, "its audit record does not show that this rollout made the fix"));
            if (!calls.nodes().changeable(step.node())) return unchangeable();
            return apply(now, requireNonNull(part(now).remedy().fix().undo()), "Rolled back")
                    .thenApply(reply -> now.in(Step.State.REVERTED, null))
                    .exceptionallyCompose(error -> settle(now).thenCompose(still -> {
                        if (!still.is(Step.State.REVERTING)) return CompletableFuture.completedFuture(still);
                        Step refused = still.in(Step.State.CHANGED, "not rolled back: " + Causes.of(error));
                        return audit.made()
                                ? CompletableFuture.completedFuture(refused)
                                : revertedUnlessItHasTheFix(still, refused);
                    }));
        });
    }

    private CompletableFuture<Step> revertedUnlessItHasTheFix(Step step, Step otherwise) {
        return report(step).thenApply(report -> hasFix(step, report) ? otherwise : step.in(Step.State.REVERTED, null));
    }

    private CompletableFuture<?> apply(Step step, Fix fix, String reason) {
        return calls.nodes()
                .tell(
                        step.node(),
                        id -> new Request.ApplyFix(
                                id,
                                fix,
                                (reason + " " + reasonSuffix()).strip(),
                                calls.plan().operator()));
    }

    private static CompletableFuture<Step> unchangeable() {
        return CompletableFuture.failedFuture(new IOException("it cannot be changed now"));
    }
}
