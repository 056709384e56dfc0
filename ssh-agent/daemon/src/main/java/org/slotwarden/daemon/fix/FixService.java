package org.slotwarden.daemon.fix;

import static java.util.stream.Collectors.toSet;

import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slotwarden.daemon.journal.Journal;
import org.slotwarden.daemon.policy.PolicyService;
import org.slotwarden.daemon.watch.Snapshot;
import org.slotwarden.protocol.model.Actor;
import org.slotwarden.protocol.model.Event;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.model.Fix;
import org.slotwarden.protocol.model.FixPlan;
import org.slotwarden.protocol.model.FixResult;
import org.slotwarden.protocol.text.BadInputException;
import org.slotwarden.protocol.text.Causes;
import org.slotwarden.protocol.wire.Wire;

/** Previews, applies, audits and follows up every fix. Failed fixes are audited too. */
public final class FixService {

    /** A failure can quote what a client sent. */
    private static final int MAX_FAILURE_CHARS = 2000;

    private record Known(FindingKind kind, Fixes.Preparer preparer, boolean prompt) {}

    private final Map<String, Known> byAction = new HashMap<>();
    private final Runnable changed;
    private final FollowUp followUp;
    private final Journal journal;
    private final Supplier<Snapshot> snapshot;
    private final PolicyService.Lanes lanes;
    private final Set<Long> triedAutomatically = new HashSet<>();

    /** @param changed called whenever a fix has run */
    public FixService(
            List<Fixes> groups,
            Runnable changed,
            FollowUp followUp,
            Journal journal,
            Supplier<Snapshot> snapshot,
            PolicyService.Lanes lanes) {
        for (Fixes group : groups)
            group.preparers()
                    .forEach(
                            (kind, preparer) -> byAction.put(kind.action(), new Known(kind, preparer, group.prompt())));
        this.changed = changed;
        this.followUp = followUp;
        this.journal = journal;
        this.snapshot = snapshot;
        this.lanes = lanes;
    }

    public CompletableFuture<FixPlan> preview(Fix fix) {
        return lanes.previews().supply(() -> prepare(fix).plan());
    }

    /** @param actor null when the agent acts by itself */
    public CompletableFuture<FixResult> apply(Fix fix, @Nullable Actor actor, @Nullable String typedReason) {
        String reason = PolicyService.reason(typedReason);
        return lanes.changes().supply(() -> {
            Prepared prepared = null;
            String summary;
            try {
                prepared = prepare(fix);
                summary = prepared.work().run(actor, reason);
            } catch (IOException | RuntimeException | Error e) {
                String failure =
                        (prepared == null ? "Did not " : "Could not ") + fix.action() + ": " + Causes.of(e) + ".";
                record(
                        FindingKind.ACTION_FAILED,
                        failure.substring(0, Math.min(failure.length(), MAX_FAILURE_CHARS)),
                        prepared,
                        actor,
                        reason);
                throw e;
            } finally {
                if (prepared != null) changed.run();
            }
            record(known(fix).kind(), summary, prepared, actor, reason);
            if (prepared.finding() != null)
                followUp.expect(prepared.finding(), known(fix).prompt());
            return new FixResult(summary);
        });
    }

    private Prepared prepare(Fix fix) throws IOException {
        return known(fix).preparer().prepare(fix, snapshot.get());
    }

    private Known known(Fix fix) {
        Known known = byAction.get(fix.action());
        if (known == null)
            throw new BadInputException("agent " + Wire.RELEASE + " does not know the fix \"" + fix.action() + "\"");
        return known;
    }

    private void record(
            FindingKind kind,
            String summary,
            @Nullable Prepared prepared,
            @Nullable Actor actor,
            @Nullable String reason) {
        Finding done = kind.of(summary, null, prepared == null ? Map.of() : prepared.evidence());
        Finding about = prepared == null ? null : prepared.finding();
        journal.append(
                Event.ACTION,
                about == null ? null : about.incident(),
                null,
                about == null ? done : done.about(about.slot(), about.runId(), about.jobId(), about.owner()),
                actor,
                reason);
    }

    /** Follows up on earlier fixes, and makes the automatic ones, once for each incident. Call on the sampler's lane. */
    public void published(Snapshot now) {
        followUp.update(now.findings());
        List<String> automatic = now.policy().policy().automaticFixes();
        if (automatic.isEmpty()) return;
        triedAutomatically.retainAll(
                now.findings().stream().map(Finding::incident).collect(toSet()));
        for (Finding finding : now.findings()) {
            Fix fix = finding.fix();
            if (fix != null
                    && automatic.contains(fix.action())
                    && finding.incident() != null
                    && triedAutomatically.add(finding.incident())) {
                CompletableFuture<?> unused = apply(fix, null, "The policy makes this fix automatic.");
            }
        }
    }
}
