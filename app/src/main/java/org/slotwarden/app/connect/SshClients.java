package org.slotwarden.app.connect;

import java.io.IOException;
import java.net.UnknownHostException;
import net.schmizz.sshj.Config;
import net.schmizz.sshj.DefaultConfig;
import net.schmizz.sshj.SSHClient;
import net.schmizz.sshj.transport.verification.HostKeyVerifier;

/** Makes SSH clients whose every wait is bounded. */
public final class SshClients {
    static final int TIMEOUT_MILLIS = 30_000;

    /** Building one tries every cipher, so all clients share it. */
    private static final Config CONFIG = new DefaultConfig();

    private SshClients() {}

    static SSHClient unconnected() {
        return new SSHClient(CONFIG);
    }

    /** Connects, and checks the host's key. */
    public static SSHClient connect(Target target, HostKeyVerifier verifier) throws IOException {
        SSHClient client = unconnected();
        client.addHostKeyVerifier(verifier);
        client.setConnectTimeout(TIMEOUT_MILLIS / 2);
        client.setTimeout(TIMEOUT_MILLIS);
        client.getTransport().setTimeoutMs(TIMEOUT_MILLIS);
        client.getConnection().setTimeoutMs(TIMEOUT_MILLIS);
        client.getConnection().setWindowSize(256 << 10);
        try {
            client.connect(target.host(), target.port());
            client.getSocket().setTcpNoDelay(true);
            return client;
        } catch (IOException e) {
            drop(client);
            throw e instanceof UnknownHostException
                    ? new IOException("no address is known for " + target.host(), e)
                    : e;
        }
    }

    /** Ends a connection without waiting for the other end, which may be gone. */
    public static void drop(SSHClient client) {
        try {
            if (client.getSocket() != null) client.getSocket().close();
        } catch (IOException e) {
            // It is closed all the same.
        }
    }
}
