package org.slotwarden.protocol.model;

import org.jspecify.annotations.Nullable;

/** A run's memory in whole MiB, for the roster. Null is unknown. */
public record Usage(
        @Nullable Long privateMiB,
        @Nullable Long sharedMiB,
        @Nullable Long cacheMiB,
        @Nullable Long swapMiB) {
    public static final Usage UNKNOWN = new Usage(null, null, null, null);
}
