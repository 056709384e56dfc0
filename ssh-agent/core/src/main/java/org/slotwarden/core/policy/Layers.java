package org.slotwarden.core.policy;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Collections;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.slotwarden.protocol.model.PolicyState;

/**
 * The lasting policy, and the policy in force, which differs only in the keys that have a temporary change.
 *
 * @param untilMillis by {@link PolicyKeys key}, when each temporary change expires
 */
public record Layers(Policy lasting, Policy inForce, Map<String, Long> untilMillis) {
    public static Layers of(Policy inForce, PolicyState.@Nullable Expiry override) {
        return override == null
                ? new Layers(inForce, inForce, Map.of())
                : new Layers(PolicyJson.read(override.policy()), inForce, override.keys());
    }

    /** Applies a lasting change, which ends any temporary change to the same keys. */
    public Layers changed(JsonNode changes) {
        Map<String, Long> left = new TreeMap<>(untilMillis);
        left.keySet().removeAll(PolicyKeys.named(changes));
        return overlay(PolicyJson.change(lasting, changes), inForce, left);
    }

    public Layers overridden(JsonNode changes, long endMillis) {
        Map<String, Long> more = new TreeMap<>(untilMillis);
        PolicyKeys.named(changes).forEach(key -> more.put(key, endMillis));
        return overlay(lasting, PolicyJson.change(inForce, changes), more);
    }

    /** Replaces the lasting policy. Temporary changes stay in force, since one may be all that keeps jobs from being held. */
    public Layers under(Policy newLasting) {
        return overlay(newLasting, inForce, untilMillis);
    }

    public Layers without(Set<String> expired) {
        Map<String, Long> left = new TreeMap<>(untilMillis);
        left.keySet().removeAll(expired);
        return overlay(lasting, inForce, left);
    }

    private static Layers overlay(Policy lasting, Policy values, Map<String, Long> untilMillis) {
        return new Layers(
                lasting, PolicyJson.change(lasting, PolicyKeys.of(values).retain(untilMillis.keySet())), untilMillis);
    }

    /** When the last temporary change ends; null with none. */
    public @Nullable Long endMillis() {
        return untilMillis.isEmpty() ? null : Collections.max(untilMillis.values());
    }

    public PolicyState.@Nullable Expiry override() {
        return untilMillis.isEmpty()
                ? null
                : new PolicyState.Expiry(Collections.max(untilMillis.values()), untilMillis, PolicyJson.write(lasting));
    }
}
