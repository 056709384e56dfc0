package org.slotwarden.app.ssh;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import org.jspecify.annotations.Nullable;

/** Bytes to and from something: a socket, a command, or a tunnel. */
public interface Pipe extends AutoCloseable {
    /** @param errors the end of what it wrote to standard error */
    record Ending(@Nullable Integer status, String errors) {
        public String firstLine(String ifNone) {
            return errors.strip().lines().findFirst().orElse(ifNone).strip();
        }

        public String lastLine() {
            return errors.strip()
                    .lines()
                    .reduce((first, last) -> last)
                    .orElse("")
                    .strip();
        }
    }

    /** Takes a pipe's bytes as they come, from one thread at a time. */
    interface Receiver {
        void received(byte[] bytes, int count) throws IOException;

        /** Told once, and last. It must not block. */
        void ended(Exception cause);
    }

    InputStream in();

    /** Hands all further input to a receiver. It returns at once if the connection has a thread to do that, and otherwise at the end of the input. */
    default void follow(Receiver receiver) {
        byte[] buffer = new byte[8192];
        try {
            for (int count; (count = in().read(buffer)) >= 0; ) receiver.received(buffer, count);
            throw new EOFException();
        } catch (IOException | RuntimeException e) {
            receiver.ended(e);
        }
    }

    /** Closing it ends a command's input. */
    OutputStream out();

    /** For a command whose output has ended. It waits a few seconds at most. */
    default Ending ending() {
        return new Ending(null, "");
    }

    /** It never blocks, and it wakes whoever reads. */
    @Override
    void close();
}
