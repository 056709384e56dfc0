package org.slotwarden.simulator.seeded;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.SplittableRandom;
import org.slotwarden.daemon.runtime.Lane;
import org.slotwarden.daemon.runtime.Scheduler;
import org.slotwarden.simulator.time.ManualScheduler;

/** One agent's lanes. Each keeps its own order, but they run in a random order among themselves, and stall at random. */
final class StallingScheduler implements Scheduler {
    /** The longest stalls. The enforcement loop waits for nothing but a CPU, and the journal for a disk. */
    static final long LOOP_MILLIS = 300;

    static final long DISK_MILLIS = 1500;
    static final long OTHER_MILLIS = 6000;

    /** Unwinds the task in which its agent has died. */
    static final class Crash extends Error {
        Crash() {
            super(null, null, false, false);
        }
    }

    private final Thread thread = Thread.currentThread();
    private final ManualScheduler time;
    private final Lane timer;
    private final SplittableRandom random;
    private final Runnable afterEach;
    private final List<StallingLane> ready = new ArrayList<>();
    private double stallChance;
    private boolean alive = true;
    private String running = "";

    StallingScheduler(ManualScheduler time, SplittableRandom random, double stallChance, Runnable afterEach) {
        this.time = time;
        this.random = random;
        this.stallChance = stallChance;
        this.afterEach = afterEach;
        timer = time.lane("timer");
    }

    private final class StallingLane implements Lane {
        final String name;
        final Deque<Runnable> due = new ArrayDeque<>();

        StallingLane(String name) {
            this.name = name;
        }

        @Override
        public void after(long delayMillis, Runnable task) {
            // A future's time limit fires on a real thread, long after the run.
            if (!alive || !Thread.currentThread().equals(thread)) return;
            timer.after(delayMillis, () -> {
                due.add(task);
                if (due.size() == 1) timer.after(stallMillis(), this::becomeReady);
            });
        }

        private long stallMillis() {
            return switch (name) {
                case "enforcer", "sampler" -> random.nextDouble() < stallChance / 8 ? random.nextLong(LOOP_MILLIS) : 0;
                case "journal" -> random.nextDouble() < stallChance ? random.nextLong(DISK_MILLIS) : 0;
                default -> random.nextDouble() < stallChance ? random.nextLong(OTHER_MILLIS) : 0;
            };
        }

        private void becomeReady() {
            ready.add(this);
            timer.execute(StallingScheduler.this::runOne);
        }
    }

    private void runOne() {
        if (!alive) return;
        StallingLane lane = ready.remove(random.nextInt(ready.size()));
        running = lane.name;
        try {
            lane.due.element().run();
        } catch (Crash crash) {
            return;
        }
        lane.due.remove();
        if (!lane.due.isEmpty()) lane.becomeReady();
        afterEach.run();
    }

    String runningLane() {
        return running;
    }

    boolean alive() {
        return alive;
    }

    void die() {
        alive = false;
    }

    void setStallChance(double chance) {
        stallChance = chance;
    }

    @Override
    public Lane lane(String name) {
        return new StallingLane(name);
    }

    @Override
    public long epochMillis() {
        return time.epochMillis();
    }

    @Override
    public long steadyMillis() {
        return time.steadyMillis();
    }
}
