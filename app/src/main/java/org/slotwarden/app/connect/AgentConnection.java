package org.slotwarden.app.connect;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.EOFException;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import net.schmizz.sshj.SSHClient;
import net.schmizz.sshj.common.SSHPacket;
import net.schmizz.sshj.connection.ConnectionException;
import net.schmizz.sshj.connection.channel.Channel;
import net.schmizz.sshj.connection.channel.direct.AbstractDirectChannel;
import net.schmizz.sshj.connection.channel.direct.Session;
import org.slotwarden.protocol.text.Sizes;
import org.slotwarden.protocol.wire.AgentMessage;
import org.slotwarden.protocol.wire.MessageReader;
import org.slotwarden.protocol.wire.Request;
import org.slotwarden.protocol.wire.Wire;

/** One conversation with a node's agent, over SSH. It is dropped when the agent has been silent for too long. */
public final class AgentConnection implements AutoCloseable {
    private static final ScheduledThreadPoolExecutor TIMER =
            new ScheduledThreadPoolExecutor(1, task -> Background.daemon("link-timer", task));

    private final SSHClient client;
    private final long silenceMillis;
    private final Channel channel;
    private final MessageReader reader;
    private final AgentMessage.Hello hello;
    private volatile long heardNanos = System.nanoTime();
    private volatile boolean silent;

    /** How to reach agents. */
    public record Route(Login login, String runDirectory, long silenceMillis) {
        /** Three missed heartbeats mean a dead link. */
        public static Route standard(Login login) {
            return new Route(login, Wire.RUN_DIRECTORY, 3 * Wire.HEARTBEAT_MILLIS + 5000);
        }

        public AgentConnection open(Target target) throws IOException {
            SSHClient client = login.open(target);
            try {
                return new AgentConnection(client, this);
            } catch (IOException | RuntimeException e) {
                SshClients.drop(client);
                throw e;
            }
        }
    }

    private AgentConnection(SSHClient client, Route route) throws IOException {
        this.client = client;
        silenceMillis = route.silenceMillis();
        watch(client);
        channel = openChannel(client, route.runDirectory());
        reader = new MessageReader(channel.getInputStream());
        try {
            hello = reader.hello();
        } catch (EOFException e) {
            throw channel instanceof Session.Command command ? whyNoAgent(command) : e;
        } catch (IOException e) {
            throw explain(e);
        }
    }

    /** The sockets cost the node nothing. Where sshd forbids them, attach relays, and can say what is wrong. */
    private static Channel openChannel(SSHClient client, String runDirectory) throws IOException {
        for (String name : List.of(Wire.ADMIN_SOCKET, Wire.WATCH_SOCKET)) {
            AbstractDirectChannel socket =
                    new AbstractDirectChannel(client.getConnection(), "direct-streamlocal@openssh.com") {
                        @Override
                        protected SSHPacket buildOpenReq() {
                            return super.buildOpenReq()
                                    .putString(runDirectory + "/" + name)
                                    .putString("")
                                    .putUInt32(0);
                        }
                    };
            try {
                socket.open();
                return socket;
            } catch (ConnectionException refused) {
                // No such socket, no right to it, or no forwarding.
            }
        }
        return client.startSession().exec(Wire.ATTACH_COMMAND);
    }

    private static IOException whyNoAgent(Session.Command command) throws IOException {
        String said = new String(command.getErrorStream().readNBytes(4096), UTF_8)
                .strip()
                .lines()
                .reduce((first, last) -> last)
                .orElse("attach ended without a word");
        return new IOException(said.endsWith("not found") ? "slotwarden-agent is not installed on this node" : said);
    }

    private void watch(SSHClient watched) {
        Future<?> unused = TIMER.schedule(
                () -> {
                    silent = System.nanoTime() - heardNanos > TimeUnit.MILLISECONDS.toNanos(silenceMillis);
                    if (silent) SshClients.drop(watched);
                    else if (watched.isConnected()) watch(watched);
                },
                silenceMillis / 8,
                TimeUnit.MILLISECONDS);
    }

    private IOException explain(IOException e) {
        return silent ? new IOException("no word from the agent for " + Sizes.duration(silenceMillis), e) : e;
    }

    public AgentMessage.Hello hello() {
        return hello;
    }

    public AgentMessage next() throws IOException {
        try {
            AgentMessage message = reader.next();
            heardNanos = System.nanoTime();
            return message;
        } catch (IOException e) {
            throw explain(e);
        }
    }

    public synchronized void send(Request request) throws IOException {
        channel.getOutputStream().write(Wire.line(request));
        channel.getOutputStream().flush();
    }

    /** For a connection that is used for this one question. */
    public <T> T ask(Request request, Class<T> result) throws IOException {
        send(request);
        while (true) {
            if (!(next() instanceof AgentMessage.Reply reply)) continue;
            if (reply.error() != null) throw new IOException(reply.error());
            return Wire.read(reply.result(), result);
        }
    }

    @Override
    public void close() {
        SshClients.drop(client);
    }
}
