package org.slotwarden.protocol.model;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A node's policy, kept as a JSON document so that an older client preserves a newer agent's keys.
 *
 * @param sinceMillis when this revision was made, if that is known
 * @param override set while a temporary change is in force
 */
public record PolicyState(
        long revision,
        JsonNode policy,
        @Nullable Long sinceMillis,
        @Nullable Expiry override) {
    /**
     * @param untilMillis when the last temporarily changed key expires
     * @param keys when each key expires
     * @param policy what is in force afterwards
     */
    public record Expiry(long untilMillis, Map<String, Long> keys, JsonNode policy) {}

    /** Whether configuration management owns the policy. */
    public boolean managed() {
        return policy.path("managed").asBoolean();
    }

    /** The policy without its temporary changes. */
    public JsonNode lasting() {
        return override == null ? policy : override.policy();
    }
}
