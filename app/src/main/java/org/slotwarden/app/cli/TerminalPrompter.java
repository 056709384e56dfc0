package org.slotwarden.app.cli;

import static java.util.stream.Collectors.joining;

import java.io.Console;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.ssh.Prompter;
import org.slotwarden.protocol.text.Printable;

/** Prompts on the terminal. Without a terminal, every prompt is declined. */
record TerminalPrompter(boolean acceptNew) implements Prompter {
    @Override
    @SuppressWarnings("SystemConsoleNull") // On Java 17 it is null without a terminal.
    public synchronized boolean trustNewHost(String host, String keyType, String fingerprint) {
        Console console = System.console();
        if (acceptNew || console == null) return acceptNew;
        String answer = console.readLine(
                "%s is not in known_hosts. Its %s key is %s.%nTrust it? (yes/no) ", host, keyType, fingerprint);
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

    @Override
    @SuppressWarnings("SystemConsoleNull")
    public synchronized @Nullable List<String> answer(Challenge challenge) {
        Console console = System.console();
        if (console == null) return null;
        if (challenge.again()) {
            String reply = console.readLine("Log in to %s again? (yes/no) ", Printable.of(challenge.login()));
            if (reply == null || !reply.strip().matches("(?i)y|yes")) return null;
        }
        challenge.instruction().lines().forEach(line -> console.printf("%s%n", Printable.of(line)));
        List<String> answers = new ArrayList<>();
        for (Question question : challenge.questions()) {
            String text = "(" + Printable.of(challenge.login()) + ") "
                    + question.text().lines().map(Printable::of).collect(joining(System.lineSeparator())) + " ";
            Optional<String> typed = question.secret()
                    ? Optional.ofNullable(console.readPassword("%s", text)).map(String::new)
                    : Optional.ofNullable(console.readLine("%s", text));
            if (typed.isEmpty()) return null;
            answers.add(typed.get());
        }
        return answers;
    }
}
