package org.slotwarden.core.explain;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import org.jspecify.annotations.Nullable;

/** Reads lines that end in LF, CR or CRLF, and truncates long lines. */
final class LineReader {
    /** The longest relevant line is a cgroup's whole memory.stat in one record. */
    private static final int MAX_LINE_CHARS = 8192;

    private final Reader in;
    private final char[] buffer = new char[32 << 10];
    private final StringBuilder line = new StringBuilder();
    private int at;
    private int end;
    private boolean afterReturn;

    LineReader(InputStream bytes) {
        in = new InputStreamReader(bytes, UTF_8);
    }

    /** Null at the end. */
    @Nullable
    String next() throws IOException {
        line.setLength(0);
        while (true) {
            if (at == end) {
                at = 0;
                end = Math.max(0, in.read(buffer));
                if (end == 0) return line.isEmpty() ? null : line.toString();
            }
            char next = buffer[at++];
            // A log has runs of NUL where a crash left a hole.
            if (next == 0 || next == '\uFEFF' || next == '\uFFFD') continue;
            boolean secondHalf = afterReturn && next == '\n';
            afterReturn = next == '\r';
            if (secondHalf) continue;
            if (next == '\n' || next == '\r') return line.toString();
            if (line.length() < MAX_LINE_CHARS) line.append(next == '\u00A0' ? ' ' : next);
        }
    }
}
