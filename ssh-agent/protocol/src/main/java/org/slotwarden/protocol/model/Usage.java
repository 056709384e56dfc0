package org.slotwarden.protocol.model;

import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slotwarden.protocol.text.Sizes;

/**
 * A run's memory in whole MiB, for the roster. Null is unknown.
 *
 * @param sharedMiB with locked file pages, so that private + shared is what the job uses
 * @param figures by {@link Figure#key}, each in its own unit; null if all are zero or unknown
 */
public record Usage(
        @Nullable Long privateMiB,
        @Nullable Long sharedMiB,
        @Nullable Long cacheMiB,
        @Nullable Long swapMiB,
        @Nullable Map<String, Long> figures) {
    public static final Usage UNKNOWN = new Usage(null, null, null, null);

    /** A console keeps a Usage for every job in the pool, and {@code Map.copyOf} gives the most compact map. */
    public Usage {
        if (figures != null) figures = Map.copyOf(figures);
    }

    public Usage(@Nullable Long privateMiB, @Nullable Long sharedMiB, @Nullable Long cacheMiB, @Nullable Long swapMiB) {
        this(privateMiB, sharedMiB, cacheMiB, swapMiB, null);
    }

    /** @param sharedBytes without locked file pages, which are among the figures */
    public static Usage ofBytes(
            @Nullable Long privateBytes,
            @Nullable Long sharedBytes,
            @Nullable Long cacheBytes,
            @Nullable Long swapBytes,
            @Nullable Map<String, Long> figures) {
        return new Usage(
                mib(privateBytes),
                sharedBytes == null ? null : mib(sharedBytes + Figure.LOCKED.in(figures)),
                mib(cacheBytes),
                mib(swapBytes),
                Figure.collect(figure -> figure.unit().rounded(figure.in(figures))));
    }

    private static @Nullable Long mib(@Nullable Long bytes) {
        return bytes == null ? null : Sizes.wholeMiB(bytes);
    }
}
