package org.slotwarden.daemon.pool;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.closing.ClosingRule;
import org.slotwarden.core.policy.Policy;
import org.slotwarden.core.pool.Notice;
import org.slotwarden.core.pool.PoolState;
import org.slotwarden.daemon.journal.Journal;
import org.slotwarden.daemon.runtime.Lane;
import org.slotwarden.daemon.runtime.Scheduler;
import org.slotwarden.daemon.watch.Snapshot;
import org.slotwarden.protocol.model.Closure;
import org.slotwarden.protocol.model.Event;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.text.Causes;
import org.slotwarden.protocol.text.Sizes;

/** Closes a sick node if the pool can spare it, and reopens it. Never overrules an operator. Not thread-safe: use from one lane. */
final class SelfCloser {
    /** The node keeps its place in the queue to close if the cause is absent for less than this. */
    private static final long LINGER_MILLIS = 60_000;

    private static final long UNCOUNTED_MILLIS = 120_000;
    private static final long CLOSE_RETRY_MILLIS = 1_800_000;
    private static final long REOPEN_RETRY_MILLIS = 60_000;

    private final StartdSettings startd;
    private final NoticeExchange exchange;
    private final Journal journal;
    private final Scheduler clock;
    private final Lane changes;
    private @Nullable Notice closeNotice;
    private long noticeMillis;
    private long sickMillis;
    private volatile long retryMillis;
    private volatile boolean changing;
    private volatile @Nullable Finding keptOpen;

    SelfCloser(StartdSettings startd, NoticeExchange exchange, Journal journal, Scheduler clock, Lane changes) {
        this.startd = startd;
        this.exchange = exchange;
        this.journal = journal;
        this.clock = clock;
        this.changes = changes;
        sickMillis = clock.steadyMillis();
    }

    void update(Snapshot now) {
        if (changing) return;
        Closure closure = startd.closure();
        if (closure == null) {
            considerClosing(now);
            return;
        }
        withdrawNotice();
        if (closure.quietMillis() != null) considerReopening(now, closure, closure.quietMillis());
    }

    private void considerClosing(Snapshot now) {
        Policy policy = now.policy().policy();
        Finding cause = now.ads() == null || clock.steadyMillis() < retryMillis
                ? null
                : cause(now.findings(), policy.closeOn());
        if (cause == null) {
            if (clock.steadyMillis() - sickMillis > LINGER_MILLIS
                    || policy.closeOn().isEmpty()) withdrawNotice();
            return;
        }
        sickMillis = clock.steadyMillis();
        if (closeNotice == null) {
            closeNotice = new Notice(Notice.CLOSE, clock.epochMillis() / 1000, Notice.State.WAITING);
            noticeMillis = clock.steadyMillis();
        }
        PoolState pool = exchange.read(closeNotice, false);
        if (pool == null) {
            if (clock.steadyMillis() - noticeMillis > UNCOUNTED_MILLIS)
                keepOpen(
                        cause,
                        exchange.problem() + ", so closed nodes cannot be counted",
                        "See that condor_status lists this node.");
        } else if (pool.closingBefore(exchange.host()) < pool.closeLimit(policy.maxClosedPercent())) close(cause);
        else
            keepOpen(
                    cause,
                    "at most " + pool.closeLimit(policy.maxClosedPercent()) + " of the pool's " + pool.size()
                            + " nodes may close themselves, and others came first",
                    "When so many nodes are sick, look for a cause that they share. To let more close, raise maxClosedPercent.");
    }

    /** Ignores incidents that opened before an operator last reopened the node. */
    private @Nullable Finding cause(List<Finding> open, List<String> kinds) {
        if (ClosingRule.cause(open, kinds) == null) return null;
        long reopenedSeq = journal.events(FindingKind.ACTION_REOPEN_NODE)
                .filter(event -> event.actor() != null)
                .mapToLong(Event::seq)
                .max()
                .orElse(0);
        return ClosingRule.cause(
                open.stream()
                        .filter(finding -> requireNonNullElse(finding.incident(), 0L) > reopenedSeq)
                        .toList(),
                kinds);
    }

    private void keepOpen(Finding cause, String why, String remedy) {
        keptOpen = FindingKind.AGENT_CLOSE_LIMIT
                .of("This node is sick and still takes jobs, because " + why + ". " + cause.summary(), remedy)
                .offering("Close the node", null);
    }

    private void withdrawNotice() {
        closeNotice = null;
        keptOpen = null;
    }

    private void close(Finding cause) {
        long recent = journal.events(FindingKind.ACTION_CLOSE_NODE)
                .filter(event ->
                        event.actor() == null && clock.epochMillis() - event.atMillis() < ClosingRule.MEMORY_MILLIS)
                .count();
        Closure closure = Closure.byItself(clock.epochMillis(), cause.summary(), ClosingRule.quietMillis(recent));
        change(
                null,
                closure,
                cause.incident(),
                "The node closed itself to new jobs, and left its running jobs alone. " + cause.summary());
    }

    /** Goes only by findings to tell whether the cause persists, and never touches a mount to check. */
    private void considerReopening(Snapshot now, Closure closure, long quietMillis) {
        List<String> kinds = now.policy().policy().closeOn();
        if (now.has(FindingKind.AGENT_SURVEY_STUCK)
                || now.findings().stream().anyMatch(finding -> ClosingRule.keepsClosed(finding, kinds)))
            sickMillis = clock.steadyMillis();
        if (clock.steadyMillis() < retryMillis) return;
        if (kinds.isEmpty()) change(closure, null, null, "The node reopened, because the policy no longer closes it.");
        else if (clock.steadyMillis() - sickMillis >= quietMillis)
            change(
                    closure,
                    null,
                    null,
                    "The node reopened itself, because the cause has stayed away for " + Sizes.duration(quietMillis)
                            + ".");
    }

    /** Operators' changes run on the same lane, so none can come between the check and the change. */
    private void change(@Nullable Closure from, @Nullable Closure to, @Nullable Long incident, String summary) {
        changing = true;
        changes.execute(() -> {
            try {
                if (!Objects.equals(startd.closure(), from)) return;
                startd.setClosure(to);
                audit(
                        (to == null ? FindingKind.ACTION_REOPEN_NODE : FindingKind.ACTION_CLOSE_NODE).of(summary, null),
                        incident);
            } catch (IOException e) {
                boolean stillOpen = to != null && startd.closure() == null;
                retryMillis = clock.steadyMillis() + (stillOpen ? CLOSE_RETRY_MILLIS : REOPEN_RETRY_MILLIS);
                audit(
                        FindingKind.ACTION_FAILED.of(
                                "The node could not " + (to == null ? "reopen" : "close") + " itself: " + Causes.of(e)
                                        + ".",
                                null),
                        incident);
            } finally {
                changing = false;
            }
        });
    }

    private void audit(Finding action, @Nullable Long incident) {
        journal.append(Event.ACTION, incident, null, action, null, null);
    }

    /** Whether the node is still deciding whether to close. */
    boolean deciding() {
        return changing || (closeNotice != null && keptOpen == null);
    }

    Stream<Notice> notices() {
        return Stream.ofNullable(closeNotice);
    }

    /** Safe for any thread. */
    Stream<Finding> findings() {
        return Stream.ofNullable(keptOpen);
    }
}
