package org.slotwarden.protocol.model;

import com.fasterxml.jackson.databind.JsonNode;

/** A node's policy. It stays a JSON document here, so that an older client carries a newer agent's keys unharmed. */
public record PolicyState(long revision, JsonNode policy) {}
