package org.slotwarden.app.pool;

import java.io.IOException;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.fleet.Fleet;
import org.slotwarden.app.ssh.RefusedException;
import org.slotwarden.app.threads.Background;
import org.slotwarden.protocol.text.Causes;

/** Keeps the fleet in step with the collectors of some pools, each on a thread of its own. No call blocks. */
public final class Pools implements AutoCloseable {
    private static final long PERIOD_SECONDS = 60;

    private final Fleet fleet;
    private final Supplier<Map<String, String>> groups;
    private final InstantSource clock;
    private final Map<String, Watch> watches = new ConcurrentSkipListMap<>();

    /** @param groups by node, the groups that the operator has chosen */
    public Pools(Fleet fleet, Supplier<Map<String, String>> groups, InstantSource clock) {
        this.fleet = fleet;
        this.groups = groups;
        this.clock = clock;
    }

    /** Completes with the number of nodes in the first answer. Polling continues even if the first query fails. */
    public synchronized CompletableFuture<Integer> add(Pool pool, boolean attended) {
        Watch old = watches.get(pool.host().name());
        if (old != null && old.pool.equals(pool)) return old.askNow();
        if (attended) fleet.login().askAgain();
        CompletableFuture<?> cleared = remove(pool.host().name());
        Watch watch = new Watch(pool);
        watches.put(pool.host().name(), watch);
        CompletableFuture<Integer> first = watch.next;
        CompletableFuture<?> unused =
                cleared.thenRun(Background.daemon("pool-" + pool.host().name(), watch::run)::start);
        return first;
    }

    /** Removes the pool and its nodes. */
    public CompletableFuture<?> remove(String name) {
        Watch watch = watches.remove(name);
        if (watch == null) return CompletableFuture.completedFuture(null);
        watch.stop();
        return CompletableFuture.runAsync(watch::clear);
    }

    public List<String> names() {
        return List.copyOf(watches.keySet());
    }

    public void askNow() {
        watches.values().forEach(watch -> {
            CompletableFuture<?> unused = watch.askNow();
        });
    }

    /** Why a pool's node list is out of date, or null. */
    public @Nullable String problem() {
        return watches.values().stream()
                .map(watch -> watch.problem)
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
    }

    @Override
    public void close() {
        watches.values().forEach(Watch::stop);
    }

    private final class Watch {
        final Pool pool;
        final PoolMembers members;
        final Semaphore wakeUp = new Semaphore(0);
        volatile CompletableFuture<Integer> next = new CompletableFuture<>();
        volatile @Nullable String problem;
        volatile boolean stopped;

        Watch(Pool pool) {
            this.pool = pool;
            members = new PoolMembers(pool, fleet);
        }

        void run() {
            try {
                while (!stopped) {
                    boolean refused = ask();
                    if (wakeUp.tryAcquire(refused ? Long.MAX_VALUE : PERIOD_SECONDS, TimeUnit.SECONDS))
                        wakeUp.drainPermits();
                }
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        }

        private boolean ask() {
            CompletableFuture<Integer> answer = next;
            next = new CompletableFuture<>();
            try {
                List<Collector.Node> nodes = Collector.ask(fleet.login(), pool.host());
                synchronized (this) {
                    if (!stopped) members.take(nodes, groups.get(), clock.millis());
                }
                problem = nodes.isEmpty() ? "The collector of " + pool.host().name() + " lists no node" : null;
                answer.complete(nodes.size());
                return false;
            } catch (IOException | RuntimeException | Error e) {
                problem = "The pool's list is not fresh. " + pool.host().name() + ": " + Causes.of(e);
                answer.completeExceptionally(e);
                return e instanceof RefusedException;
            }
        }

        CompletableFuture<Integer> askNow() {
            fleet.login().askAgain();
            CompletableFuture<Integer> answer = next;
            wakeUp.release();
            return answer;
        }

        void stop() {
            stopped = true;
            wakeUp.release();
        }

        synchronized void clear() {
            members.clear();
        }
    }
}
