package org.slotwarden.daemon.runtime;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/** Runs tasks one at a time, so state that only one lane touches needs no lock. A task that throws is logged. */
public interface Lane extends Executor {
    /** Work that may fail for a reason outside the program. */
    interface Work<T> {
        T run() throws IOException;
    }

    void after(long delayMillis, Runnable task);

    default <T> CompletableFuture<T> supply(Work<T> work) {
        return CompletableFuture.supplyAsync(
                () -> {
                    try {
                        return work.run();
                    } catch (IOException e) {
                        throw new UncheckedIOException(e);
                    }
                },
                this);
    }

    @Override
    default void execute(Runnable task) {
        after(0, task);
    }

    /** Runs a task after a delay, and again a period after each run. */
    default void every(long delayMillis, long periodMillis, Runnable task) {
        after(delayMillis, () -> {
            try {
                task.run();
            } finally {
                every(periodMillis, periodMillis, task);
            }
        });
    }
}
