package org.slotwarden.protocol.model;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slotwarden.protocol.text.Sizes;

/**
 * The per-job figures that travel by key, in {@link SlotReport#figures} and {@link Usage#figures}. The console gives
 * each a column, a filter term and a line in a job's details. A key is of lower-case letters.
 */
public enum Figure {
    /** File pages that the job has locked in memory. */
    LOCKED("locked", "Locked", Unit.BYTES),
    /** What the kernel holds for the job and cannot reclaim, where that is more than usual. */
    KERNEL("kernel", "Kernel", Unit.BYTES),
    /** What the job's own memory gains in an hour, at its present rate. */
    GROWTH("growth", "Growth/h", Unit.BYTES),
    /** When it will reach its limit at that rate. */
    TO_LIMIT("tolimit", "To limit", Unit.SECONDS_LEFT),
    /** The cores that the job has kept busy in the last half minute. */
    CORES("cores", "Cores used", Unit.CENTICORES),
    CPUS("cpus", "Cores requested", Unit.COUNT);

    /** What a figure's whole numbers count. */
    public enum Unit {
        BYTES,
        COUNT,
        PERCENT,
        /** Hundredths of a core. An idle job has one, since zero stands for unknown. */
        CENTICORES,
        /** Where there is no such figure the time never comes, so it is not zero. */
        SECONDS_LEFT;

        public String text(long value) {
            if (this == CENTICORES) return String.format(Locale.ROOT, "%.1f", value / 100.0);
            if (this == SECONDS_LEFT) return Sizes.duration(value * 1000);
            return this == BYTES ? Sizes.brief(value) : Sizes.count(value) + (this == PERCENT ? " %" : "");
        }

        /** Whether a job that lacks the figure has none of it. Otherwise the figure is unknown, or does not apply. */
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

    /** By key, those that are known and not zero; null if there are none. */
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

    /** Zero if it is not among them. */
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
