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
    /** Gives a command its input, reads all its output, and closes it. It must not write much before it has read its input. */
    public static Output of(Pipe command, InputStream input, int seconds, int maxBytes) throws IOException {
        Deadline deadline = new Deadline(seconds * 1000L, command::close);
        try (command;
                deadline) {
            try (OutputStream out = command.out()) {
                input.transferTo(out);
                // Closing one of sshj's channels drops what the window has no room for.
                out.flush();
            } catch (IOException endedEarly) {
                // Its status and errors say why.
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

    /** A command line for any login shell, csh too, that has sh run a script of one line with no single quote or exclamation mark. */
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
