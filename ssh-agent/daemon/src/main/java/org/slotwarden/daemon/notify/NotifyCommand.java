package org.slotwarden.daemon.notify;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.slotwarden.daemon.runtime.Commands;
import org.slotwarden.protocol.wire.Wire;

/** Runs the shell command that root has configured. A message's text never becomes part of the command. */
public record NotifyCommand(String command) implements MessageSender {
    private static final int SECONDS = 30;
    private static final int KILL_SECONDS = 5;

    /** The exit statuses of timeout(1) on a timeout. timeout(1) ends the command's children too. */
    private static final Set<Integer> TIMED_OUT = Set.of(124, 137);

    @Override
    public void send(Message message) throws IOException {
        Commands.Result result = Commands.run(
                SECONDS + 2 * KILL_SECONDS,
                List.of(
                        "timeout",
                        "-k",
                        "" + KILL_SECONDS,
                        "" + SECONDS,
                        "/bin/sh",
                        "-c",
                        "eval \"$SLOTWARDEN_NOTIFY\""),
                Map.of(
                        "SLOTWARDEN_NOTIFY", command,
                        "SLOTWARDEN_SUBJECT", ascii(message.subject()),
                        "SLOTWARDEN_TEXT", ascii(message.text())),
                Wire.line(message));
        if (TIMED_OUT.contains(result.status()))
            throw new IOException("the command had not finished after " + SECONDS + " s");
        new Commands.Result("the command", result.status(), result.out(), result.err()).orThrow();
    }

    /** A systemd service has no locale, so non-ASCII characters would not reach the command intact. */
    private static String ascii(String text) {
        return text.replaceAll("[^ -~]", "?");
    }
}
