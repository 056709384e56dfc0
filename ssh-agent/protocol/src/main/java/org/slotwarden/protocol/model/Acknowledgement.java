package org.slotwarden.protocol.model;

import org.jspecify.annotations.Nullable;

/** That an operator has seen an incident. */
public record Acknowledgement(
        long atMillis, Actor actor, @Nullable String note) {}
