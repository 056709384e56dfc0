package org.slotwarden.protocol.model;

import org.jspecify.annotations.Nullable;

/** Records that an operator has seen an incident. */
public record Acknowledgement(
        long atMillis, Actor actor, @Nullable String note) {}
