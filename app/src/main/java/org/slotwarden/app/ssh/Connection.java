package org.slotwarden.app.ssh;

import java.io.IOException;
import java.util.Optional;

/** A login on one host. */
public interface Connection extends AutoCloseable {
    /** @param command for the user's shell there, which may be any */
    Pipe exec(String command) throws IOException;

    /** Empty if there is no such socket, no right to it, or no forwarding. */
    Optional<Pipe> socket(String path) throws IOException;

    Pipe tunnel(String host, int port) throws IOException;

    boolean alive();

    /** It never blocks, and it closes every pipe. */
    @Override
    void close();
}
