package org.slotwarden.daemon.runtime;

import java.util.concurrent.atomic.AtomicBoolean;

/** Schedules a task on a lane. However often the trigger is pulled, at most one run is waiting. */
public final class Trigger {
    private final AtomicBoolean waiting = new AtomicBoolean();
    private final Lane lane;
    private final Runnable run;

    public Trigger(Lane lane, Runnable task) {
        this.lane = lane;
        run = () -> {
            waiting.set(false);
            task.run();
        };
    }

    public void pull() {
        pullAfter(0);
    }

    public void pullAfter(long delayMillis) {
        if (!waiting.getAndSet(true)) lane.after(delayMillis, run);
    }
}
