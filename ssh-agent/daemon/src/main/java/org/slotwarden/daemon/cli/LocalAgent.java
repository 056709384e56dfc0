package org.slotwarden.daemon.cli;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousCloseException;
import java.nio.channels.Channels;
import java.nio.channels.ReadableByteChannel;
import java.nio.channels.SocketChannel;
import java.nio.channels.WritableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributes;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.slotwarden.daemon.runtime.ThreadScheduler;
import org.slotwarden.protocol.wire.AgentMessage;
import org.slotwarden.protocol.wire.MessageReader;
import org.slotwarden.protocol.wire.Request;
import org.slotwarden.protocol.wire.Wire;

/** The running daemon, reached through its socket. */
final class LocalAgent {
    private static final long TIMEOUT_SECONDS = 60;

    private LocalAgent() {}

    /** Connects with the most rights that this user has. */
    static SocketChannel connect(Places places) throws IOException {
        IOException failure = null;
        for (String name : List.of(Wire.ADMIN_SOCKET, Wire.WATCH_SOCKET)) {
            try {
                return SocketChannel.open(
                        UnixDomainSocketAddress.of(places.runDirectory().resolve(name)));
            } catch (IOException e) {
                failure = e;
            }
        }
        Path socket = places.runDirectory().resolve(Wire.WATCH_SOCKET);
        if (Files.exists(socket) && !Files.isWritable(socket)) {
            throw new IOException(
                    System.getProperty("user.name") + " may not use " + socket + "; add that user to the group "
                            + Files.readAttributes(socket, PosixFileAttributes.class)
                                    .group()
                                    .getName(),
                    failure);
        }
        throw new ConnectException("the agent is not running (no answer at " + socket
                + "); start it with: systemctl start slotwarden-agent");
    }

    /** The operator name to send to the agent. Under sudo, this is the user who ran sudo. */
    static String operator() {
        return requireNonNullElse(System.getenv("SUDO_USER"), System.getProperty("user.name"));
    }

    static <T> T ask(Places places, Request request, Class<T> result) throws IOException {
        return Wire.read(tell(places, request).result(), result);
    }

    static AgentMessage.Reply tell(Places places, Request request) throws IOException {
        try (SocketChannel channel = connect(places)) {
            CompletableFuture<Void> unused = CompletableFuture.runAsync(
                    () -> close(channel), CompletableFuture.delayedExecutor(TIMEOUT_SECONDS, TimeUnit.SECONDS));
            MessageReader reader = new MessageReader(Channels.newInputStream(channel));
            reader.hello();
            channel.write(ByteBuffer.wrap(Wire.line(request)));
            while (true) {
                if (!(reader.next() instanceof AgentMessage.Reply reply)) continue;
                if (reply.error() != null) throw new IOException(reply.error());
                return reply;
            }
        } catch (AsynchronousCloseException e) {
            throw new IOException("the agent did not answer in " + TIMEOUT_SECONDS + " s", e);
        }
    }

    /** Joins two streams to the socket, until the agent closes it. */
    static void relay(Places places, InputStream in, OutputStream out) throws IOException {
        try (SocketChannel channel = connect(places)) {
            ThreadScheduler.daemon("requests", () -> {
                        try {
                            copy(Channels.newChannel(in), channel);
                            channel.shutdownOutput();
                        } catch (IOException e) {
                            close(channel);
                        }
                    })
                    .start();
            copy(channel, Channels.newChannel(out));
        }
    }

    /** Java 17's streams over one socket channel share a lock, so a read would block a write. Channels do not. */
    private static void copy(ReadableByteChannel from, WritableByteChannel to) throws IOException {
        ByteBuffer buffer = ByteBuffer.allocate(16 << 10);
        while (from.read(buffer.clear()) >= 0) {
            for (buffer.flip(); buffer.hasRemaining(); ) to.write(buffer);
        }
    }

    private static void close(SocketChannel channel) {
        try {
            channel.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
