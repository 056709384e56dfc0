package org.slotwarden.daemon.serve;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.slotwarden.daemon.runtime.Lane;

/** Serves one client, who may only watch, on a pair of streams. */
public final class StreamServer implements Peer {
    private static final long LAST_REPLY_MILLIS = 30_000;

    private final String user;
    private final OutputStream out;
    private final Server server;
    private final Lane writing;
    private final AtomicLong backlog = new AtomicLong();
    private final CompletableFuture<Void> over = new CompletableFuture<>();

    private StreamServer(Server server, String user, OutputStream out) {
        this.server = server;
        this.user = user;
        this.out = out;
        writing = server.clock.lane("output");
    }

    /** Returns when the client has gone, or has ended its requests and had their replies. */
    public static void serve(Server server, String user, InputStream in, OutputStream out) {
        StreamServer peer = new StreamServer(server, user, out);
        Session session = server.open(peer);
        server.clock.lane("input").execute(() -> peer.read(in, session));
        peer.over.join();
        session.closed();
    }

    private void read(InputStream in, Session session) {
        byte[] buffer = new byte[8192];
        try {
            for (int count; (count = in.read(buffer)) >= 0; ) session.received(buffer, 0, count);
            for (long waited = 0; waited < LAST_REPLY_MILLIS && !session.answered(); waited += 20) Thread.sleep(20);
        } catch (IOException | InterruptedException gone) {
            // The client has gone, so there is nobody to report to.
        }
        close();
    }

    @Override
    public String user() {
        return user;
    }

    @Override
    public boolean admin() {
        return false;
    }

    @Override
    public void send(byte[] line) {
        backlog.addAndGet(line.length);
        writing.execute(() -> {
            try {
                out.write(line);
                if (backlog.getAndAdd(-line.length) > Session.BACKLOG_BYTES) server.push();
            } catch (IOException gone) {
                over.complete(null);
            }
        });
    }

    @Override
    public long backlogBytes() {
        return backlog.get();
    }

    @Override
    public void close() {
        writing.execute(() -> over.complete(null));
        CompletableFuture<Void> unused = over.completeOnTimeout(null, LAST_REPLY_MILLIS, TimeUnit.MILLISECONDS);
    }
}
