package org.slotwarden.daemon.node;

import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.files.DirectoryFiles;
import org.slotwarden.core.files.NodeFiles;
import org.slotwarden.core.sample.DiskSpace;
import org.slotwarden.daemon.runtime.Commands;
import org.slotwarden.daemon.runtime.ThreadScheduler;

/** A live node's files. Files on a disk, and /proc files that need a task's locks, are read on another thread with a timeout. */
public final class LiveFiles implements NodeFiles {
    private static final long WAIT_MILLIS = 1000;
    /** The timeout for reads that walk a process's pages or start another program. */
    private static final long SLOW_MILLIS = 10_000;

    private static final Set<String> RISKY = Set.of("stack", "cmdline", "syscall", "maps", "smaps", "smaps_rollup");

    private static final int STAT_SECONDS = 20;
    private static final Pattern STAT =
            Pattern.compile("(\\d{1,18}) (\\d{1,18}) (\\d{1,9}) (\\d{1,18}) (\\d{1,18})\\n");

    private final Path root;
    private final NodeFiles files;
    private final Set<String> busy = ConcurrentHashMap.newKeySet();
    /** A read that hangs keeps its thread. Once every thread is taken, such reads return null. */
    private final ExecutorService aside = new ThreadPoolExecutor(
            0, 8, 10, TimeUnit.SECONDS, new SynchronousQueue<>(), task -> ThreadScheduler.daemon("risky-read", task));

    public LiveFiles(Path root) throws IOException {
        this.root = root;
        files = new DirectoryFiles(root);
    }

    @Override
    public @Nullable String read(String path) {
        if (path.startsWith("/sys/")
                || (path.startsWith("/proc/") && !RISKY.contains(path.substring(path.lastIndexOf('/') + 1))))
            return files.read(path);
        return aside(path, () -> files.read(path));
    }

    @Override
    public @Nullable String tail(String path, int bytes) {
        return aside(path, () -> files.tail(path, bytes));
    }

    @Override
    public @Nullable Space space(String path) {
        return aside(path, () -> files.space(path));
    }

    /** Runs stat, since Java gives no inode counts. Java's call comes first, so a hung disk blocks one thread and no processes. */
    @Override
    public @Nullable DiskSpace diskSpace(String directory) {
        return aside(directory + "/", () -> {
            try {
                if (new File(root + directory).getTotalSpace() == 0) return null;
                Matcher stat = STAT.matcher(
                        Commands.run(STAT_SECONDS, "stat", "-f", "-c", "%a %b %S %d %c", "--", root + directory)
                                .out());
                if (!stat.matches()) return null;
                long[] fields = IntStream.rangeClosed(1, 5)
                        .mapToLong(i -> Long.parseLong(stat.group(i)))
                        .toArray();
                return new DiskSpace(fields[0] * fields[2], fields[1] * fields[2], fields[3], fields[4]);
            } catch (IOException e) {
                return null;
            }
        });
    }

    /** Each process or directory gets at most one thread, so that one hang cannot use up the pool. */
    private <T> @Nullable T aside(String path, Supplier<@Nullable T> reading) {
        String owner = path.replaceFirst("^(/proc/\\d+)/.*|/[^/]*$", "$1");
        if (!busy.add(owner)) return null;
        try {
            return aside.submit(() -> {
                        try {
                            return reading.get();
                        } finally {
                            busy.remove(owner);
                        }
                    })
                    .get(
                            path.contains("/smaps") || path.endsWith("/") ? SLOW_MILLIS : WAIT_MILLIS,
                            TimeUnit.MILLISECONDS);
        } catch (RejectedExecutionException e) {
            busy.remove(owner);
            return null;
        } catch (ExecutionException | TimeoutException e) {
            return null;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return null;
        }
    }

    @Override
    public boolean exists(String path) {
        return files.exists(path);
    }

    @Override
    public @Nullable String link(String path) {
        return files.link(path);
    }

    @Override
    public boolean rootOwns(String path) {
        return files.rootOwns(path);
    }

    @Override
    public @Nullable Directory directory(String path) {
        return files.directory(path);
    }

    @Override
    public List<String> names(String path) {
        return files.names(path);
    }

    @Override
    public Below readBelow(String path, String file, int maxDirectories) {
        return files.readBelow(path, file, maxDirectories);
    }
}
