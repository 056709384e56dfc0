package org.slotwarden.daemon.serve;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slotwarden.daemon.enforce.Enforcer;
import org.slotwarden.daemon.fix.FixService;
import org.slotwarden.daemon.history.HistoryRecorder;
import org.slotwarden.daemon.journal.Journal;
import org.slotwarden.daemon.policy.Knobs;
import org.slotwarden.daemon.policy.PolicyService;
import org.slotwarden.daemon.policy.Previews;
import org.slotwarden.protocol.model.Actor;
import org.slotwarden.protocol.text.BadInputException;
import org.slotwarden.protocol.wire.Request;
import org.slotwarden.protocol.wire.Wire;

/** Routes each request to the service that answers it. */
public record RequestHandlers(
        PolicyService policy,
        Previews previews,
        Enforcer enforcer,
        FixService fixes,
        Supplier<CompletableFuture<?>> heldJobs,
        Function<String, CompletableFuture<?>> jobState,
        Knobs knobs,
        HistoryRecorder history,
        Journal journal,
        Acknowledger incidents) {
    /** Calls the incident tracker on the tracker's own lane. */
    public interface Acknowledger {
        CompletableFuture<Void> acknowledge(long incident, Actor actor, @Nullable String note);
    }

    /** @param administrator turns a claimed operator name into an actor, or throws if the client may only watch */
    CompletableFuture<?> answer(Request request, Function<@Nullable String, Actor> administrator) {
        if (request instanceof Request.GetPolicy) return CompletableFuture.completedFuture(policy.current());
        if (request instanceof Request.PreviewPolicy preview) return previews.preview(preview);
        if (request instanceof Request.GetSubmitRules) return previews.submitRules();
        if (request instanceof Request.GetRevisions) return CompletableFuture.completedFuture(policy.revisions());
        if (request instanceof Request.GetRestart) return previews.restart();
        if (request instanceof Request.SetPolicy set)
            return recorded(policy.set(set, administrator.apply(set.operator())));
        if (request instanceof Request.Act act) return recorded(enforcer.act(act, administrator.apply(act.operator())));
        if (request instanceof Request.Acknowledge seen)
            return incidents
                    .acknowledge(seen.incident(), administrator.apply(seen.operator()), seen.note())
                    .thenCompose(noted -> journal.saved())
                    .thenAccept(problem -> {
                        if (problem.isPresent())
                            throw new UncheckedIOException(new IOException(
                                    "it is noted, but not saved, so a restart would lose it: " + problem.get()));
                    });
        if (request instanceof Request.PreviewFix preview) return fixes.preview(preview.fix());
        if (request instanceof Request.ApplyFix apply)
            return recorded(fixes.apply(apply.fix(), administrator.apply(apply.operator()), apply.reason()));
        if (request instanceof Request.GetKnobs) return CompletableFuture.completedFuture(knobs.states());
        if (request instanceof Request.GetHistory span) return history.history(span);
        if (request instanceof Request.GetRuns runs) return history.runs(runs);
        if (request instanceof Request.GetCapacity days) return history.capacity(days);
        if (request instanceof Request.GetPeaks peaks) return history.peaks(peaks.fromMillis());
        if (request instanceof Request.GetAudit audit) return history.audit(audit.fromMillis());
        if (request instanceof Request.GetJob job) return jobState.apply(job.job());
        if (request instanceof Request.GetHeld) {
            Actor unused = administrator.apply(null);
            return heldJobs.get();
        }
        throw new BadInputException("agent " + Wire.RELEASE + " does not know this request");
    }

    /** Delays the reply until the journal is saved. A late or failed save does not fail the request, since the change is made. */
    private CompletableFuture<?> recorded(CompletableFuture<?> change) {
        return change.handle((result, failure) -> true)
                .thenCompose(over -> journal.saved())
                .thenCompose(problem -> change);
    }
}
