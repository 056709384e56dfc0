package org.slotwarden.app.ssh;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Runs the system's ssh to log in and stay as a control master. ssh's prompts reach the operator through SSH_ASKPASS. */
final class Master {
    private static final long LOGIN_NANOS = TimeUnit.SECONDS.toNanos(180);
    private static final Pattern NEW_HOST =
            Pattern.compile("authenticity of host .* (\\S+) key fingerprint is:? (SHA256:[\\w+/]+)");
    private static final Pattern REFUSAL =
            Pattern.compile("Permission denied|Host key verification failed|Too many authentication failures");
    private static final Pattern SECOND_FACTOR =
            Pattern.compile("^Authenticat.*(keyboard-interactive|partial success)");

    /** OpenSSH sends its host keys once a login is complete. For other servers the version line matches, so nothing waits. */
    private static final Pattern NEXT_MESSAGE =
            Pattern.compile("^debug1: (client_input_global_request|.*remote software version (?!OpenSSH))");

    private static final List<String> OPTIONS = List.of(
            "ControlMaster=yes",
            "ControlPersist=no",
            "ClearAllForwardings=yes",
            "RemoteCommand=none",
            "PermitLocalCommand=no",
            "ServerAliveInterval=10",
            "ServerAliveCountMax=3",
            "ConnectTimeout=30",
            "NumberOfPasswordPrompts=1",
            "LogLevel=DEBUG1");

    /**
     * Passes answers on through a named pipe, and kills ssh when standard input closes, which happens however the console exits.
     * No file is created once ssh has been killed, since a new file would make the directory's removal fail.
     * Before 8.4, ssh uses SSH_ASKPASS only with a display and no terminal.
     */
    private static final String WRAPPER_SCRIPT = """
        dir=$1; shift
        mkfifo "$dir/answer" && : >"$dir/running" || exit
        exec 3<&0
        DISPLAY=${DISPLAY:-none} $(command -v setsid) "$@" </dev/null 3<&- & ssh=$!
        {
          trap '' INT HUP TERM
          while IFS= read -r answer; do printf '%s\\n' "$answer" >"$dir/answer"; done
          [ ! -e "$dir/running" ] || kill $ssh
          : <>"$dir/answer"
          rm -rf "$dir"
        } <&3 >/dev/null 2>&1 &
        wait $ssh
        rm -f "$dir/running"
        """;

    /** Prefixes each question with the directory's name, so that a server's banner cannot be mistaken for a question. */
    private static final String ASKPASS = """
        #!/bin/sh
        [ "$SSH_ASKPASS_PROMPT" != none ] || exit 0
        dir=$(dirname "$0")
        printf '\\n%s %s\\n' "${dir##*/}" "$(printf %s "$1" | tr '\\r\\n' '  ')" >&2
        IFS= read -r answer <"$dir/answer" && printf '%s\\n' "$answer"
        """;

    private final Path directory;
    private final ProcessPipe wrapper;
    private final CompletableFuture<Boolean> nextMessage = new CompletableFuture<>();
    private volatile boolean revoked;
    private volatile boolean secondFactor;
    private final BlockingQueue<String> questions = new ArrayBlockingQueue<>(4);

    /** @param via the bastion, if there is one */
    Master(HostConfig config, @Nullable SystemConnection via) throws IOException {
        Path runtime =
                Path.of(config.environment().getOrDefault("XDG_RUNTIME_DIR", System.getProperty("java.io.tmpdir")));
        directory = Files.createTempDirectory(runtime, "slotwarden");
        Path askpass = Files.writeString(directory.resolve("askpass"), ASKPASS);
        Files.setPosixFilePermissions(askpass, PosixFilePermissions.fromString("rwx------"));
        List<String> command = new ArrayList<>(List.of(
                "sh",
                "-c",
                WRAPPER_SCRIPT,
                "sh",
                directory.toString(),
                "ssh",
                "-N",
                "-T",
                "-a",
                "-x",
                "-S",
                socket().replace("%", "%%")));
        OPTIONS.forEach(option -> command.addAll(List.of("-o", option)));
        if (via != null) command.addAll(List.of("-o", "ProxyCommand=" + via.forwarding()));
        String knownHosts = config.target().knownHostsFile();
        if (knownHosts != null)
            command.addAll(List.of(
                    "-o",
                    "UserKnownHostsFile=\"" + knownHosts.replace("%", "%%") + "\"",
                    "-o",
                    "GlobalKnownHostsFile=none"));
        command.addAll(config.arguments());
        Map<String, String> environment = new HashMap<>(config.environment());
        environment.putAll(Map.of("SSH_ASKPASS", askpass.toString(), "SSH_ASKPASS_REQUIRE", "force"));
        String mark = directory.getFileName() + " ";
        wrapper = new ProcessPipe(command, environment, line -> {
            if (NEXT_MESSAGE.matcher(line).find()) nextMessage.complete(true);
            if (line.startsWith("debug1: ")) return true;
            // With StrictHostKeyChecking off, ssh only warns of a revoked key.
            if (line.contains("REVOKED HOST KEY")) revoked = true;
            if (SECOND_FACTOR.matcher(line).find()) secondFactor = true;
            return line.startsWith(mark)
                    && questions.offer(line.substring(mark.length()).strip());
        });
    }

    String socket() {
        return directory.resolve("control").toString();
    }

    /** @param waitsForPerson called before the operator is prompted */
    void awaitLogin(HostConfig config, Prompter prompter, Challenges.Attempt attempt, Runnable waitsForPerson)
            throws IOException {
        try {
            for (long start = System.nanoTime(); ; ) {
                boolean ready = Files.exists(Path.of(socket()));
                String question = questions.poll(50, TimeUnit.MILLISECONDS);
                if (revoked) throw new RefusedException("refused: its host key is revoked; the host needs a new one");
                if (secondFactor) attempt.needsPerson();
                if (question != null) {
                    waitsForPerson.run();
                    wrapper.out().write((answer(question, config, prompter, attempt) + "\n").getBytes(UTF_8));
                    wrapper.out().flush();
                    start = System.nanoTime();
                } else if (ready) {
                    return;
                } else if (!wrapper.alive()) {
                    throw failure(attempt);
                } else if (System.nanoTime() - start > LOGIN_NANOS) {
                    throw new RefusedException("ssh did not finish the login in three minutes; try ssh "
                            + config.target().host() + " in a terminal");
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException();
        }
    }

    /** Runs a short task after sshd's first message following the login, or when ssh exits or the time is up. */
    void afterNextMessage(long millis, Runnable task) {
        CompletableFuture<?> unused = CompletableFuture.anyOf(
                        nextMessage.completeOnTimeout(false, millis, TimeUnit.MILLISECONDS), wrapper.exit())
                .thenRun(task);
    }

    private static String answer(String question, HostConfig config, Prompter prompter, Challenges.Attempt attempt)
            throws RefusedException {
        Matcher host = NEW_HOST.matcher(question);
        if (question.startsWith("The ") && host.find())
            return prompter.trustNewHost(config.target().name(), host.group(1), host.group(2)) ? "yes" : "no";
        attempt.takeTurn();
        List<String> typed = attempt.answer("", List.of(new Prompter.Question(question, true)));
        if (typed == null) throw attempt.refusal();
        return typed.get(0).replaceAll("[\r\n]", "");
    }

    private IOException failure(Challenges.Attempt attempt) {
        Pipe.Ending ending = wrapper.ending();
        if (secondFactor) attempt.needsPerson();
        if (!REFUSAL.matcher(ending.errors()).find()) return new IOException("ssh says: " + ending.lastLine());
        return attempt.asked()
                ? attempt.refusal()
                : new RefusedException("ssh says: " + ending.lastLine() + " It is tried again only when you reconnect");
    }

    static boolean refused(Pipe.Ending ending) {
        return REFUSAL.matcher(ending.errors()).find();
    }

    boolean alive() {
        return wrapper.alive();
    }

    void close() {
        try {
            wrapper.out().close();
        } catch (IOException e) {
            // The wrapper has already exited.
        }
    }
}
