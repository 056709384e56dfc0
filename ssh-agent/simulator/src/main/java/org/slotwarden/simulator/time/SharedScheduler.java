package org.slotwarden.simulator.time;

import java.util.Arrays;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicInteger;
import org.slotwarden.daemon.runtime.Lane;
import org.slotwarden.daemon.runtime.Scheduler;
import org.slotwarden.daemon.runtime.ThreadScheduler;

/** Lanes for any number of agents, on a few threads. It suits the model, where nothing blocks. */
public final class SharedScheduler implements Scheduler, AutoCloseable {
    private final ScheduledThreadPoolExecutor[] threads;
    private final AtomicInteger lanes = new AtomicInteger();
    private final Scheduler clock = new ThreadScheduler();

    public SharedScheduler(int threadCount) {
        threads = new ScheduledThreadPoolExecutor[threadCount];
        Arrays.setAll(
                threads,
                i -> new ScheduledThreadPoolExecutor(
                        1,
                        task -> ThreadScheduler.daemon("simulator-" + i, task),
                        new ThreadPoolExecutor.DiscardPolicy()));
    }

    @Override
    public Lane lane(String name) {
        return ThreadScheduler.laneOn(name, threads[Math.floorMod(lanes.getAndIncrement(), threads.length)]);
    }

    @Override
    public long epochMillis() {
        return clock.epochMillis();
    }

    @Override
    public long steadyMillis() {
        return clock.steadyMillis();
    }

    @Override
    public void close() {
        for (ScheduledThreadPoolExecutor thread : threads) thread.shutdownNow();
    }
}
