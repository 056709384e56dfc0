package org.slotwarden.app.explain;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.slotwarden.app.threads.Background;
import org.slotwarden.core.explain.Explanation;
import org.slotwarden.core.explain.LogExplainer;

/** Explains one log on a dedicated thread, since the file may be huge or on a file system that hangs. No call blocks. */
public final class LogReading {
    private final CompletableFuture<Explanation> result = new CompletableFuture<>();
    private final AtomicLong readBytes = new AtomicLong();
    private volatile long totalBytes;

    private LogReading() {}

    public static LogReading of(String text) {
        LogReading reading = new LogReading();
        return reading.start(() -> {
            byte[] bytes = text.getBytes(UTF_8);
            reading.totalBytes = bytes.length;
            return new ByteArrayInputStream(bytes);
        });
    }

    public static LogReading of(Path file) {
        LogReading reading = new LogReading();
        return reading.start(() -> {
            BasicFileAttributes attributes = Files.readAttributes(file, BasicFileAttributes.class);
            // A pipe or a device may never end.
            if (!attributes.isRegularFile()) throw new IOException(file + ": not a regular file");
            reading.totalBytes = attributes.size();
            return Files.newInputStream(file);
        });
    }

    private LogReading start(Background.FileQuestion<InputStream> open) {
        Background.daemon("explain", () -> {
                    try (InputStream log = new Counted(open.answer())) {
                        result.complete(LogExplainer.explain(log));
                    } catch (IOException | RuntimeException | Error e) {
                        result.completeExceptionally(e);
                    }
                })
                .start();
        return this;
    }

    /** From 0 to 1. */
    public double progress() {
        return Math.min(1, (double) readBytes.get() / Math.max(1, totalBytes));
    }

    /** Cancelling the future stops the reading. */
    public CompletableFuture<Explanation> result() {
        return result;
    }

    private final class Counted extends FilterInputStream {
        Counted(InputStream log) {
            super(log);
        }

        @Override
        public int read(byte[] bytes, int offset, int length) throws IOException {
            if (result.isDone()) throw new IOException("cancelled");
            int read = in.read(bytes, offset, length);
            readBytes.addAndGet(Math.max(0, read));
            return read;
        }
    }
}
