package org.slotwarden.protocol.wire;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Cuts a byte stream into bounded lines, however it arrives. Blank lines are dropped. */
public final class LineSplitter {
    private final int maxBytes;
    private ByteArrayOutputStream partial = new ByteArrayOutputStream();

    public LineSplitter(int maxBytes) {
        this.maxBytes = maxBytes;
    }

    /** The lines that these bytes complete, without their newlines. After an exception the stream is unusable. */
    public List<byte[]> feed(byte[] bytes, int offset, int length) throws IOException {
        List<byte[]> lines = new ArrayList<>();
        int start = offset;
        for (int at = offset; at < offset + length; at++) {
            if (bytes[at] != '\n') continue;
            append(bytes, start, at);
            byte[] line = partial.toByteArray();
            partial = new ByteArrayOutputStream();
            if (line.length > 1 || (line.length == 1 && line[0] != '\r')) lines.add(line);
            start = at + 1;
        }
        append(bytes, start, offset + length);
        return lines;
    }

    private void append(byte[] bytes, int from, int to) throws IOException {
        if (partial.size() + to - from > maxBytes)
            throw new IOException("a line is longer than " + maxBytes + " bytes");
        partial.write(bytes, from, to - from);
    }
}
