package org.slotwarden.app.ssh;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;

/** One caller's handle on a shared connection. Closing the handle closes only that caller's pipes. */
final class ConnectionShare implements Connection {
    private final Connection shared;
    private final List<Pipe> pipes = new CopyOnWriteArrayList<>();
    private volatile boolean closed;

    ConnectionShare(Connection shared) {
        this.shared = shared;
    }

    private Pipe track(Pipe pipe) {
        pipes.add(pipe);
        if (closed) pipe.close();
        return pipe;
    }

    @Override
    public Pipe exec(String command) throws IOException {
        return track(shared.exec(command));
    }

    @Override
    public Optional<Pipe> socket(String path) throws IOException {
        return shared.socket(path).map(this::track);
    }

    @Override
    public Pipe tunnel(String host, int port) throws IOException {
        return track(shared.tunnel(host, port));
    }

    @Override
    public boolean alive() {
        return !closed && shared.alive();
    }

    @Override
    public void close() {
        closed = true;
        pipes.forEach(Pipe::close);
    }
}
