package org.slotwarden.app.ssh;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.SocketChannel;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A login held by the system's ssh as a control master. Each pipe is another ssh process that talks only to the master. */
final class SystemConnection implements Connection {
    private final String socket;
    private final Map<String, String> environment;
    private final @Nullable Master master;
    private final Set<ProcessPipe> pipes = ConcurrentHashMap.newKeySet();
    private volatile boolean closed;

    /** @param master null if the master is the operator's own, which is left running */
    SystemConnection(String socket, Map<String, String> environment, @Nullable Master master) {
        this.socket = socket;
        this.environment = environment;
        this.master = master;
    }

    /** Whether the operator's own ssh has a master running for this host. */
    static boolean hasMaster(HostConfig config) {
        String socket = config.get("controlpath");
        return socket != null && listens(socket);
    }

    static boolean listens(String socket) {
        try (SocketChannel probe = SocketChannel.open(StandardProtocolFamily.UNIX)) {
            probe.configureBlocking(false);
            probe.connect(UnixDomainSocketAddress.of(socket));
            return true;
        } catch (IOException e) {
            return false;
        }
    }

    /** ProxyCommand=false keeps ssh from logging in by itself if the master is gone. */
    private List<String> client(String... arguments) {
        return Stream.concat(
                        Stream.of(
                                "ssh", "-F", "none", "-S", socket.replace("%", "%%"), "-o", "ProxyCommand=false", "-T"),
                        Stream.of(arguments))
                .toList();
    }

    /** A ProxyCommand that tunnels through this connection. */
    String forwarding() {
        return client().stream()
                        .map(word -> "'" + word.replace("'", "'\\''").replace("%", "%%") + "'")
                        .collect(joining(" "))
                + " -W '[%h]:%p' master";
    }

    private Pipe start(List<String> command) throws IOException {
        ProcessPipe pipe = new ProcessPipe(command, environment);
        pipes.add(pipe);
        CompletableFuture<?> unused = pipe.exit().thenRun(() -> pipes.remove(pipe));
        if (closed) pipe.close();
        return pipe;
    }

    @Override
    public Pipe exec(String command) throws IOException {
        return start(client("master", command));
    }

    @Override
    public Optional<Pipe> socket(String path) {
        return Optional.empty();
    }

    @Override
    public Pipe tunnel(String host, int port) throws IOException {
        return start(client("-W", "[" + host + "]:" + port, "master"));
    }

    @Override
    public boolean alive() {
        return !closed && (master == null ? listens(socket) : master.alive());
    }

    @Override
    public void close() {
        closed = true;
        pipes.forEach(Pipe::close);
        if (master != null) master.close();
    }
}
