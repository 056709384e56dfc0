package org.slotwarden.lab;

import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** Bounded waits. */
public final class Await {
    private static final long POLL_MILLIS = 700;

    private Await() {}

    public static void until(String what, int seconds, BooleanSupplier condition) {
        value(what, seconds, () -> condition.getAsBoolean() ? Optional.of(true) : Optional.empty());
    }

    public static <T> T value(String what, int seconds, Supplier<Optional<T>> probe) {
        return value(what, seconds, POLL_MILLIS, probe);
    }

    public static <T> T value(String what, int seconds, long pollMillis, Supplier<Optional<T>> probe) {
        long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(seconds);
        while (true) {
            Optional<T> value = probe.get();
            if (value.isPresent()) return value.get();
            if (System.nanoTime() - deadline > 0) throw new AssertionError("waited " + seconds + " s for " + what);
            pause(pollMillis);
        }
    }

    public static void pause(long millis) {
        try {
            Thread.sleep(millis);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        }
    }
}
