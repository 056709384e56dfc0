package org.slotwarden.app.threads;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** The console's background threads, none of which keeps it from exiting. */
public final class Background {
    private Background() {}

    public static Thread daemon(String name, Runnable task) {
        Thread thread = new Thread(task, name);
        thread.setDaemon(true);
        return thread;
    }

    /** Runs tasks in order, on a thread that exists only while there are some. It rejects a backlog. */
    public static Executor serial(String name) {
        return new ThreadPoolExecutor(
                0, 1, 5, TimeUnit.SECONDS, new ArrayBlockingQueue<>(1024), task -> daemon(name, task));
    }

    /** Work on files. */
    public interface FileWork {
        void run() throws IOException;
    }

    /** The same, with a result. */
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
        return CompletableFuture.supplyAsync(() -> {
            try {
                return work.answer();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
    }
}
