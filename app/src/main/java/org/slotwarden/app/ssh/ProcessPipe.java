package org.slotwarden.app.ssh;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import org.slotwarden.app.threads.Background;
import org.slotwarden.protocol.wire.LineSplitter;

/** A program on this machine. */
final class ProcessPipe implements Pipe {
    private static final int KEPT_CHARS = 4096;

    private final Process process;
    private final Thread listener;
    private final AtomicReference<String> errors = new AtomicReference<>("");

    ProcessPipe(List<String> command, Map<String, String> environment) throws IOException {
        this(command, environment, line -> false);
    }

    /** @param taken receives each line of standard error, and returns true to keep the line out of {@link #ending} */
    ProcessPipe(List<String> command, Map<String, String> environment, Predicate<String> taken) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(command);
        builder.environment().putAll(environment);
        process = builder.start();
        listener = Background.daemon("errors", () -> listen(taken));
        listener.start();
    }

    private void listen(Predicate<String> taken) {
        LineSplitter lines = new LineSplitter(1 << 16);
        byte[] buffer = new byte[1024];
        try (InputStream in = process.getErrorStream()) {
            for (int count; (count = in.read(buffer)) >= 0; ) {
                for (byte[] bytes : lines.feed(buffer, 0, count)) {
                    String line = new String(bytes, UTF_8);
                    if (!taken.test(line))
                        errors.updateAndGet(before -> (before + line + "\n")
                                .substring(Math.max(0, before.length() + line.length() + 1 - KEPT_CHARS)));
                }
            }
        } catch (IOException e) {
            // The program was killed, or its standard error is unusable.
        }
    }

    @Override
    public InputStream in() {
        return process.getInputStream();
    }

    @Override
    public OutputStream out() {
        return process.getOutputStream();
    }

    boolean alive() {
        return process.isAlive();
    }

    CompletableFuture<?> exit() {
        return process.onExit();
    }

    @Override
    public Ending ending() {
        try {
            boolean ended = process.waitFor(2, TimeUnit.SECONDS);
            listener.join(ended ? 500 : 1);
            return new Ending(ended ? process.exitValue() : null, requireNonNull(errors.get()));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return new Ending(null, requireNonNull(errors.get()));
        }
    }

    /** Avoids Process.destroy, which would wait for a writer. Also kills children, which would keep the output open. */
    @Override
    public void close() {
        if (!process.isAlive()) return;
        Background.daemon("end-process", () -> {
                    List<ProcessHandle> children = process.descendants().toList();
                    process.toHandle().destroy();
                    children.forEach(ProcessHandle::destroy);
                })
                .start();
    }
}
