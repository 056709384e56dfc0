package org.slotwarden.simulator.time;

import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.function.BooleanSupplier;
import org.slotwarden.daemon.runtime.Lane;
import org.slotwarden.daemon.runtime.Scheduler;

/** A scheduler whose time passes only on request. Tasks run on the caller's thread, so a whole agent runs deterministically. */
public final class ManualScheduler implements Scheduler {
    private static final long START_EPOCH_MILLIS = 1_800_000_000_000L;

    private record Due(long atMillis, long order, Runnable task) {}

    private final PriorityQueue<Due> queue =
            new PriorityQueue<>(Comparator.comparingLong(Due::atMillis).thenComparingLong(Due::order));
    private final Map<String, Long> stalledUntilMillis = new HashMap<>();
    private long nowMillis;
    private long stepMillis;
    private long order;

    /** Shifts the wall clock without advancing steady time. */
    public void shiftWallClock(long millis) {
        stepMillis += millis;
    }

    /** Tasks submitted from now on to lanes of this name wait until this much time has passed. */
    public void stall(String lane, long millis) {
        stalledUntilMillis.put(lane, nowMillis + millis);
    }

    /** Advances time and runs the tasks that fall due. A task's exception propagates to the caller. */
    public void pass(long millis) {
        long until = nowMillis + millis;
        while (!queue.isEmpty() && queue.peek().atMillis() <= until) {
            Due due = queue.remove();
            nowMillis = due.atMillis();
            due.task().run();
        }
        nowMillis = until;
    }

    /** A view of this scheduler whose lanes run nothing while {@code alive} is false, as if the process had been killed. */
    public Scheduler whileAlive(BooleanSupplier alive) {
        return new Scheduler() {
            @Override
            public Lane lane(String name) {
                return (delayMillis, task) -> ManualScheduler.this.lane(name).after(delayMillis, () -> {
                    if (alive.getAsBoolean()) task.run();
                });
            }

            @Override
            public long epochMillis() {
                return ManualScheduler.this.epochMillis();
            }

            @Override
            public long steadyMillis() {
                return nowMillis;
            }
        };
    }

    @Override
    public Lane lane(String name) {
        return (delayMillis, task) -> queue.add(
                new Due(Math.max(nowMillis + delayMillis, stalledUntilMillis.getOrDefault(name, 0L)), order++, task));
    }

    @Override
    public long epochMillis() {
        return START_EPOCH_MILLIS + stepMillis + nowMillis;
    }

    @Override
    public long steadyMillis() {
        return nowMillis;
    }
}
