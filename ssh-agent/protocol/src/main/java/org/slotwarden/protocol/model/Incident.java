package org.slotwarden.protocol.model;

import org.jspecify.annotations.Nullable;

/** A finding from when it appears until it is resolved. {@code resolvedMillis} is null while the incident is open. */
public record Incident(
        long id,
        long openedMillis,
        @Nullable Long resolvedMillis,
        Finding finding,
        @Nullable Acknowledgement acknowledged) {}
