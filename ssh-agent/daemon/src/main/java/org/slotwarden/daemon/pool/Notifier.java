package org.slotwarden.daemon.pool;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.closing.ClosingRule;
import org.slotwarden.core.pool.Notice;
import org.slotwarden.core.pool.PoolState;
import org.slotwarden.daemon.files.FileStore;
import org.slotwarden.daemon.files.JsonFile;
import org.slotwarden.daemon.notify.Message;
import org.slotwarden.daemon.notify.MessageSender;
import org.slotwarden.daemon.runtime.Lane;
import org.slotwarden.daemon.runtime.Log;
import org.slotwarden.daemon.runtime.Scheduler;
import org.slotwarden.daemon.watch.Snapshot;
import org.slotwarden.protocol.model.Cause;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.model.Incident;
import org.slotwarden.protocol.model.Severity;
import org.slotwarden.protocol.text.Causes;

/**
 * Sends one message when a cause appears, and one when it has gone. Of the nodes that share a cause, only the first to see it
 * sends. Not thread-safe: use from one lane. Messages are sent on a separate lane.
 */
final class Notifier {
    /** A message waits up to this long for the node to close, so that the message can mention the closure. */
    private static final long CLOSING_MILLIS = 120_000;

    /** A node that cannot read the pool's state sends its own message after this long. */
    private static final long ALONE_MILLIS = 600_000;

    private static final long RELAPSE_MILLIS = 3_600_000;
    private static final long RELAPSED_QUIET_MILLIS = 1_800_000;
    private static final long RETRY_MILLIS = 300_000;
    private static final int ATTEMPTS = 3;
    private static final int MAX_CAUSES = 24;

    /** A cause whose message has been sent, as stored across restarts. */
    record Told(String key, boolean shared, long sinceSeconds, Incident incident) {}

    private static final class Tracked {
        final boolean shared;
        final long firstMillis;
        final long quietMillis;
        Incident incident;
        long sinceSeconds;
        long seenMillis;
        long retryMillis;
        int failures;
        boolean told;
        boolean leftToAnother;

        Tracked(Told cause, long nowMillis, long quietMillis) {
            shared = cause.shared();
            incident = cause.incident();
            sinceSeconds = cause.sinceSeconds();
            firstMillis = nowMillis;
            seenMillis = nowMillis;
            this.quietMillis = quietMillis;
        }
    }

    private final MessageSender sender;
    private final NoticeExchange exchange;
    private final JsonFile<Told[]> file;
    private final Scheduler clock;
    private final Lane own;
    private final Lane sending;
    private final Lane saving;
    private final Map<String, Tracked> causes = new LinkedHashMap<>();
    private final Map<String, Long> endedMillis = new HashMap<>();
    private boolean busy;
    private volatile @Nullable String failure;

    /** @param saving a lane that may wait for the disk */
    Notifier(MessageSender sender, NoticeExchange exchange, FileStore state, Scheduler clock, Lane own, Lane saving) {
        this.sender = sender;
        this.exchange = exchange;
        this.clock = clock;
        this.own = own;
        this.saving = saving;
        sending = clock.lane("notify");
        file = new JsonFile<>(state, "notified.json", Told[].class);
        for (Told told : requireNonNullElse(file.load(), new Told[0])) {
            Tracked cause = new Tracked(told, clock.steadyMillis(), ClosingRule.FIRST_QUIET_MILLIS);
            cause.told = true;
            causes.put(told.key(), cause);
        }
    }

    /** @param closing whether the node is still deciding whether to close */
    void update(Snapshot now, boolean closing) {
        endedMillis.values().removeIf(at -> clock.steadyMillis() - at > RELAPSE_MILLIS);
        for (Finding finding : now.findings()) if (worthTelling(finding)) track(finding, now);
        new LinkedHashMap<>(causes).forEach((key, cause) -> {
            if (busy || clock.steadyMillis() < cause.retryMillis) return;
            if (cause.told) considerEnd(key, cause, now);
            else if (!closing || clock.steadyMillis() - cause.firstMillis > CLOSING_MILLIS)
                considerTelling(key, cause, now);
        });
    }

    /** Skips what a job did to itself, since HTCondor tells the job's owner. */
    private static boolean worthTelling(Finding finding) {
        return finding.severity() != Severity.ADVICE
                && !Cause.causedByJob(finding)
                && !finding.is(FindingKind.AGENT_NOTIFY_FAILED);
    }

    private void track(Finding finding, Snapshot now) {
        Cause cause = Cause.of(exchange.host(), finding);
        String key = Integer.toHexString((cause.kind() + " " + cause.source()).hashCode());
        Tracked known = causes.get(key);
        if (known != null) known.seenMillis = clock.steadyMillis();
        if (known != null || causes.size() >= MAX_CAUSES) return;
        // Without a startd, a node has no ad in which to tell the others.
        boolean shared = now.ads() != null && (cause.shared() || finding.is(FindingKind.AGENT_CLOSE_LIMIT));
        Incident incident = new Incident(requireNonNull(finding.incident()), now.atMillis(), null, finding, null);
        causes.put(
                key,
                new Tracked(
                        new Told(key, shared, now.atMillis() / 1000, incident),
                        clock.steadyMillis(),
                        endedMillis.containsKey(key) ? RELAPSED_QUIET_MILLIS : ClosingRule.FIRST_QUIET_MILLIS));
    }

    private void considerTelling(String key, Tracked cause, Snapshot now) {
        if (!cause.shared) {
            send(key, cause, cause.incident, List.of(exchange.host()), now);
        } else if (cause.leftToAnother && gone(cause)) {
            causes.remove(key);
        } else {
            PoolState pool = exchange.read(notice(key, cause), false);
            if (pool != null) cause.leftToAnother = !pool.shouldNotify(exchange.host(), key);
            if (!cause.leftToAnother && (pool != null || clock.steadyMillis() - cause.firstMillis > ALONE_MILLIS))
                send(key, cause, cause.incident, pool == null ? List.of(exchange.host()) : pool.hostsWith(key), now);
        }
    }

    private void considerEnd(String key, Tracked cause, Snapshot now) {
        if (!gone(cause)) return;
        long awayMillis = clock.steadyMillis() - cause.seenMillis;
        if (cause.shared) {
            PoolState pool = exchange.read(notice(key, cause), true);
            if (pool == null
                    ? awayMillis < cause.quietMillis + ALONE_MILLIS
                    : !pool.hostsWith(key).isEmpty()) return;
        }
        Incident was = cause.incident;
        Incident resolved =
                new Incident(was.id(), was.openedMillis(), clock.epochMillis() - awayMillis, was.finding(), null);
        send(key, cause, resolved, cause.shared ? List.of() : List.of(exchange.host()), now);
    }

    private boolean gone(Tracked cause) {
        return clock.steadyMillis() - cause.seenMillis >= cause.quietMillis;
    }

    private void send(String key, Tracked cause, Incident incident, List<String> hosts, Snapshot now) {
        Message message =
                Message.of(exchange.host(), incident, hosts, now.health().closed() != null);
        busy = true;
        CompletableFuture<?> unused = sending.supply(() -> {
                    sender.send(message);
                    return true;
                })
                .whenCompleteAsync((done, error) -> sent(key, cause, error), own);
    }

    private void sent(String key, Tracked cause, @Nullable Throwable error) {
        busy = false;
        failure = error == null ? null : Causes.of(error);
        if (error != null && ++cause.failures < ATTEMPTS) {
            cause.retryMillis = clock.steadyMillis() + RETRY_MILLIS;
            // Move to the back of the queue, so that another node with the same cause can try to send.
            if (!cause.told) cause.sinceSeconds = clock.epochMillis() / 1000;
            return;
        }
        cause.failures = 0;
        if (cause.told) {
            causes.remove(key);
            endedMillis.put(key, clock.steadyMillis());
        }
        cause.told = true;
        save();
    }

    private void save() {
        Told[] told = causes.entrySet().stream()
                .filter(one -> one.getValue().told)
                .map(one -> new Told(
                        one.getKey(), one.getValue().shared, one.getValue().sinceSeconds, one.getValue().incident))
                .toArray(Told[]::new);
        saving.execute(() -> {
            try {
                file.save(told.length == 0 ? null : told);
            } catch (IOException e) {
                Log.warn("a restart may repeat a message: " + Causes.of(e));
            }
        });
    }

    private Notice notice(String key, Tracked cause) {
        return new Notice(
                key,
                cause.sinceSeconds,
                !cause.told ? Notice.State.WAITING : gone(cause) ? Notice.State.OVER : Notice.State.TOLD);
    }

    Stream<Notice> notices() {
        return causes.entrySet().stream()
                .filter(one -> one.getValue().shared)
                .map(one -> notice(one.getKey(), one.getValue()));
    }

    /** Safe for any thread. */
    Stream<Finding> findings() {
        return Stream.ofNullable(failure)
                .map(why -> FindingKind.AGENT_NOTIFY_FAILED.of(
                        "The last message could not be sent: " + why + ".",
                        "Mend SLOTWARDEN_NOTIFY in /etc/default/slotwarden-agent, and restart the agent."));
    }
}
