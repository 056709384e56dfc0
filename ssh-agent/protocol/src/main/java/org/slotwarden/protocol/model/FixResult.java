package org.slotwarden.protocol.model;

/** What a fix did. A later {@code action.checked} event says whether the fix helped. */
public record FixResult(String summary) {}
