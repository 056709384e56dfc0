package org.slotwarden.daemon.runtime;

import java.util.concurrent.Executor;

/** Runs tasks one at a time, so state that only one lane touches needs no lock. A task that throws is logged. */
public interface Lane extends Executor {
    void after(long delayMillis, Runnable task);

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
