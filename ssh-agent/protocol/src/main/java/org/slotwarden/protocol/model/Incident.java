package org.slotwarden.protocol.model;

import org.jspecify.annotations.Nullable;

/** A finding's life. {@code resolvedMillis} is null while it is open. */
public record Incident(
        long id,
        long openedMillis,
        @Nullable Long resolvedMillis,
        Finding finding,
        @Nullable Acknowledgement acknowledged) {}
