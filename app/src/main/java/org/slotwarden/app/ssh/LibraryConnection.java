package org.slotwarden.app.ssh;

import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.SocketTimeoutException;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import net.schmizz.keepalive.KeepAliveRunner;
import net.schmizz.sshj.SSHClient;
import net.schmizz.sshj.connection.ConnectionException;
import net.schmizz.sshj.connection.channel.OpenFailException;
import net.schmizz.sshj.transport.verification.HostKeyVerifier;
import org.slotwarden.app.threads.Deadline;
import org.slotwarden.protocol.text.Causes;

/** A connection that sshj makes, over any pipe. */
public final class LibraryConnection implements Connection {
    static final int TIMEOUT_MILLIS = 30_000;
    private static final int KEEP_ALIVE_SECONDS = 10;

    private final Pipe carrier;
    private final SSHClient client;

    /**
     * Exchanges keys and verifies the host key, but does not log in. A failure closes the carrier.
     *
     * @param keepAlive whether to send keep-alives, which takes a thread. A node's agent has its own heartbeat
     */
    public LibraryConnection(Pipe carrier, String host, HostKeyVerifier verifier, boolean keepAlive)
            throws IOException {
        this.carrier = carrier;
        client = new SSHClient(Algorithms.CONFIG) {
            @Override
            public String getRemoteHostname() {
                return host;
            }
        };
        client.addHostKeyVerifier(verifier);
        client.getTransport().setTimeoutMs(TIMEOUT_MILLIS);
        client.getTransport().setDisconnectListener((reason, message) -> carrier.close());
        client.getConnection().setTimeoutMs(TIMEOUT_MILLIS);
        client.getConnection().setWindowSize(256 << 10);
        // Each channel keeps two buffers of this size.
        client.getConnection().setMaxPacketSize(8 << 10);
        if (keepAlive && client.getConnection().getKeepAlive() instanceof KeepAliveRunner probe) {
            probe.setKeepAliveInterval(KEEP_ALIVE_SECONDS);
            probe.setMaxAliveCount(3);
        }
        Deadline deadline = new Deadline(TIMEOUT_MILLIS, carrier::close);
        try (deadline) {
            client.connectVia(carrier.in(), withWriteTimeout(carrier));
        } catch (IOException | RuntimeException e) {
            carrier.close();
            if (deadline.passed())
                throw new SocketTimeoutException(
                        "sshd did not answer in " + TIMEOUT_MILLIS / 1000 + " s; the host may be overloaded or hung");
            if (Causes.of(e).contains("settlement"))
                throw new RefusedException(
                        "its sshd offers only algorithms that are weak or unknown here; let it use curve25519-sha256, aes128-ctr and an Ed25519 host key");
            throw new IOException(
                    "the connection ended before the login (" + Causes.of(e)
                            + "); sshd may be past its MaxStartups, or blocking this address",
                    e);
        }
    }

    /** Limits each write's time. A write to a dead link would hold sshj's locks, blocking keep-alives, until TCP gave up. */
    private static OutputStream withWriteTimeout(Pipe carrier) {
        return new FilterOutputStream(carrier.out()) {
            /** After a failed write, a channel's buffer in sshj is corrupt, and another write would throw an unchecked exception. */
            private volatile boolean failed;

            @Override
            public void write(byte[] bytes, int offset, int length) throws IOException {
                if (failed) throw new IOException("the connection was lost");
                try (Deadline unused = new Deadline(2L * TIMEOUT_MILLIS, carrier::close)) {
                    out.write(bytes, offset, length);
                    out.flush();
                } catch (IOException e) {
                    failed = true;
                    throw e;
                }
            }
        };
    }

    /** After the login, waits a limited time for sshd to answer a request that does nothing. */
    void awaitAnswer(long millis) {
        try {
            client.getConnection()
                    .sendGlobalRequest("keepalive@openssh.com", true, new byte[0])
                    .retrieve(millis, TimeUnit.MILLISECONDS);
        } catch (IOException e) {
            // A refusal is the usual answer, and the connection's next use reports a real failure.
        }
    }

    public SSHClient client() {
        return client;
    }

    @Override
    public Pipe exec(String command) throws IOException {
        return ChannelPipe.exec(client, command);
    }

    @Override
    public Optional<Pipe> socket(String path) throws IOException {
        try {
            return Optional.of(ChannelPipe.direct(
                    client,
                    "direct-streamlocal@openssh.com",
                    request -> request.putString(path).putString("").putUInt32(0)));
        } catch (OpenFailException refused) {
            return Optional.empty();
        }
    }

    @Override
    public Pipe tunnel(String host, int port) throws IOException {
        try {
            return ChannelPipe.direct(
                    client,
                    "direct-tcpip",
                    request -> request.putString(host)
                            .putUInt32(port)
                            .putString("127.0.0.1")
                            .putUInt32(0));
        } catch (OpenFailException e) {
            throw new IOException(
                    e.getReason() == OpenFailException.Reason.ADMINISTRATIVELY_PROHIBITED
                            ? "the bastion may not forward to it; see AllowTcpForwarding and PermitOpen there"
                            : "the bastion cannot reach " + host + " on port " + port + ": " + e.getMessage(),
                    e);
        } catch (ConnectionException e) {
            throw new IOException(
                    alive()
                            ? "no answer on port " + port + ", through the bastion; the host may be down"
                            : "the bastion's connection was lost",
                    e);
        }
    }

    @Override
    public boolean alive() {
        return client.getTransport().isRunning();
    }

    /** Sends no disconnect message, since the other end may be gone. */
    @Override
    public void close() {
        carrier.close();
    }
}
