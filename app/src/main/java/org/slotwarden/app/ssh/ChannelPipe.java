package org.slotwarden.app.ssh;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import net.schmizz.sshj.SSHClient;
import net.schmizz.sshj.common.Message;
import net.schmizz.sshj.common.SSHException;
import net.schmizz.sshj.common.SSHPacket;
import net.schmizz.sshj.connection.ConnectionException;
import net.schmizz.sshj.connection.channel.Channel;
import net.schmizz.sshj.connection.channel.direct.AbstractDirectChannel;
import net.schmizz.sshj.connection.channel.direct.Session;
import net.schmizz.sshj.connection.channel.direct.SessionChannel;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.threads.Background;
import org.slotwarden.protocol.text.Causes;

/**
 * A pipe over an sshj channel. A blocked reader is woken by an interrupt, because closing the channel's input stream would end the
 * whole connection when data next arrives, and so disconnect every node behind a bastion.
 */
final class ChannelPipe extends InputStream implements Pipe {
    private final Channel channel;
    private final Object lock = new Object();
    private final AtomicReference<@Nullable Receiver> follower = new AtomicReference<>();
    private volatile @Nullable SSHException failure;
    private @Nullable Thread reader;
    private boolean closed;

    /** @param channel creates a channel that notifies this pipe of each packet and of failure */
    private ChannelPipe(Function<ChannelPipe, Channel> channel) {
        this.channel = channel.apply(this);
    }

    /** Opens a channel of the given type. {@code fields} appends the type's own fields to the open request. */
    static ChannelPipe direct(SSHClient client, String type, UnaryOperator<SSHPacket> fields) throws IOException {
        ChannelPipe pipe = new ChannelPipe(self -> new AbstractDirectChannel(client.getConnection(), type) {
            @Override
            protected SSHPacket buildOpenReq() {
                return fields.apply(super.buildOpenReq());
            }

            @Override
            public void handle(Message message, SSHPacket packet) throws SSHException {
                super.handle(message, packet);
                self.deliver();
            }

            @Override
            public void notifyError(SSHException error) {
                super.notifyError(error);
                self.failed(error);
            }
        });
        ((AbstractDirectChannel) pipe.channel).open();
        return pipe;
    }

    static ChannelPipe exec(SSHClient client, String command) throws IOException {
        ChannelPipe pipe = new ChannelPipe(self -> new SessionChannel(client.getConnection()) {
            @Override
            public void handle(Message message, SSHPacket packet) throws SSHException {
                super.handle(message, packet);
                self.deliver();
            }

            @Override
            public void notifyError(SSHException error) {
                super.notifyError(error);
                self.failed(error);
            }
        });
        SessionChannel session = (SessionChannel) pipe.channel;
        session.open();
        session.exec(command);
        return pipe;
    }

    /** Delivers further input on sshj's reader thread, so that a link needs no second thread. */
    @Override
    public void follow(Receiver receiver) {
        follower.set(receiver);
        deliver();
    }

    private synchronized void deliver() {
        Receiver receiver = follower.get();
        if (receiver == null) return;
        try {
            boolean over = failure != null || channel.isEOF() || !channel.isOpen();
            InputStream in = channel.getInputStream();
            // Avoid readNBytes: it ends with a zero-length read, which blocks in sshj.
            for (int count; (count = in.available()) > 0; ) {
                byte[] bytes = new byte[count];
                receiver.received(bytes, in.read(bytes));
            }
            if (over) throw requireNonNullElse(failure, new EOFException());
        } catch (IOException | RuntimeException e) {
            end(e);
        }
    }

    private void failed(SSHException error) {
        failure = error;
        end(error);
    }

    private void end(Exception cause) {
        Receiver receiver = follower.getAndSet(null);
        if (receiver != null) receiver.ended(cause);
    }

    @Override
    public InputStream in() {
        return this;
    }

    @Override
    public OutputStream out() {
        return channel.getOutputStream();
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
        if (length == 0) return 0;
        synchronized (lock) {
            if (closed) throw new IOException("the connection was closed");
            reader = Thread.currentThread();
        }
        try {
            return channel.getInputStream().read(bytes, offset, length);
        } catch (InterruptedIOException e) {
            throw new IOException("the connection was closed", e);
        } finally {
            synchronized (lock) {
                reader = null;
                if (closed) Thread.interrupted();
            }
        }
    }

    @Override
    public Ending ending() {
        if (!(channel instanceof Session.Command command)) return Pipe.super.ending();
        try {
            command.join(5, TimeUnit.SECONDS);
        } catch (ConnectionException e) {
            // The exit status stays unknown.
        }
        try {
            InputStream errors = command.getErrorStream();
            errors.skipNBytes(Math.max(0, errors.available() - 4096));
            return new Ending(command.getExitStatus(), new String(errors.readNBytes(errors.available()), UTF_8));
        } catch (IOException e) {
            return new Ending(null, Causes.of(e));
        }
    }

    @Override
    public void close() {
        synchronized (lock) {
            if (closed) return;
            closed = true;
            if (reader != null) reader.interrupt();
        }

        failed(new SSHException("the connection was closed"));
        Background.daemon("close-channel", () -> {
                    try {
                        channel.close();
                    } catch (IOException e) {
                        // The other end is gone.
                    }
                })
                .start();
    }
}
