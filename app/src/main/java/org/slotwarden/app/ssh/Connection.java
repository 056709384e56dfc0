package org.slotwarden.app.ssh;

import java.io.IOException;
import java.util.Optional;

/** A login on one host. */
public interface Connection extends AutoCloseable {
    /** @param command run by the user's login shell on the host, which may be any shell */
    Pipe exec(String command) throws IOException;

    /** Empty if the socket does not exist, access is denied, or forwarding is unavailable. */
    Optional<Pipe> socket(String path) throws IOException;

    Pipe tunnel(String host, int port) throws IOException;

    boolean alive();

    /** Closes every pipe. Never blocks. */
    @Override
    void close();
}
