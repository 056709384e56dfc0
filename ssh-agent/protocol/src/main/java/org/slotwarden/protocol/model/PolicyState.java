package org.slotwarden.protocol.model;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A node's policy. It stays a JSON document here, so that an older client carries a newer agent's keys unharmed.
 *
 * @param sinceMillis when this revision was made, if that is known
 * @param override set while this policy is only for a time
 */
public record PolicyState(
        long revision,
        JsonNode policy,
        @Nullable Long sinceMillis,
        @Nullable Expiry override) {
    /**
     * @param untilMillis when the last of the overridden keys expires
     * @param keys when each does
     * @param policy what is in force afterwards
     */
    public record Expiry(long untilMillis, Map<String, Long> keys, JsonNode policy) {}

    /** Whether configuration management owns it. */
    public boolean managed() {
        return policy.path("managed").asBoolean();
    }

    /** The policy without its override. */
    public JsonNode lasting() {
        return override == null ? policy : override.policy();
    }
}
