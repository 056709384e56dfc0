package org.slotwarden.daemon.runtime;

import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** A thread for each lane, and the system's clocks. */
public final class ThreadScheduler implements Scheduler {
    private final long originNanos = System.nanoTime();

    @Override
    public Lane lane(String name) {
        ScheduledExecutorService thread = Executors.newSingleThreadScheduledExecutor(task -> daemon(name, task));
        return (delayMillis, task) -> {
            Future<?> unused = thread.schedule(
                    () -> {
                        try {
                            task.run();
                        } catch (RuntimeException
                                | Error e) { // The executor would hide the failure in an unread future.
                            Log.bug(name, e);
                        }
                    },
                    delayMillis,
                    TimeUnit.MILLISECONDS);
        };
    }

    /** A thread, not yet started, that does not keep the program alive. */
    public static Thread daemon(String name, Runnable task) {
        Thread thread = new Thread(task, name);
        thread.setDaemon(true);
        return thread;
    }

    @Override
    public long epochMillis() {
        return System.currentTimeMillis();
    }

    @Override
    public long steadyMillis() {
        return (System.nanoTime() - originNanos) / 1_000_000;
    }
}
