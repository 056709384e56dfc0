package org.slotwarden.app.threads;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** The console's background threads. All are daemons, so none keeps the JVM from exiting. */
public final class Background {
    /** The common pool, or a thread for each task if there are too few cores for a pool. */
    public static final Executor DEFAULT = new CompletableFuture<Void>().defaultExecutor();

    private Background() {}

    public static Thread daemon(String name, Runnable task) {
        Thread thread = new Thread(task, name);
        thread.setDaemon(true);
        return thread;
    }

    /** Runs tasks in order, on a thread that exits when idle. Rejects tasks once the queue is full. */
    public static Executor serial(String name) {
        return new ThreadPoolExecutor(
                0, 1, 5, TimeUnit.SECONDS, new ArrayBlockingQueue<>(1024), task -> daemon(name, task));
    }

    /** Runs a task now and after each pause. Any failure, even an {@link Error}, goes to {@code failed}, and the runs continue. */
    public static ScheduledExecutorService repeating(
            String name, long pauseMillis, Runnable task, Consumer<Throwable> failed) {
        ScheduledExecutorService thread = Executors.newSingleThreadScheduledExecutor(work -> daemon(name, work));
        Future<?> unused = thread.scheduleWithFixedDelay(
                () -> {
                    try {
                        task.run();
                    } catch (RuntimeException | Error e) {
                        failed.accept(e);
                    }
                },
                0,
                pauseMillis,
                TimeUnit.MILLISECONDS);
        return thread;
    }

    /** Work on files. */
    public interface FileWork {
        void run() throws IOException;
    }

    /** Work on files that returns a result. */
    public interface FileQuestion<T> {
        T answer() throws IOException;
    }

    public static CompletableFuture<?> run(FileWork work) {
        return supply(() -> {
            work.run();
            return true;
        });
    }

    public static <T> CompletableFuture<T> supply(FileQuestion<T> work) {
        return supply(work, DEFAULT);
    }

    /** The future fails if the executor has been shut down. */
    public static <T> CompletableFuture<T> supply(FileQuestion<T> work, Executor executor) {
        return CompletableFuture.completedFuture(work)
                .thenApplyAsync(
                        question -> {
                            try {
                                return question.answer();
                            } catch (IOException e) {
                                throw new UncheckedIOException(e);
                            }
                        },
                        executor);
    }
}
