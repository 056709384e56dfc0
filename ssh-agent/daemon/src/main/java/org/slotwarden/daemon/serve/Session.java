package org.slotwarden.daemon.serve;

import com.fasterxml.jackson.databind.node.POJONode;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.slotwarden.daemon.journal.Journal;
import org.slotwarden.daemon.watch.Snapshot;
import org.slotwarden.protocol.model.Actor;
import org.slotwarden.protocol.text.BadInputException;
import org.slotwarden.protocol.text.Causes;
import org.slotwarden.protocol.wire.AgentMessage;
import org.slotwarden.protocol.wire.LineSplitter;
import org.slotwarden.protocol.wire.Request;
import org.slotwarden.protocol.wire.Wire;

/** One client. Its transport calls the public methods from one thread at a time; other methods run on the server's lane. */
public final class Session {
    private static final int MAX_PENDING_REQUESTS = 32;
    /** With more than this unread, a client gets no more updates until it has caught up. */
    public static final long BACKLOG_BYTES = 256 << 10;

    private static final long MAX_BACKLOG_BYTES = 8 << 20;
    private static final int MAX_REQUESTS_PER_SECOND = 1000;
    private static final int MAX_NAME_CHARS = 128;

    private final Server server;
    private final Peer peer;
    private final LineSplitter splitter = new LineSplitter(Wire.MAX_REQUEST_BYTES);
    private final AtomicInteger pending = new AtomicInteger();
    private @Nullable RosterFeed roster;
    private long sentSeq;
    private boolean watching;
    private final Load load;
    final ReadingQueue readings;

    private long countedSecond;
    private int requestsThisSecond;
    private volatile long askedMillis;
    private volatile boolean listening;
    private volatile boolean closed;

    Session(Server server, Peer peer, Load load) {
        this.server = server;
        this.peer = peer;
        this.load = load;
        readings = new ReadingQueue(this, load, server.lane);
        askedMillis = server.clock.steadyMillis();
    }

    public void received(byte[] bytes, int offset, int length) {
        if (closed) return;
        try {
            for (byte[] line : splitter.feed(bytes, offset, length)) {
                if (pending.incrementAndGet() > MAX_PENDING_REQUESTS || peer.backlogBytes() > MAX_BACKLOG_BYTES)
                    throw new IOException("too many requests without waiting for their replies");
                countRequest();
                if (load.admit(line.length)) server.lane.execute(() -> handle(line));
                else reply(idOf(line), null, new IOException("the agent is busy with other long requests; try again"));
            }
        } catch (IOException e) {
            send(new AgentMessage.Reply(0, Causes.of(e), null));
            closed = true;
            peer.close();
        }
    }

    private void countRequest() throws IOException {
        askedMillis = server.clock.steadyMillis();
        if (askedMillis / 1000 != countedSecond) requestsThisSecond = 0;
        countedSecond = askedMillis / 1000;
        if (++requestsThisSecond > MAX_REQUESTS_PER_SECOND)
            throw new IOException("more than " + MAX_REQUESTS_PER_SECOND + " requests in a second");
    }

    /** The peer's backlog has emptied. */
    public void drained() {
        server.push();
    }

    /** Whether every request so far has had its reply. */
    public boolean answered() {
        return pending.get() == 0;
    }

    /** How long since the client's last request; zero while it awaits a reply, subscribes or watches. */
    public long idleMillis() {
        return answered() && !listening ? server.clock.steadyMillis() - askedMillis : 0;
    }

    public void closed() {
        closed = true;
        server.closed(this);
    }

    private void handle(byte[] line) {
        try {
            Request request = Wire.request(line);
            if (!readings.offer(request, line)) start(request, line.length, () -> {});
        } catch (IOException e) {
            refuse(line, new BadInputException("not a valid request: " + Causes.of(e)));
        }
    }

    boolean gone() {
        return closed;
    }

    void refuse(byte[] line, Exception why) {
        load.release(line.length);
        reply(idOf(line), null, why);
    }

    void start(Request request, int bytes, Runnable then) {
        CompletableFuture<?> answer;
        try {
            answer = answer(request);
        } catch (RuntimeException e) {
            answer = CompletableFuture.failedFuture(e);
        }
        CompletableFuture<?> unused = answer.whenComplete((result, failure) -> {
            load.release(bytes);
            try {
                reply(request.id(), result, failure);
            } finally {
                then.run();
            }
        });
    }

    private static long idOf(byte[] line) {
        try {
            return Wire.read(line, Numbered.class).id();
        } catch (IOException e) {
            return 0;
        }
    }

    private record Numbered(long id) {}

    private CompletableFuture<?> answer(Request request) {
        if (request instanceof Request.Subscribe subscribe) {
            roster = new RosterFeed();
            sentSeq = server.journal.resumeAfter(subscribe.after());
            push(server.snapshot.get());
        } else if (request instanceof Request.Watch watch) {
            watching = watch.on();
            if (watching) server.wantDetail();
        } else if (request instanceof Request.GetReport) {
            return server.report();
        } else if (request instanceof Request.GetIncidents incidents) {
            return server.incidents(incidents.jobId());
        } else {
            return server.handlers.answer(request, this::administrator);
        }
        listening = roster != null || watching;
        return CompletableFuture.completedFuture(null);
    }

    private Actor administrator(@Nullable String claimed) {
        if (!peer.admin())
            throw new BadInputException(
                    peer.user() + " may watch this node but not change it: that takes its admin group");
        if (claimed != null && claimed.length() > MAX_NAME_CHARS)
            throw new BadInputException("operator is longer than " + MAX_NAME_CHARS + " characters");
        return new Actor(peer.user(), claimed);
    }

    private void reply(long id, @Nullable Object result, @Nullable Throwable failure) {
        byte[] line = Wire.line(new AgentMessage.Reply(
                id, failure == null ? null : Causes.of(failure), result == null ? null : new POJONode(result)));
        peer.send(line);
        pending.decrementAndGet();
    }

    void push(Snapshot snapshot) {
        readings.next();
        if (roster == null || congested()) return;
        AgentMessage.Summary summary = roster.next(snapshot, server.clock.steadyMillis());
        if (summary != null) send(summary);
        for (Journal.Entry entry; !congested() && (entry = server.journal.next(sentSeq)) != null; ) {
            long seq = entry.cursor().seq();
            if (seq > sentSeq + 1) send(new AgentMessage.Gap(sentSeq + 1, seq - 1));
            peer.send(entry.line());
            sentSeq = seq;
        }
    }

    boolean wantsDetail() {
        return watching && !congested();
    }

    void offerDetail(byte[] line) {
        if (wantsDetail()) peer.send(line);
    }

    boolean congested() {
        return peer.backlogBytes() > BACKLOG_BYTES;
    }

    private void send(AgentMessage message) {
        peer.send(Wire.line(message));
    }
}
