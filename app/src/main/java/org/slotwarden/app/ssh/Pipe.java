package org.slotwarden.app.ssh;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import org.jspecify.annotations.Nullable;

/** A two-way byte stream to a socket, a command or a tunnel. */
public interface Pipe extends AutoCloseable {
    /** @param errors the tail of the command's standard error */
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

        /** Called once, after all input. Must not block. */
        void ended(Exception cause);
    }

    InputStream in();

    /** Sends all further input to a receiver. Returns at once if the connection has a reader thread, or else when input ends. */
    default void follow(Receiver receiver) {
        byte[] buffer = new byte[8192];
        try {
            for (int count; (count = in().read(buffer)) >= 0; ) receiver.received(buffer, count);
            throw new EOFException();
        } catch (IOException | RuntimeException e) {
            receiver.ended(e);
        }
    }

    /** Closing this stream ends a command's input. */
    OutputStream out();

    /** Call after a command's output has ended. Waits a few seconds at most. */
    default Ending ending() {
        return new Ending(null, "");
    }

    /** Wakes any blocked reader. Never blocks. */
    @Override
    void close();
}
