package org.slotwarden.app.connect;

import java.io.EOFException;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.slotwarden.app.deploy.NoAgentException;
import org.slotwarden.app.deploy.Payloads;
import org.slotwarden.app.deploy.TemporaryAgent;
import org.slotwarden.app.ssh.Connection;
import org.slotwarden.app.ssh.Login;
import org.slotwarden.app.ssh.Output;
import org.slotwarden.app.ssh.Pipe;
import org.slotwarden.app.ssh.RefusedException;
import org.slotwarden.app.ssh.Target;
import org.slotwarden.app.threads.Background;
import org.slotwarden.app.threads.Deadline;
import org.slotwarden.protocol.text.Sizes;
import org.slotwarden.protocol.wire.AgentMessage;
import org.slotwarden.protocol.wire.MessageReader;
import org.slotwarden.protocol.wire.Request;
import org.slotwarden.protocol.wire.Wire;

/** One session with a node's agent, over SSH. Closed when the agent has been silent for too long. */
public final class AgentConnection implements AutoCloseable {
    /** "Command not found", as sh, bash, csh, zsh, fish and sudo word it. */
    private static final Pattern NOT_INSTALLED =
            Pattern.compile("(?i)slotwarden-agent: (command )?not found|(not found|unknown command): slotwarden-agent");

    /** Allows for a temporary agent's JVM to start on a busy node. */
    private static final long GREETING_MILLIS = 60_000;

    private final Connection connection;
    private final long silenceMillis;
    private final Pipe pipe;
    private final MessageReader reader;
    private final AgentMessage.Hello hello;
    private final boolean temporary;

    /** How to reach agents. */
    public record Route(Login login, String runDirectory, long silenceMillis, TemporaryAgent temporaryAgent) {
        /** Three missed heartbeats mean a dead link. */
        public static Route standard(Login login) {
            return new Route(
                    login,
                    Wire.RUN_DIRECTORY,
                    3 * Wire.HEARTBEAT_MILLIS + 5000,
                    new TemporaryAgent(Payloads.shipped()));
        }

        /** @param mayStartTemporary whether to run a temporary agent where none is installed */
        public AgentConnection open(Target target, boolean mayStartTemporary) throws IOException {
            Connection connection = login.open(target);
            try {
                try {
                    return new AgentConnection(
                            connection, attach(connection, target.way().sudo()), silenceMillis, false);
                } catch (NoAgentException e) {
                    if (!mayStartTemporary || target.way().noUpload()) throw e;
                    return new AgentConnection(connection, temporaryAgent.start(connection), silenceMillis, true);
                }
            } catch (IOException | RuntimeException e) {
                connection.close();
                throw e;
            }
        }

        /**
         * Prefers socket forwarding, which costs the node nothing. If sshd forbids that, runs the attach command, which relays and
         * can report what is wrong.
         */
        private Pipe attach(Connection connection, boolean sudo) throws IOException {
            for (String name : sudo ? List.of(Wire.ADMIN_SOCKET) : List.of(Wire.ADMIN_SOCKET, Wire.WATCH_SOCKET)) {
                Optional<Pipe> socket = connection.socket(runDirectory + "/" + name);
                if (socket.isPresent()) return socket.get();
            }
            // Check that the agent exists first: for a missing command, sudo wants a password and logs the attempt.
            return connection.exec(
                    sudo
                            ? Output.inSh("command -v slotwarden-agent >/dev/null && exec sudo -n "
                                    + Wire.ATTACH_COMMAND + "; " + Wire.ATTACH_COMMAND)
                            : Wire.ATTACH_COMMAND);
        }
    }

    private AgentConnection(Connection connection, Pipe pipe, long silenceMillis, boolean temporary)
            throws IOException {
        this.connection = connection;
        this.pipe = pipe;
        this.silenceMillis = silenceMillis;
        this.temporary = temporary;
        reader = new MessageReader(pipe.in());
        try {
            hello = within(temporary ? Math.max(silenceMillis, GREETING_MILLIS) : silenceMillis, reader::hello);
        } catch (EOFException e) {
            pipe.close();
            throw whyNoAgent(pipe.ending(), e);
        }
    }

    private IOException whyNoAgent(Pipe.Ending ending, IOException closed) {
        String said = ending.lastLine();
        if (said.isEmpty()) return closed;
        if (NOT_INSTALLED.matcher(said).find()) return new NoAgentException("", false);
        if (temporary) return new NoAgentException("the one that was uploaded does not run: " + said, false);
        // Do not retry: each failed sudo would raise another alarm in the site's logs.
        if (said.startsWith("sudo:") || said.contains("sudoers") || said.contains("is not allowed to execute"))
            return new RefusedException(
                    said + "; allow \"" + Wire.ATTACH_COMMAND + "\" with NOPASSWD, or leave out --sudo");
        return new IOException(said);
    }

    private <T> T within(long millis, Background.FileQuestion<T> read) throws IOException {
        Deadline deadline = new Deadline(millis, connection::close);
        try (deadline) {
            return read.answer();
        } catch (IOException e) {
            throw deadline.passed() ? silent(millis, e) : e;
        }
    }

    public AgentMessage.Hello hello() {
        return hello;
    }

    /** Whether the agent was started for this connection. */
    public boolean temporary() {
        return temporary;
    }

    public AgentMessage next() throws IOException {
        return within(silenceMillis, reader::next);
    }

    /**
     * Sends every further message to a listener. May return at once, or only when the connection has ended.
     *
     * @param lost called once, after all messages. Must not block
     */
    void follow(Consumer<AgentMessage> listener, Consumer<Exception> lost) throws IOException {
        reader.feed(new byte[0], 0, listener);
        SilenceTimer silence = new SilenceTimer(silenceMillis, connection::close);
        pipe.follow(new Pipe.Receiver() {
            @Override
            public void received(byte[] bytes, int count) throws IOException {
                silence.pause();
                reader.feed(bytes, count, listener);
                silence.restart();
            }

            @Override
            public void ended(Exception cause) {
                silence.close();
                lost.accept(
                        silence.passed()
                                ? silent(silenceMillis, cause)
                                : cause instanceof EOFException
                                        ? new EOFException("the agent closed the connection")
                                        : cause);
            }
        });
    }

    private static IOException silent(long millis, Exception cause) {
        return new IOException("no word from the agent for " + Sizes.duration(millis), cause);
    }

    public synchronized void send(Request request) throws IOException {
        pipe.out().write(Wire.line(request));
        pipe.out().flush();
    }

    /** Sends a request and waits for the reply. Only for a connection that is used for nothing else. */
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
        connection.close();
    }
}
