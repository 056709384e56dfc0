package org.slotwarden.app.threads;

import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** Does something that never blocks after a time, unless it is closed first. */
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
