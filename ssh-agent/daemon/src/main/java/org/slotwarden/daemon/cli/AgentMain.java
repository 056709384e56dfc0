package org.slotwarden.daemon.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.PrintWriter;
import java.util.List;
import org.slotwarden.protocol.text.Exit;

/** The entry point of {@code slotwarden-agent}. */
public final class AgentMain {
    private AgentMain() {}

    public static void main(String[] args) {
        Places places = Places.from(System.getenv());
        PrintWriter err = new PrintWriter(System.err, true, UTF_8);
        try {
            // The daemon takes no options, and uses a few MiB less without the command-line parser.
            if (List.of(args).equals(List.of("daemon"))) Daemon.run(places);
        } catch (IOException | InterruptedException e) {
            System.exit(Exit.failure(AgentCommand.NAME, e, err));
        }
        System.exit(AgentCommand.run(places, new PrintWriter(System.out, true, UTF_8), err, args));
    }
}
