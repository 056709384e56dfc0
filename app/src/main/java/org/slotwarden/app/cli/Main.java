package org.slotwarden.app.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.PrintWriter;

/** The entry point of {@code slotwarden}. */
public final class Main {
    private Main() {}

    public static void main(String[] args) {
        System.exit(ConsoleCommand.run(
                System.getenv(),
                new PrintWriter(System.out, true, UTF_8),
                new PrintWriter(System.err, true, UTF_8),
                args));
    }
}
