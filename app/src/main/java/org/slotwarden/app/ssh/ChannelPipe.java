package org.slotwarden.app.ssh;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.util.concurrent.TimeUnit;
import net.schmizz.sshj.connection.ConnectionException;
import net.schmizz.sshj.connection.channel.Channel;
import net.schmizz.sshj.connection.channel.direct.Session;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.threads.Background;
import org.slotwarden.protocol.text.Causes;

/**
 * One of sshj's channels. Closing its input stream would end the whole connection at the next data to arrive, and with it
 * every node behind a bastion; so a reader is woken by an interrupt.
 */
final class ChannelPipe extends InputStream implements Pipe {
    private final Channel channel;
    private final Object lock = new Object();
    private @Nullable Thread reader;
    private boolean closed;

    ChannelPipe(Channel channel) {
        this.channel = channel;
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
            // Its status stays unknown.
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
