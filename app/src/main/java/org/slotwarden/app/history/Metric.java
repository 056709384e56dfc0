package org.slotwarden.app.history;

import java.util.Locale;
import org.jspecify.annotations.Nullable;
import org.slotwarden.protocol.text.Amounts;
import org.slotwarden.protocol.text.Sizes;

/** The figures of the pool's history, as the window and the report both name and print them. */
public enum Metric {
    REQUESTED("Memory requested", "requestedGiBHours"),
    USED("Memory used", "usedGiBHours"),
    JOBS("Jobs run", "jobs"),
    HOLDS("Holds", "holds"),
    KILLS("Kills", "kills"),
    HANGS("Hangs", "hangs"),
    CLOSED("Closed time", "closedHours");

    private final String title;
    private final String key;

    Metric(String title, String key) {
        this.title = title;
        this.key = key;
    }

    public String title() {
        return title;
    }

    /** The metric's name in JSON and CSV, including the unit. */
    public String key() {
        return key;
    }

    /** Null if no node counted this metric. */
    public @Nullable Double in(Counts counts) {
        if (knownNodeDays(counts) == 0) return null;
        return switch (this) {
            case REQUESTED -> Amounts.gibHours(counts.requestedMiBSeconds());
            case USED -> Amounts.gibHours(counts.usedMiBSeconds());
            case JOBS -> (double) counts.jobs();
            case HOLDS -> (double) counts.holds();
            case KILLS -> (double) counts.kills();
            case HANGS -> (double) counts.hangs();
            case CLOSED -> counts.closedSeconds() / 3600.0;
        };
    }

    int knownNodeDays(Counts counts) {
        return this == REQUESTED || this == USED || this == JOBS ? counts.nodeDays() : counts.countedNodeDays();
    }

    public String text(@Nullable Double value) {
        if (value == null) return "not known";
        String number = value < 10 && value % 1 != 0
                ? String.format(Locale.ROOT, "%.1f", value)
                : Sizes.count(Math.round(value));
        return number + (this == REQUESTED || this == USED ? " GiB-hours" : this == CLOSED ? " node-hours" : "");
    }
}
