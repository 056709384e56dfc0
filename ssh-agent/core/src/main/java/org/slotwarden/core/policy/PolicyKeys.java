package org.slotwarden.core.policy;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.util.List;
import java.util.Map;
import org.slotwarden.core.condor.Knob;
import org.slotwarden.protocol.model.PolicyRevision;
import org.slotwarden.protocol.model.PolicyState;
import org.slotwarden.protocol.text.BadInputException;
import org.slotwarden.protocol.wire.Wire;

/**
 * Policy documents as flat keys, in which a knob is {@code htcondor.NAME}. A change is some of those keys. Keys from a later
 * release pass through. Values compare as written, so both sides must have come from {@link PolicyJson#write}.
 */
public final class PolicyKeys {
    /** The value that unsets a knob. */
    public static final JsonNode UNSET = TextNode.valueOf("");

    /** One key's change, in words. */
    public record Difference(String key, String before, String after) {
        public String describe() {
            return key + " from " + before + " to " + after;
        }
    }

    private PolicyKeys() {}

    /** Every setting, and every knob, set or not. A policy that was stored before a setting existed has that setting's default. */
    public static ObjectNode of(JsonNode policy) {
        ObjectNode keys = PolicyJson.write(Policy.DEFAULT);
        policy.properties().forEach(key -> keys.set(key.getKey(), key.getValue()));
        keys.remove(List.of("format", PolicyJson.MANAGED, "htcondor"));

        for (Knob knob : Knob.values()) keys.set(PolicyJson.KNOB_PREFIX + knob, UNSET);
        policy.path("htcondor")
                .properties()
                .forEach(knob -> keys.set(PolicyJson.KNOB_PREFIX + knob.getKey(), knob.getValue()));
        return keys;
    }

    public static ObjectNode of(Policy policy) {
        return of(PolicyJson.write(policy));
    }

    /** Validates keys that a user typed, and returns them as a node would write them. */
    public static ObjectNode canonical(ObjectNode typed) {
        if (typed.has(PolicyJson.MANAGED)) throw new BadInputException(PolicyJson.ONLY_THE_FILE);
        return of(PolicyJson.read(typed)).retain(named(typed));
    }

    /** The keys that a change sets. */
    static List<String> named(JsonNode changes) {
        return of(Policy.DEFAULT).properties().stream()
                .map(Map.Entry::getKey)
                .filter(key -> changes.has(key) || (changes.has("htcondor") && key.startsWith(PolicyJson.KNOB_PREFIX)))
                .toList();
    }

    /**
     * The change that reverts to an earlier revision. Never restores a temporary change, and ends only temporary changes made after
     * that revision.
     */
    public static ObjectNode back(PolicyRevision now, PolicyRevision earlier) {
        JsonNode lasting = requireNonNullElse(earlier.lasting(), earlier.policy());
        return values(
                lasting,
                missing(now.policy(), of(earlier.policy()))
                        .setAll(missing(requireNonNullElse(now.lasting(), now.policy()), of(lasting))));
    }

    /** The wanted keys whose values differ on the node, now or once the node's temporary changes have expired. */
    public static ObjectNode missing(PolicyState node, JsonNode wanted) {
        return missing(node.policy(), wanted).setAll(missing(node.lasting(), wanted));
    }

    /** Reads KEY=VALUE arguments. A {@link Preset} among them supplies the keys that are not given explicitly. */
    public static ObjectNode typed(List<String> settings) {
        ObjectNode changes = Wire.JSON.createObjectNode();
        for (String setting : settings) {
            String[] parts = setting.split("=", 2);
            if (parts.length < 2) throw new BadInputException("expected KEY=VALUE, not \"" + setting + "\"");
            String key = parts[0].strip();
            String value = parts[1].strip();
            if (changes.has(key)) throw new BadInputException(key + " is given twice");
            try {
                changes.set(
                        key,
                        value.startsWith("[") || value.startsWith("{")
                                ? Wire.JSON.readTree(value)
                                : TextNode.valueOf(value));
            } catch (JsonProcessingException e) {
                throw new BadInputException(key + " is " + value + "; that is not valid JSON");
            }
        }
        JsonNode preset = changes.remove(Preset.KEY);
        return preset == null ? changes : Preset.named(preset.asText()).keys().setAll(changes);
    }

    /** The wanted keys whose values differ in the policy. A key that the policy lacks counts as having its default. */
    public static ObjectNode missing(JsonNode policy, JsonNode wanted) {
        ObjectNode has = values(policy, wanted);
        ObjectNode missing = Wire.JSON.createObjectNode();
        for (Map.Entry<String, JsonNode> key : wanted.properties()) {
            if (!key.getValue().toString().equals(has.path(key.getKey()).toString()))
                missing.set(key.getKey(), key.getValue());
        }
        return missing;
    }

    /** The policy's values for the keys of a change. Applying these values undoes the change. */
    public static ObjectNode values(JsonNode policy, JsonNode change) {
        ObjectNode all = of(policy);
        ObjectNode values = Wire.JSON.createObjectNode();
        change.fieldNames().forEachRemaining(key -> values.set(key, all.has(key) ? all.get(key) : UNSET));
        return values;
    }

    public static List<Difference> differences(JsonNode policy, JsonNode wanted) {
        ObjectNode before = values(policy, wanted);
        return missing(policy, wanted).properties().stream()
                .map(key -> new Difference(
                        key.getKey().replace(PolicyJson.KNOB_PREFIX, ""),
                        words(before.path(key.getKey())),
                        words(key.getValue())))
                .toList();
    }

    /** The differences in one line; empty if there are none. */
    public static String describe(JsonNode policy, JsonNode wanted) {
        return differences(policy, wanted).stream().map(Difference::describe).collect(joining(", "));
    }

    private static String words(JsonNode value) {
        if (value.equals(UNSET)) return "the site's value";
        if (value.isObject())
            return value.properties().stream()
                    .map(key -> key.getKey() + " " + words(key.getValue()))
                    .collect(joining(", "));
        if (!value.isArray()) return text(value);
        return value.isEmpty()
                ? "none"
                : value.valueStream()
                        .limit(8)
                        .map(PolicyKeys::words)
                        .collect(joining("; ", "[", value.size() > 8 ? "; and " + (value.size() - 8) + " more]" : "]"));
    }

    /** A single value as one would type it. */
    public static String text(JsonNode value) {
        return value.isNumber() ? value.decimalValue().stripTrailingZeros().toPlainString() : value.asText();
    }
}
