package org.slotwarden.app.connect;

import java.util.concurrent.TimeUnit;
import org.slotwarden.app.threads.Deadline;

/**
 * Runs an action after a period of silence. {@link #restart} schedules nothing, since a fleet calls it hundreds of times a second.
 */
final class SilenceTimer implements AutoCloseable {
    private final long limitMillis;
    private final Runnable action;
    private volatile long heardNanos = System.nanoTime();
    private volatile boolean paused;
    private volatile boolean passed;
    private volatile boolean closed;

    /** @param action must not block */
    SilenceTimer(long limitMillis, Runnable action) {
        this.limitMillis = limitMillis;
        this.action = action;
        check();
    }

    private void check() {
        if (closed) return;
        long leftMillis = limitMillis - (paused ? 0 : TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - heardNanos));
        if (leftMillis > 0) {
            Deadline unused = new Deadline(leftMillis, this::check);
            return;
        }
        passed = true;
        action.run();
    }

    /** Stops timing while the listener is busy, since no input is read then. */
    void pause() {
        paused = true;
    }

    void restart() {
        heardNanos = System.nanoTime();
        paused = false;
    }

    boolean passed() {
        return passed;
    }

    @Override
    public void close() {
        closed = true;
    }
}
