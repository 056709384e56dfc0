package org.slotwarden.app.cli;

import java.io.Console;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.connect.Prompter;
import org.slotwarden.app.connect.Target;

/** Asks on the terminal. With none, every answer is no. */
record TerminalPrompter(boolean acceptNew) implements Prompter {
    @Override
    @SuppressWarnings("SystemConsoleNull") // On Java 17 it is null without a terminal.
    public synchronized boolean trustNewHost(Target target, String keyType, String fingerprint) {
        Console console = System.console();
        if (acceptNew || console == null) return acceptNew;
        String answer = console.readLine(
                "%s is not in known_hosts. Its %s key is %s.%nTrust it? (yes/no) ",
                target.name(), keyType, fingerprint);
        return answer != null && answer.strip().matches("(?i)y|yes");
    }

    @Override
    @SuppressWarnings("SystemConsoleNull")
    public synchronized char @Nullable [] passphrase(Path keyFile, boolean again) {
        Console console = System.console();
        return console == null
                ? null
                : console.readPassword("%sPassphrase for %s: ", again ? "That was wrong. " : "", keyFile);
    }
}
