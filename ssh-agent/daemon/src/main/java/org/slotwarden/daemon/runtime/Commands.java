package org.slotwarden.daemon.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import org.slotwarden.protocol.text.Causes;
import org.slotwarden.protocol.text.Sizes;

/** Runs other programs, each for a bounded time and with bounded output. Arguments never pass through a shell. */
public final class Commands {
    private static final int MAX_OUTPUT_BYTES = 16 << 20;
    /** A child inherits the agent's immunity from the OOM killer, and must not keep it. */
    private static final String MORTAL = "{ echo 0 >/proc/self/oom_score_adj; } 2>/dev/null; "
            + "command -v \"$1\" >/dev/null || { echo 'not installed' >&2; exit 127; }; exec \"$@\"";

    /** How a program ended. */
    public record Result(String program, int status, String out, String err) {
        /** The output of a program that succeeded. */
        public String orThrow() throws IOException {
            if (status != 0) throw failure();
            return out;
        }

        public IOException failure() {
            String said = (err.isBlank() ? out : err).strip().lines().limit(2).collect(joining(" "));
            return new IOException((said.startsWith(program + ": ") ? "" : program + ": ")
                    + (said.isEmpty() ? "exit status " + status : said));
        }
    }

    private Commands() {}

    public static Result run(int timeoutSeconds, String... command) throws IOException {
        return run(timeoutSeconds, List.of(command));
    }

    public static Result run(int timeoutSeconds, List<String> command) throws IOException {
        return await(start(command), timeoutSeconds, command);
    }

    /** @param input no more than a pipe holds (64 KiB), unless the program is sure to exit */
    public static Result run(int timeoutSeconds, List<String> command, Map<String, String> environment, byte[] input)
            throws IOException {
        ProcessBuilder builder = builder(command);
        builder.environment().putAll(environment);
        Process process = builder.start();
        try (OutputStream in = process.getOutputStream()) {
            in.write(input);
        } catch (IOException e) {
            // A program need not read its input.
        }
        return await(process, timeoutSeconds, command);
    }

    private static Result await(Process process, int timeoutSeconds, List<String> command) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        ByteArrayOutputStream err = new ByteArrayOutputStream();
        long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(timeoutSeconds);
        try {
            // Only what is available is read: a blocking read would wait for ever on a child that is stuck in D.
            for (int moved = 0; ; ) {
                boolean ended = process.waitFor(moved > 0 ? 1 : 25, TimeUnit.MILLISECONDS);
                moved = drain(process.getInputStream(), out) + drain(process.getErrorStream(), err);
                if (ended && moved == 0)
                    return new Result(command.get(0), process.exitValue(), out.toString(UTF_8), err.toString(UTF_8));
                if (out.size() + err.size() > MAX_OUTPUT_BYTES)
                    throw new IOException(command.get(0) + ": printed more than " + Sizes.mib(MAX_OUTPUT_BYTES));
                if (System.nanoTime() - deadline > 0)
                    throw new IOException(command.get(0) + ": no answer in " + timeoutSeconds + " s");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException(command.get(0) + ": interrupted");
        } finally {
            process.destroyForcibly();
        }
    }

    /** Takes a program's output as it comes. */
    public interface OutputReader {
        void read(InputStream output) throws IOException;
    }

    /** For output that is too large to hold. The program is killed when its time is up, which ends the reading. */
    public static void stream(int timeoutSeconds, List<String> command, OutputReader reader) throws IOException {
        Process process = start(command);
        CompletableFuture<Process> ended = process.onExit().orTimeout(timeoutSeconds, TimeUnit.SECONDS);
        CompletableFuture<?> unused = ended.whenComplete((exited, late) -> {
            if (late != null) process.destroyForcibly();
        });
        try {
            reader.read(process.getInputStream());
            new Result(
                            command.get(0),
                            ended.join().exitValue(),
                            "",
                            new String(process.getErrorStream().readNBytes(4096), UTF_8))
                    .orThrow();
        } catch (IOException | CompletionException e) {
            throw ended.isCompletedExceptionally()
                    ? new IOException(command.get(0) + ": no answer in " + timeoutSeconds + " s", e)
                    : new IOException(Causes.of(e), e);
        } finally {
            process.destroyForcibly();
        }
    }

    private static Process start(List<String> command) throws IOException {
        return builder(command).redirectInput(new File("/dev/null")).start();
    }

    private static ProcessBuilder builder(List<String> command) {
        List<String> wrapped = new ArrayList<>(List.of("/bin/sh", "-c", MORTAL, "sh"));
        wrapped.addAll(command);
        return new ProcessBuilder(wrapped);
    }

    private static int drain(InputStream from, ByteArrayOutputStream to) throws IOException {
        byte[] bytes = from.readNBytes(from.available());
        to.writeBytes(bytes);
        return bytes.length;
    }
}
