package org.slotwarden.protocol.model;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slotwarden.protocol.text.Sizes;

/**
 * The per-job figures that are sent by key, in {@link SlotReport#figures} and {@link Usage#figures}. The console gives each a
 * column, a filter term and a line in a job's details. Keys consist of lower-case letters.
 */
public enum Figure {
    /** File pages that the job has locked in memory. */
    LOCKED("locked", "Locked", Unit.BYTES),
    /** Unreclaimable kernel memory of the job, if more than usual. */
    KERNEL("kernel", "Kernel", Unit.BYTES),
    /** How much the job's own memory grows in an hour, at the current rate. */
    GROWTH("growth", "Growth/h", Unit.BYTES),
    /** The time until the job reaches its limit, at the current rate of growth. */
    TO_LIMIT("tolimit", "To limit", Unit.SECONDS_LEFT),
    /** The cores that the job has kept busy in the last half minute. */
    CORES("cores", "Cores used", Unit.CENTICORES),
    CPUS("cpus", "Cores requested", Unit.COUNT);

    /** What a figure's whole numbers count. */
    public enum Unit {
        BYTES,
        COUNT,
        PERCENT,
        /** Hundredths of a core. An idle job reports 1, since zero means unknown. */
        CENTICORES,
        /** An absent figure means "never", not zero. */
        SECONDS_LEFT;

        public String text(long value) {
            if (this == CENTICORES) return String.format(Locale.ROOT, "%.1f", value / 100.0);
            if (this == SECONDS_LEFT) return Sizes.duration(value * 1000);
            return this == BYTES ? Sizes.brief(value) : Sizes.count(value) + (this == PERCENT ? " %" : "");
        }

        /** Whether an absent figure means zero, as opposed to unknown or not applicable. */
        public boolean absentIsZero() {
            return this != SECONDS_LEFT && this != CENTICORES;
        }

        /** For the roster: bytes to the nearest MiB. */
        long rounded(long value) {
            return this == BYTES ? Sizes.wholeMiB(value) * Sizes.MIB : value;
        }
    }

    private final String key;
    private final String title;
    private final Unit unit;

    Figure(String key, String title, Unit unit) {
        this.key = key;
        this.title = title;
        this.unit = unit;
    }

    /** The figures that are known and not zero, by key; null if there are none. */
    public static @Nullable Map<String, Long> collect(Function<Figure, @Nullable Long> values) {
        Map<String, Long> figures = null;
        for (Figure figure : values()) {
            Long value = values.apply(figure);
            if (value == null || value == 0) continue;
            if (figures == null) figures = new LinkedHashMap<>();
            figures.put(figure.key, value);
        }
        return figures == null ? null : Collections.unmodifiableMap(figures);
    }

    /** This figure's value in the map, or zero if absent. */
    public long in(@Nullable Map<String, Long> figures) {
        return figures == null ? 0 : figures.getOrDefault(key, 0L);
    }

    public String key() {
        return key;
    }

    public String title() {
        return title;
    }

    public Unit unit() {
        return unit;
    }
}
