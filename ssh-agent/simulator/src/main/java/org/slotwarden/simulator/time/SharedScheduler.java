package org.slotwarden.simulator.time;

import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.DelayQueue;
import java.util.concurrent.Delayed;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.slotwarden.daemon.runtime.Lane;
import org.slotwarden.daemon.runtime.Log;
import org.slotwarden.daemon.runtime.Scheduler;
import org.slotwarden.daemon.runtime.ThreadScheduler;

/** Runs the lanes of many agents on a few threads, which works because the model never blocks. Tests can advance the clock. */
public final class SharedScheduler implements Scheduler, InstantSource, AutoCloseable {
    private static final long SKIP_STEP_MILLIS = 100;

    private final Scheduler system = new ThreadScheduler();
    private final List<DelayQueue<Task>> queues = new ArrayList<>();
    private final List<Thread> threads = new ArrayList<>();
    private final AtomicInteger lanes = new AtomicInteger();
    private final AtomicLong submitted = new AtomicLong();
    private final AtomicLong skippedMillis = new AtomicLong();
    private volatile boolean closed;

    private final class Task implements Delayed {
        private final long dueMillis;
        private final long order = submitted.getAndIncrement();
        private final String lane;
        private final Runnable work;

        Task(long dueMillis, String lane, Runnable work) {
            this.dueMillis = dueMillis;
            this.lane = lane;
            this.work = work;
        }

        @Override
        public long getDelay(TimeUnit unit) {
            return unit.convert(dueMillis - steadyMillis(), TimeUnit.MILLISECONDS);
        }

        @Override
        public int compareTo(Delayed delayed) {
            Task other = (Task) delayed;
            return dueMillis != other.dueMillis
                    ? Long.compare(dueMillis, other.dueMillis)
                    : Long.compare(order, other.order);
        }
    }

    public SharedScheduler(int threadCount) {
        for (int i = 0; i < threadCount; i++) {
            DelayQueue<Task> queue = new DelayQueue<>();
            queues.add(queue);
            threads.add(ThreadScheduler.daemon("simulator-" + i, () -> serve(queue)));
        }
        threads.forEach(Thread::start);
    }

    private void serve(DelayQueue<Task> queue) {
        try {
            while (!closed) {
                Task task = queue.take();
                try {
                    task.work.run();
                } catch (RuntimeException | Error e) {
                    Log.bug(task.lane, e);
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    @Override
    public Lane lane(String name) {
        DelayQueue<Task> queue = queues.get(Math.floorMod(lanes.getAndIncrement(), queues.size()));
        return (delayMillis, work) -> {
            if (!closed) queue.add(new Task(steadyMillis() + delayMillis, name, work));
        };
    }

    /** Lets this much time pass as fast as the tasks that fall due in it can run. */
    public void skip(long millis) {
        for (long passed = 0; passed < millis; passed += SKIP_STEP_MILLIS) {
            skippedMillis.addAndGet(SKIP_STEP_MILLIS);
            List<CompletableFuture<Boolean>> caughtUp = new ArrayList<>();
            for (DelayQueue<Task> queue : queues) {
                CompletableFuture<Boolean> reached = new CompletableFuture<>();
                caughtUp.add(reached.orTimeout(1, TimeUnit.MINUTES));
                queue.add(new Task(steadyMillis(), "skip", () -> reached.complete(true)));
                // A DelayQueue wakes its thread only for a new first element.
                queue.add(new Task(-1, "skip", () -> {}));
            }
            caughtUp.forEach(CompletableFuture::join);
        }
    }

    @Override
    public long epochMillis() {
        return system.epochMillis() + skippedMillis.get();
    }

    @Override
    public long steadyMillis() {
        return system.steadyMillis() + skippedMillis.get();
    }

    @Override
    public Instant instant() {
        return Instant.ofEpochMilli(epochMillis());
    }

    @Override
    public void close() {
        closed = true;
        threads.forEach(Thread::interrupt);
    }
}
