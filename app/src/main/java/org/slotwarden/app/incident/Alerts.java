package org.slotwarden.app.incident;

import java.time.InstantSource;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slotwarden.protocol.model.Severity;

/** Decides when to notify: for new critical incidents that are not silenced, and at most once a minute. */
public final class Alerts {
    private static final long SPACING_MILLIS = 60_000;
    /** Older incidents, such as the backlog that a node sends on connecting, go to the feed without an alert. */
    private static final long FRESH_MILLIS = 300_000;

    /** @param others how many other incidents came since the last alert */
    public record Alert(FeedEntry latest, int others) {}

    private final Silences silences;
    private final InstantSource clock;
    private @Nullable Alert waiting;
    private long lastMillis;

    public Alerts(Silences silences, InstantSource clock) {
        this.silences = silences;
        this.clock = clock;
    }

    public void offer(FeedEntry entry) {
        if (entry.incident() && clock.millis() - entry.happenedMillis() < FRESH_MILLIS) raise(entry);
    }

    /** Like {@link #offer}, but regardless of the entry's age. */
    public synchronized void raise(FeedEntry entry) {
        if (entry.finding().severity() == Severity.CRITICAL && !silences.covers(entry))
            waiting = new Alert(entry, waiting == null ? 0 : waiting.others() + 1);
    }

    public synchronized Optional<Alert> takeDue() {
        Alert alert = waiting;
        if (alert == null || Math.abs(clock.millis() - lastMillis) < SPACING_MILLIS) return Optional.empty();
        waiting = null;
        lastMillis = clock.millis();
        return Optional.of(alert);
    }
}
