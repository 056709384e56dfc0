package org.slotwarden.protocol.model;

import com.fasterxml.jackson.databind.JsonNode;
import org.jspecify.annotations.Nullable;

/**
 * A policy that a node has had.
 *
 * @param lasting the policy without its overrides; null if it had none
 * @param atMillis null for the one that it began with
 * @param actor null if the agent made it, from its file or at the end of an override
 */
public record PolicyRevision(
        long revision,
        JsonNode policy,
        @Nullable JsonNode lasting,
        @Nullable Long atMillis,
        @Nullable Actor actor,
        @Nullable String reason) {}
