package org.slotwarden.app.connect;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.deploy.NoAgentException;
import org.slotwarden.app.ssh.RefusedException;
import org.slotwarden.app.ssh.Target;
import org.slotwarden.app.threads.Background;
import org.slotwarden.app.threads.Deadline;
import org.slotwarden.protocol.model.Event;
import org.slotwarden.protocol.text.Causes;
import org.slotwarden.protocol.wire.AgentMessage;
import org.slotwarden.protocol.wire.Request;
import org.slotwarden.protocol.wire.Wire;

/** Keeps one node connected: reconnects automatically, and resumes events after the last one received. No call blocks. */
public final class NodeLink implements AutoCloseable {
    private static final long FIRST_RETRY_MILLIS = 500;
    private static final long MAX_RETRY_MILLIS = 30_000;
    private static final long NO_AGENT_RETRY_MILLIS = 300_000;
    private static final long REPLY_SECONDS = 60;
    private static final long FIX_SECONDS = 180;
    private static final long LIST_SECONDS = 630;

    /** Called by one thread at a time. */
    public interface Listener {
        /** @param temporary whether the agent was started for this connection */
        void connected(AgentMessage.Hello hello, boolean temporary);

        void disconnected(Exception cause);

        void received(AgentMessage message);
    }

    /** The agent has answered with an error. After any other failure, the request may or may not have been carried out. */
    public static final class Refusal extends IOException {
        private static final long serialVersionUID = 1;

        public Refusal(String words) {
            super(words);
        }
    }

    private final Target target;
    private final AgentConnection.Route route;

    private final Listener listener;
    private final Executor sender;
    private final Semaphore wakeUp = new Semaphore(0);
    private final AtomicLong ids = new AtomicLong();
    private final Map<Long, CompletableFuture<AgentMessage.Reply>> waiting = new ConcurrentHashMap<>();
    private volatile @Nullable AgentConnection connection;
    private volatile boolean watching;
    private volatile boolean mayStartTemporary;
    private volatile boolean awaitsPermission;
    private volatile boolean closed;
    private volatile Event.@Nullable Cursor cursor;
    private long retryMillis = FIRST_RETRY_MILLIS;

    public NodeLink(Target target, AgentConnection.Route route, Listener listener) {
        this.target = target;
        this.route = route;

        this.listener = listener;
        sender = Background.serial("send-" + target.name());
    }

    /** @param after the last event that the console already has */
    public void start(Event.@Nullable Cursor after) {
        cursor = after;
        inBackground(this::connect);
    }

    /** A link has its own thread only while connecting or waiting to retry, unless the link runs over the system's ssh. */
    private void inBackground(Runnable work) {
        Background.daemon("link-" + target.name(), work).start();
    }

    private void connect() {
        if (closed) return;
        long startNanos = System.nanoTime();
        boolean temporary = mayStartTemporary;
        Consumer<Exception> lost =
                cause -> inBackground(() -> retryAfter(cause, temporary, System.nanoTime() - startNanos));
        try {
            AgentConnection opened = route.open(target, temporary);
            connection = opened;
            if (closed) throw new IOException("the link was closed");
            listener.connected(opened.hello(), opened.temporary());
            opened.send(new Request.Subscribe(ids.incrementAndGet(), cursor));
            if (watching) opened.send(new Request.Watch(ids.incrementAndGet(), true));
            opened.follow(this::dispatch, lost);
        } catch (IOException | RuntimeException e) {
            lost.accept(e);
        }
    }

    /** @param temporary whether the last try was allowed to start a temporary agent */
    private void retryAfter(Exception cause, boolean temporary, long lastedNanos) {
        AgentConnection open = connection;
        connection = null;
        if (open != null) open.close();
        waiting.values()
                .forEach(reply -> reply.completeExceptionally(
                        new IOException("the connection was lost before the node answered")));
        if (closed) return;
        listener.disconnected(cause);
        awaitsPermission = cause instanceof NoAgentException && !temporary;
        if (lastedNanos > TimeUnit.MILLISECONDS.toNanos(2 * MAX_RETRY_MILLIS)) retryMillis = FIRST_RETRY_MILLIS;
        try {
            if (!(awaitsPermission && mayStartTemporary)) pauseAfter(cause);
            connect();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** Jitter keeps a fleet that lost its bastion from coming back all at once. */
    private void pauseAfter(Exception cause) throws InterruptedException {
        long wait = cause instanceof NoAgentException ? NO_AGENT_RETRY_MILLIS : retryMillis;
        long pause = cause instanceof RefusedException
                ? Long.MAX_VALUE
                : wait + ThreadLocalRandom.current().nextLong(wait / 2);
        boolean woken = wakeUp.tryAcquire(pause, TimeUnit.MILLISECONDS);
        wakeUp.drainPermits();
        retryMillis = Math.min(MAX_RETRY_MILLIS, 2 * (woken ? FIRST_RETRY_MILLIS : retryMillis));
    }

    private void dispatch(AgentMessage message) {
        if (closed) return;
        if (message instanceof AgentMessage.Reply reply) {
            CompletableFuture<AgentMessage.Reply> asker = waiting.get(reply.id());
            if (asker != null) asker.complete(reply);
            return;
        }
        if (message instanceof AgentMessage.Journaled journaled)
            cursor = journaled.event().cursor();
        listener.received(message);
    }

    /** @param request builds the request from a request id */
    public <T> CompletableFuture<T> ask(LongFunction<Request> request, Class<T> result) {
        return tell(request).thenApply(reply -> {
            try {
                return Wire.read(reply.result(), result);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
    }

    /** The future fails with a {@link Refusal} that carries the agent's message if the agent refuses. */
    public CompletableFuture<AgentMessage.Reply> tell(LongFunction<Request> request) {
        AgentConnection open = connection;
        if (open == null) return CompletableFuture.failedFuture(new IOException("not connected"));
        long id = ids.incrementAndGet();
        CompletableFuture<AgentMessage.Reply> reply = new CompletableFuture<>();
        Request made = request.apply(id);
        long seconds = made instanceof Request.GetHeld
                ? LIST_SECONDS
                : made instanceof Request.ApplyFix || made instanceof Request.SetPolicy ? FIX_SECONDS : REPLY_SECONDS;
        waiting.put(id, reply);
        CompletableFuture<?> unused = Background.supply(
                        () -> {
                            open.send(made);
                            return true;
                        },
                        sender)
                .exceptionally(failure -> reply.completeExceptionally(new IOException(Causes.of(failure), failure)));
        Deadline deadline = new Deadline(
                seconds * 1000, () -> reply.completeExceptionally(new IOException("no answer in " + seconds + " s")));
        return reply.whenComplete((answer, failure) -> {
                    deadline.close();
                    waiting.remove(id);
                })
                .thenCompose(answer -> answer.error() == null
                        ? CompletableFuture.completedFuture(answer)
                        : CompletableFuture.failedFuture(new Refusal(answer.error())));
    }

    /** Sets whether to receive processes and exact figures. The setting survives reconnections. */
    public void setWatching(boolean on) {
        if (watching == on) return;
        watching = on;
        CompletableFuture<?> unused = tell(id -> new Request.Watch(id, on));
    }

    /** Sets whether to run a temporary agent if none is installed. */
    public void setMayStartTemporary(boolean on) {
        mayStartTemporary = on;
        if (on && awaitsPermission) wakeUp.release();
    }

    /** Retries now, even after a refusal. Drops a temporary agent's connection, in case an agent has since been installed. */
    public void reconnect() {
        AgentConnection open = connection;
        if (open != null && !open.temporary()) return;
        route.login().askAgain();
        wakeUp.release();
        if (open != null) open.close();
    }

    @Override
    public void close() {
        closed = true;
        wakeUp.release();
        AgentConnection open = connection;
        if (open != null) open.close();
    }
}
