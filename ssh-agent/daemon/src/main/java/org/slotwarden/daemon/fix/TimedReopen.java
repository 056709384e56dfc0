package org.slotwarden.daemon.fix;

import java.util.concurrent.CompletableFuture;
import org.slotwarden.daemon.runtime.Scheduler;
import org.slotwarden.daemon.watch.Snapshot;
import org.slotwarden.protocol.model.Closure;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.model.Fix;

/** Reopens a node whose timed closure has expired, but not while new jobs could hang there. Use from the sampler's lane. */
public final class TimedReopen {
    /** Wait this long at startup, since a new agent takes up to a minute to see a hang, and between attempts to reopen. */
    private static final long PAUSE_MILLIS = 120_000;

    private final FixService fixes;
    private final Scheduler clock;
    private long notBeforeMillis;

    public TimedReopen(FixService fixes, Scheduler clock) {
        this.fixes = fixes;
        this.clock = clock;
        notBeforeMillis = clock.steadyMillis() + PAUSE_MILLIS;
    }

    public void published(Snapshot now) {
        Closure closure = now.health().closed();
        if (closure == null
                || !closure.due(now.atMillis())
                || clock.steadyMillis() < notBeforeMillis
                || now.findings().stream()
                        .anyMatch(finding ->
                                finding.is(FindingKind.Family.STUCK) || finding.is(FindingKind.AGENT_SURVEY_STUCK)))
            return;
        notBeforeMillis = clock.steadyMillis() + PAUSE_MILLIS;
        CompletableFuture<?> unused = fixes.apply(
                new Fix(Fix.REOPEN_NODE, null, null, null), null, "The time for which it was closed is up.");
    }
}
