package org.slotwarden.daemon.serve;

import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.ToLongFunction;
import jdk.net.ExtendedSocketOptions;
import org.slotwarden.daemon.runtime.Log;
import org.slotwarden.daemon.runtime.ThreadScheduler;
import org.slotwarden.protocol.text.Causes;
import org.slotwarden.protocol.wire.AgentMessage;
import org.slotwarden.protocol.wire.Wire;

/** Carries the protocol over the two unix sockets, on one thread. The sockets' groups are the access control. */
public final class SocketServer implements AutoCloseable {
    /** For each socket, so that watchers cannot lock administrators out. */
    private static final int MAX_CLIENTS = 24;

    /** The limit for all clients together. Above it, a stalled client is dropped, or else the client furthest behind. */
    private static final long MAX_BACKLOG_BYTES = 24 << 20;

    private static final long STALLED_MILLIS = 1000;
    /** On a full socket, a client that has been idle or stalled for this long makes way for a new one. */
    private static final long MAKE_WAY_MILLIS = 5000;

    private final Server server;
    private final Selector selector;
    private final List<Path> paths = new ArrayList<>();
    private final List<Client> clients = new ArrayList<>();
    private final ByteBuffer input = ByteBuffer.allocate(16 << 10);
    private final Thread thread = ThreadScheduler.daemon("sockets", this::serve);
    private volatile boolean closing;

    public SocketServer(Server server, Path directory, String watchGroup, String adminGroup) throws IOException {
        this.server = server;
        selector = Selector.open();
        listen(directory.resolve(Wire.WATCH_SOCKET), watchGroup, false);
        listen(directory.resolve(Wire.ADMIN_SOCKET), adminGroup, true);
        thread.start();
    }

    /** The socket is created in a private directory and moved out once its permissions are set, so the umask does not matter. */
    private void listen(Path path, String group, boolean admin) throws IOException {
        Path closed = path.resolveSibling(".new");
        Path draft = closed.resolve("s");
        Files.deleteIfExists(draft);
        Files.createDirectories(
                closed, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
        ServerSocketChannel channel =
                ServerSocketChannel.open(StandardProtocolFamily.UNIX).bind(UnixDomainSocketAddress.of(draft));
        String rights = "rw-rw----";
        try {
            Files.setAttribute(
                    draft,
                    "posix:group",
                    path.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByGroupName(group));
        } catch (IOException e) {
            rights = "rw-------";
            Log.warn("cannot give " + path + " to group " + group + ", so only its owner can use it");
        }
        Files.setPosixFilePermissions(draft, PosixFilePermissions.fromString(rights));
        Files.move(draft, path, StandardCopyOption.ATOMIC_MOVE);
        Files.delete(closed);
        paths.add(path);
        channel.configureBlocking(false).register(selector, SelectionKey.OP_ACCEPT, admin);
    }

    private void serve() {
        try (selector) {
            while (!closing) {
                selector.select(
                        this::ready,
                        clients.stream().anyMatch(client -> client.inputEnded || client.backlogBytes() > 0) ? 100 : 0);
                List.copyOf(clients).forEach(Client::flush);
                if (clients.stream().mapToLong(Client::backlogBytes).sum() > MAX_BACKLOG_BYTES
                        && !dropWorst(clients, Client::stalledMillis, STALLED_MILLIS))
                    dropWorst(clients, Client::backlogBytes, 0);
            }
            for (SelectionKey key : selector.keys()) key.channel().close();
        } catch (IOException e) {
            Log.bug("sockets", e);
        }
    }

    private static boolean dropWorst(List<Client> among, ToLongFunction<Client> fault, long least) {
        Optional<Client> worst = among.stream()
                .max(Comparator.comparingLong(fault))
                .filter(client -> fault.applyAsLong(client) >= least);
        worst.ifPresent(client -> {
            client.send(Wire.line(
                    new AgentMessage.Reply(0, "dropped to make room: this client was idle, or not reading", null)));
            client.close();
        });
        return worst.isPresent();
    }

    private void ready(SelectionKey key) {
        if (key.attachment() instanceof Client client) {
            if (key.isReadable()) client.read();
            return;
        }
        boolean admin = (Boolean) key.attachment();
        try {
            SocketChannel channel = ((ServerSocketChannel) key.channel()).accept();
            if (channel == null) return;
            channel.configureBlocking(false);
            List<Client> others = clients.stream()
                    .filter(client -> client.admin == admin && !client.dropping)
                    .toList();
            if (others.size() < MAX_CLIENTS
                    || dropWorst(
                            others,
                            client -> Math.max(client.stalledMillis(), client.session.idleMillis()),
                            MAKE_WAY_MILLIS)) {
                clients.add(new Client(channel, admin));
                return;
            }
            try (channel) {
                channel.write(ByteBuffer.wrap(Wire.line(new AgentMessage.Reply(
                        0, "the agent already has " + MAX_CLIENTS + " clients on this socket", null))));
            }
        } catch (IOException e) {
            Log.warn("accepting a client: " + Causes.of(e));
        }
    }

    @Override
    public void close() throws IOException {
        for (Path path : paths) Files.deleteIfExists(path);
        closing = true;
        selector.wakeup();
    }

    private final class Client implements Peer {
        private final SocketChannel channel;
        private final SelectionKey key;
        private final boolean admin;
        private final String user;
        private final Queue<ByteBuffer> output = new ConcurrentLinkedQueue<>();
        private final AtomicLong backlog = new AtomicLong();
        private final Session session;
        private volatile boolean dropping;
        private volatile long tookMillis;
        private boolean inputEnded;
        private boolean waited;

        Client(SocketChannel channel, boolean admin) throws IOException {
            this.channel = channel;
            this.admin = admin;
            user = channel.getOption(ExtendedSocketOptions.SO_PEERCRED).user().getName();
            key = channel.register(selector, SelectionKey.OP_READ, this);
            session = server.open(this);
        }

        long stalledMillis() {
            return backlog.get() == 0 ? 0 : server.clock.steadyMillis() - tookMillis;
        }

        void read() {
            try {
                int count = channel.read(input.clear());
                if (count < 0) inputEnded = true;
                else session.received(input.array(), 0, count);
            } catch (IOException e) {
                dropping = true;
            }
        }

        void flush() {
            // A script may send its requests and close its end; it still gets the replies.
            boolean finished = inputEnded && session.answered();
            try {
                waited |= backlog.get() > Session.BACKLOG_BYTES;
                for (ByteBuffer next; (next = output.peek()) != null; output.remove()) {
                    int taken = channel.write(next);
                    if (taken > 0) tookMillis = server.clock.steadyMillis();
                    backlog.addAndGet(-taken);
                    if (next.hasRemaining()) break;
                }
                if (!dropping && !(finished && output.isEmpty())) {
                    key.interestOps(
                            (inputEnded ? 0 : SelectionKey.OP_READ) | (output.isEmpty() ? 0 : SelectionKey.OP_WRITE));
                    if (waited && output.isEmpty()) {
                        waited = false;
                        session.drained();
                    }
                    return;
                }
            } catch (IOException gone) {
                // Treat a failed write as a disconnect.
            }
            dropping = true;
            clients.remove(this);
            session.closed();
            try {
                channel.close();
            } catch (IOException e) {
                Log.warn(Causes.of(e));
            }
        }

        @Override
        public String user() {
            return user;
        }

        @Override
        public boolean admin() {
            return admin;
        }

        @Override
        public void send(byte[] line) {
            if (dropping) return;
            if (backlog.getAndAdd(line.length) == 0) tookMillis = server.clock.steadyMillis();
            output.add(ByteBuffer.wrap(line));
            selector.wakeup();
        }

        @Override
        public long backlogBytes() {
            return backlog.get();
        }

        @Override
        public void close() {
            dropping = true;
            selector.wakeup();
        }
    }
}
