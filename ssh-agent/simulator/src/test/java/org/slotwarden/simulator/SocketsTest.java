package org.slotwarden.simulator;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.slotwarden.protocol.text.Sizes.GIB;

import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.slotwarden.daemon.serve.SocketServer;
import org.slotwarden.protocol.wire.AgentMessage;
import org.slotwarden.protocol.wire.MessageReader;
import org.slotwarden.protocol.wire.Request;
import org.slotwarden.protocol.wire.Wire;
import org.slotwarden.simulator.model.NodeSetup;
import org.slotwarden.simulator.time.SharedScheduler;

/** The real sockets, before a simulated node. */
@Timeout(120)
class SocketsTest {
    @TempDir
    Path directory;

    private final SharedScheduler scheduler = new SharedScheduler(2);
    private final List<SocketChannel> open = new ArrayList<>();
    private SocketServer server;

    @BeforeEach
    void listen() throws IOException {
        String group = Files.readAttributes(directory, java.nio.file.attribute.PosixFileAttributes.class)
                .group()
                .getName();
        server = new SocketServer(
                SimulatedNode.create("wn001", NodeSetup.of(8 * GIB), scheduler)
                        .startAgent(scheduler)
                        .server(),
                directory,
                group,
                group);
    }

    @AfterEach
    void close() throws IOException {
        for (SocketChannel channel : open) channel.close();
        server.close();
        scheduler.close();
    }

    private record Client(SocketChannel channel, MessageReader reader) {
        AgentMessage.Reply ask(Request request) throws IOException {
            channel.write(ByteBuffer.wrap(Wire.line(request)));
            return reply();
        }

        AgentMessage.Reply reply() throws IOException {
            while (true) if (reader.next() instanceof AgentMessage.Reply reply) return reply;
        }
    }

    private Client connect(String socket) throws IOException {
        SocketChannel channel = SocketChannel.open(UnixDomainSocketAddress.of(directory.resolve(socket)));
        open.add(channel);
        MessageReader reader = new MessageReader(Channels.newInputStream(channel));
        reader.hello();
        return new Client(channel, reader);
    }

    @Test
    void aFullSocketRefusesAtFirstAndThenDropsASilentClientButNoListener() throws Exception {
        List<Client> listeners = new ArrayList<>();
        for (int i = 0; i < 23; i++) listeners.add(connect(Wire.WATCH_SOCKET));
        for (Client listener : listeners) listener.ask(new Request.Subscribe(1, null));
        Client silent = connect(Wire.WATCH_SOCKET);
        assertThatThrownBy(() -> connect(Wire.WATCH_SOCKET))
                .hasMessage("the agent already has 24 clients on this socket");
        assertThat(connect(Wire.ADMIN_SOCKET).ask(new Request.GetPolicy(1)).error())
                .isNull();

        Thread.sleep(5100);
        assertThat(connect(Wire.WATCH_SOCKET).ask(new Request.GetPolicy(1)).error())
                .isNull();
        assertThat(silent.reply().error()).contains("idle");
        for (Client listener : listeners)
            assertThat(listener.ask(new Request.GetPolicy(2)).error()).isNull();
    }

    @Test
    void noiseAndHalfALineDisturbNoOtherClient() throws IOException {
        byte[] noise = new byte[16 << 10];
        new Random(1).nextBytes(noise);
        Client noisy = connect(Wire.WATCH_SOCKET);
        noisy.channel().write(ByteBuffer.wrap(noise));
        connect(Wire.WATCH_SOCKET).channel().write(ByteBuffer.wrap("{\"type\":\"get-".getBytes(UTF_8)));
        assertThat(connect(Wire.WATCH_SOCKET)
                        .ask(new Request.GetReport(1))
                        .result()
                        .get("host")
                        .asText())
                .isEqualTo("wn001");
        assertThat(noisy.reply().error()).isNotNull();
    }
}
