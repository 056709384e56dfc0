package org.slotwarden.app.ssh;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Objects;
import org.slotwarden.app.threads.Deadline;
import org.slotwarden.protocol.text.Sizes;

/** What a command wrote, and how it ended. */
public record Output(String text, Pipe.Ending ending) {
    /** Writes the input, reads all output, and closes the pipe. The command must not write much before reading all its input. */
    public static Output of(Pipe command, InputStream input, int seconds, int maxBytes) throws IOException {
        Deadline deadline = new Deadline(seconds * 1000L, command::close);
        try (command;
                deadline) {
            try (OutputStream out = command.out()) {
                input.transferTo(out);
                // Closing an sshj channel drops any data that does not fit in the channel's window.
                out.flush();
            } catch (IOException endedEarly) {
                // The command's exit status and standard error say why.
            }
            byte[] bytes = command.in().readNBytes(maxBytes + 1);
            if (bytes.length > maxBytes)
                throw new IOException("the answer is larger than " + Sizes.brief((long) maxBytes));
            if (!deadline.passed()) return new Output(new String(bytes, UTF_8), command.ending());
        } catch (IOException e) {
            if (!deadline.passed()) throw e;
        }
        throw new IOException("no answer in " + Sizes.duration(seconds * 1000L));
    }

    public static Output of(Pipe command, int seconds) throws IOException {
        return of(command, InputStream.nullInputStream(), seconds, 1 << 20);
    }

    /** Wraps a script in "sh -c" for any login shell, even csh. The script must have no newline, single quote or "!". */
    public static String inSh(String script) {
        if (script.matches("(?s).*['!\n].*")) throw new IllegalArgumentException(script);
        return "sh -c '" + script + "'";
    }

    public boolean succeeded() {
        return Objects.equals(ending.status(), 0);
    }

    /** @param what such as "the upload" */
    public Output orThrow(String what) throws IOException {
        if (succeeded()) return this;
        throw new IOException(what + " failed: "
                + (!ending.lastLine().isEmpty()
                        ? ending.lastLine()
                        : ending.status() == null ? "the connection was lost" : "status " + ending.status()));
    }
}
