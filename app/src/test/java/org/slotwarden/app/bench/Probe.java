package org.slotwarden.app.bench;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import javafx.animation.Animation;
import javafx.animation.KeyFrame;
import javafx.animation.Timeline;
import javafx.application.Platform;
import javafx.scene.Scene;
import javafx.scene.control.TreeTableView;
import javafx.scene.control.skin.VirtualFlow;
import org.slotwarden.lab.bench.Table;

/**
 * Times the UI thread's tasks from outside: it posts an empty one every millisecond, and sees how long that waits. Tasks
 * that follow each other count as one, as do pauses for garbage and waits for the renderer. Waits under a millisecond are
 * left out, so that idle time does not thin the figures.
 */
final class Probe {
    /** In milliseconds. */
    record Result(int tasks, long median, long p99, long longest) {}

    private Probe() {}

    /** Waits, gathered over one stretch of time or several. */
    static final class Samples {
        private final List<Long> waits = new ArrayList<>();

        void take(long millis) throws Exception {
            for (long end = System.nanoTime() + millis * 1_000_000; System.nanoTime() - end < 0; Thread.sleep(1)) {
                CompletableFuture<Long> ran = new CompletableFuture<>();
                long posted = System.nanoTime();
                Platform.runLater(() -> ran.complete(System.nanoTime()));
                long micros = (ran.get(60, TimeUnit.SECONDS) - posted) / 1000;
                if (micros >= 1000) waits.add((micros + 999) / 1000);
            }
        }

        Result result() {
            return new Result(
                    waits.size(),
                    Table.percentile(waits, 50),
                    Table.percentile(waits, 99),
                    Table.percentile(waits, 100));
        }
    }

    /** Completes with the time of the first frame that is laid out with the condition true. For the UI thread. */
    static CompletableFuture<Long> onScreen(Scene scene, BooleanSupplier condition, LongSupplier clock) {
        CompletableFuture<Long> seen = new CompletableFuture<>();
        Runnable check = () -> {
            if (!seen.isDone() && condition.getAsBoolean()) seen.complete(clock.getAsLong());
        };
        scene.addPostLayoutPulseListener(check);
        return seen.orTimeout(60, TimeUnit.SECONDS)
                .whenCompleteAsync((at, failure) -> scene.removePostLayoutPulseListener(check), Platform::runLater);
    }

    /** Scrolls up and down by three rows, twenty times a second. For the UI thread. */
    static Timeline scrolling(TreeTableView<?> table) {
        AtomicInteger steps = new AtomicInteger();
        Timeline wheel = new Timeline(new KeyFrame(
                javafx.util.Duration.millis(50),
                event -> ((VirtualFlow<?>) table.lookup(".virtual-flow"))
                        .scrollPixels(steps.getAndIncrement() / 600 % 2 == 0 ? 78 : -78)));
        wheel.setCycleCount(Animation.INDEFINITE);
        wheel.play();
        return wheel;
    }
}
