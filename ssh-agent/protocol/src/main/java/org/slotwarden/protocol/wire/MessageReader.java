package org.slotwarden.protocol.wire;

import com.fasterxml.jackson.core.JsonProcessingException;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;

/** Reads an agent's messages from a blocking stream. */
public final class MessageReader {
    private final InputStream in;
    private final LineSplitter splitter = new LineSplitter(Wire.MAX_MESSAGE_BYTES);
    private final Deque<byte[]> lines = new ArrayDeque<>();
    private final byte[] buffer = new byte[2048];

    public MessageReader(InputStream in) {
        this.in = in;
    }

    /** @throws EOFException when the agent has closed the connection */
    public AgentMessage next() throws IOException {
        while (lines.isEmpty()) {
            int count = in.read(buffer);
            if (count < 0) throw new EOFException("the agent closed the connection");
            lines.addAll(splitter.feed(buffer, 0, count));
        }
        return Wire.message(lines.remove());
    }

    /** For a caller that takes over reading the stream: passes each message that these bytes complete to the listener. */
    public void feed(byte[] bytes, int count, Consumer<AgentMessage> listener) throws IOException {
        lines.addAll(splitter.feed(bytes, 0, count));
        while (!lines.isEmpty()) listener.accept(Wire.message(lines.remove()));
    }

    /** Reads the greeting. Skips a bounded number of other lines first, since a login script may print some. */
    public AgentMessage.Hello hello() throws IOException {
        for (int line = 0; line < 200; line++) {
            AgentMessage message;
            try {
                message = next();
            } catch (JsonProcessingException notAMessage) {
                continue;
            }
            if (message instanceof AgentMessage.Reply refusal && refusal.error() != null)
                throw new IOException(refusal.error());
            if (message instanceof AgentMessage.Hello hello) {
                if (hello.protocol() == Wire.PROTOCOL) return hello;
                throw new IOException(
                        "the agent speaks protocol " + hello.protocol() + " and this program speaks " + Wire.PROTOCOL);
            }
        }
        throw new IOException("the other end is not a Slotwarden agent");
    }
}
