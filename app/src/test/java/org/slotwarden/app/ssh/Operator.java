package org.slotwarden.app.ssh;

import static java.util.stream.Collectors.joining;

import java.nio.file.Path;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;

/** Answers from a script, and notes what was asked. */
public final class Operator implements Prompter {
    final List<String> asked = new CopyOnWriteArrayList<>();

    /** For passphrases and challenges alike. With none left, the operator declines. */
    final Queue<String> answers = new ConcurrentLinkedQueue<>();

    volatile boolean trusting;

    @Override
    public boolean trustNewHost(String host, String keyType, String fingerprint) {
        asked.add(fingerprint);
        return trusting;
    }

    @Override
    public char[] passphrase(Path keyFile, boolean again) {
        asked.add("passphrase");
        String next = answers.poll();
        return next == null ? null : next.toCharArray();
    }

    @Override
    public List<String> answer(Challenge challenge) {
        String next = answers.poll();
        asked.add((challenge.again() ? "again " : "")
                + challenge.questions().stream().map(Question::text).collect(joining()));
        return next == null ? null : List.of(next);
    }
}
