package org.slotwarden.protocol.model;

import com.fasterxml.jackson.databind.JsonNode;
import org.jspecify.annotations.Nullable;

/**
 * A policy that a node has had.
 *
 * @param lasting the policy without its temporary changes; null if there were none
 * @param atMillis null for the node's initial policy
 * @param actor null if the agent made the revision, from the policy file or when a temporary change expired
 */
public record PolicyRevision(
        long revision,
        JsonNode policy,
        @Nullable JsonNode lasting,
        @Nullable Long atMillis,
        @Nullable Actor actor,
        @Nullable String reason) {}
