package org.slotwarden.app.view.common;

import static java.util.Objects.requireNonNull;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import javafx.application.Platform;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.threads.Background;
import org.slotwarden.protocol.text.Causes;

/**
 * Computes a view's content off the UI thread, one result at a time, so that a burst of changes cannot flood the UI
 * thread. A result is dropped if other work has been asked for meanwhile. Use from the UI thread.
 */
public final class ViewRefresher<T> {
    private static final long LEAST_REST_NANOS = TimeUnit.MILLISECONDS.toNanos(80);
    private static final long MOST_REST_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** Receives a result. The flag is true for the first result of newly asked work, and false for a refresh. */
    public interface ResultListener<T> {
        void show(T result, boolean asked);
    }

    private final Executor worker;
    private final ResultListener<T> listener;
    private @Nullable Supplier<T> wanted;
    private @Nullable Supplier<T> shown;
    private boolean busy;
    private long restUntilNanos = System.nanoTime();

    public ViewRefresher(String name, ResultListener<T> listener) {
        worker = Background.serial(name);
        this.listener = listener;
    }

    public void ask(Supplier<T> work) {
        wanted = work;
        if (!busy) start(work);
    }

    /**
     * Reruns the last work on fresh data, and returns whether it started. Skipped while busy, and during a rest of four times
     * as long as the last result took to compute and show (80 ms to 1 s).
     */
    public boolean refresh() {
        if (busy || wanted == null || System.nanoTime() - restUntilNanos < 0) return false;
        start(wanted);
        return true;
    }

    /** Like {@link #refresh}, for a view that need not change more than once a second. */
    public void refreshSlowly() {
        if (System.nanoTime() - restUntilNanos > TimeUnit.MILLISECONDS.toNanos(900)) refresh();
    }

    private void start(Supplier<T> work) {
        busy = true;
        long startNanos = System.nanoTime();
        CompletableFuture<?> unused = CompletableFuture.supplyAsync(work, worker)
                .whenComplete((result, failure) -> Platform.runLater(() -> finish(work, result, failure, startNanos)));
    }

    private void finish(Supplier<T> work, T result, @Nullable Throwable failure, long startNanos) {
        busy = false;
        if (!work.equals(wanted)) {
            start(requireNonNull(wanted));
            return;
        }
        if (failure != null) throw new IllegalStateException(Causes.of(failure), failure);
        boolean asked = !work.equals(shown);
        shown = work;
        listener.show(result, asked);
        long now = System.nanoTime();
        restUntilNanos = now + Math.max(LEAST_REST_NANOS, Math.min(4 * (now - startNanos), MOST_REST_NANOS));
    }
}
