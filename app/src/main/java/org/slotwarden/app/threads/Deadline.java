package org.slotwarden.app.threads;

import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** Runs an action after a delay, unless the deadline is closed first. The action must not block. */
public final class Deadline implements AutoCloseable {
    private static final ScheduledThreadPoolExecutor TIMER =
            new ScheduledThreadPoolExecutor(1, task -> Background.daemon("deadlines", task));

    static {
        TIMER.setRemoveOnCancelPolicy(true);
    }

    private final Future<?> task;
    private volatile boolean passed;

    public Deadline(long millis, Runnable action) {
        task = TIMER.schedule(
                () -> {
                    passed = true;
                    action.run();
                },
                millis,
                TimeUnit.MILLISECONDS);
    }

    public boolean passed() {
        return passed;
    }

    @Override
    public void close() {
        task.cancel(false);
    }
}
