package org.slotwarden.app.connect;

import java.util.concurrent.TimeUnit;
import org.slotwarden.app.threads.Deadline;

/** Does something once nothing has been heard for a time. A restart is one write, since a fleet restarts hundreds a second. */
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

    /** While the listener is busy, the silence is its own. */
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
