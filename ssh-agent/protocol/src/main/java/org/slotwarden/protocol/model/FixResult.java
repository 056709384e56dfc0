package org.slotwarden.protocol.model;

/** What a fix did. Whether that helped is a later event, {@code action.checked}. */
public record FixResult(String summary) {}
