package org.slotwarden.core.policy;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.closing.ClosingRule;
import org.slotwarden.core.condor.Knob;
import org.slotwarden.protocol.model.Fix;
import org.slotwarden.protocol.text.BadInputException;
import org.slotwarden.protocol.text.SizeInput;
import org.slotwarden.protocol.wire.Wire;

/** Reads and writes a policy as JSON. Reading is strict about meaning and lenient about spelling. */
public final class PolicyJson {
    public static final int FORMAT = 1;
    /** In a change, this prefix followed by a knob's name is a key that sets only that knob. */
    public static final String KNOB_PREFIX = "htcondor.";

    public static final String HOLD_CODE = "holdCode";
    public static final String SAFE_OVERCOMMIT = "safeOvercommit";
    public static final String CLOSE_ON = "closeOn";
    public static final String MANAGED = "managed";
    public static final String ONLY_THE_FILE = "\"managed\" is set only by a node's own policy file";
    public static final int MAX_BYTES = Wire.MAX_REQUEST_BYTES;
    private static final int MAX_OVERRIDES = 1000;

    private PolicyJson() {}

    /** Reads a policy file. Keys that it leaves out have their defaults. */
    public static Policy parse(byte[] text, String source) {
        if (text.length > MAX_BYTES)
            throw new BadInputException(
                    source + ": larger than " + (MAX_BYTES >> 10) + " KiB, so it is no policy file");
        Settings.Document document = Settings.Document.parse(text, source);
        return read(new Settings(document.root(), "", document::place));
    }

    /** Reads JSON that is already parsed, so errors have no line numbers. */
    public static Policy read(JsonNode policy) {
        return change(Policy.DEFAULT, policy);
    }

    /** The policy with some top-level keys or single knobs replaced. An empty value unsets a knob. */
    public static Policy change(Policy policy, JsonNode changes) {
        if (!(changes instanceof ObjectNode keys))
            throw new BadInputException("a policy change must be a JSON object, not " + changes);
        ObjectNode changed = write(policy);
        for (Map.Entry<String, JsonNode> key : keys.properties()) {
            if (!key.getKey().startsWith(KNOB_PREFIX))
                changed.set(key.getKey(), key.getValue().deepCopy());
        }
        for (Map.Entry<String, JsonNode> key : keys.properties()) {
            if (key.getKey().startsWith(KNOB_PREFIX) && changed.get("htcondor") instanceof ObjectNode knobs)
                knobs.set(
                        key.getKey().substring(KNOB_PREFIX.length()),
                        "".equals(key.getValue().textValue()) ? NullNode.getInstance() : key.getValue());
        }
        return read(new Settings(changed, "", pointer -> ""));
    }

    private static Policy read(Settings settings) {
        Policy defaults = Policy.DEFAULT;
        settings.whole("format", FORMAT, FORMAT);
        Rule rule = rule(settings, null, null).over(defaults.rule());
        List<RuleOverride> overrides = new ArrayList<>();
        for (Settings entry : settings.list("overrides", MAX_OVERRIDES)) {
            RuleOverride override = rule(entry, entry.name("owner"), entry.name("group"));
            entry.refuseOthers();
            if (override.owner() == null && override.group() == null)
                throw entry.error("an override needs an \"owner\" or a \"group\"");
            overrides.add(override);
        }
        Settings htcondor = settings.object("htcondor");
        Map<Knob, String> knobs = new EnumMap<>(Knob.class);
        for (Knob knob : Knob.values()) {
            String value = htcondor.parsed(knob.name(), knob::parse, knob.expected());
            if (value != null) knobs.put(knob, value);
        }
        Policy policy = new Policy(
                rule,
                List.copyOf(overrides),
                requireNonNullElse(settings.size("nodeReserve"), defaults.nodeReserveBytes()),
                requireNonNullElse(settings.number("nodeReservePercent", 0, 50), defaults.nodeReservePercent()),
                requireNonNullElse(settings.flag("requeueWhenShort"), defaults.requeueWhenShort()),
                requireNonNullElse(settings.flag("allowRequeues"), defaults.allowRequeues()),
                requireNonNullElse(settings.whole("maxEndingsPerHour", 0, 10_000), defaults.maxEndingsPerHour()),
                requireNonNullElse(settings.whole("holdTimeoutSeconds", 10, 3600), defaults.holdTimeoutSeconds()),
                requireNonNullElse(
                        settings.parsed(HOLD_CODE, HoldCode::parse, "auto, 34, 102 or 9001"), defaults.holdCode()),
                requireNonNullElse(settings.number("overcommitRatio", 1, 10), defaults.overcommitRatio()),
                requireNonNullElse(settings.number(SAFE_OVERCOMMIT, 1, 4), defaults.safeOvercommit()),
                requireNonNullElse(settings.whole("heldFloodJobs", 100, 100_000_000), defaults.heldFloodJobs()),
                settings.choices("automaticFixes", Fix.HARMLESS),
                closeOn(settings),
                requireNonNullElse(settings.whole("maxClosedPercent", 1, 100), defaults.maxClosedPercent()),
                Collections.unmodifiableMap(knobs),
                requireNonNullElse(settings.flag(MANAGED), false));
        htcondor.refuseOthers();
        settings.refuseOthers();
        return policy;
    }

    private static List<String> closeOn(Settings settings) {
        String recommended = "recommended";
        List<String> named = settings.choices(
                CLOSE_ON,
                Stream.concat(Stream.of(recommended), ClosingRule.ALLOWED.stream())
                        .toList());
        return ClosingRule.ALLOWED.stream()
                .filter(kind ->
                        named.contains(kind) || (named.contains(recommended) && ClosingRule.RECOMMENDED.contains(kind)))
                .toList();
    }

    /** A factor below 1 would hold jobs that stay within what they were given. */
    private static RuleOverride rule(Settings settings, @Nullable String owner, @Nullable String group) {
        return new RuleOverride(
                owner,
                group,
                settings.choice("mode", Mode.class),
                settings.choice("limitBase", LimitBase.class),
                settings.number("factor", 1, 100),
                settings.size("allowance"),
                settings.size("allowancePerCore"),
                settings.whole("graceSeconds", 0, 86_400),
                settings.choice("swap", SwapRule.class));
    }

    public static ObjectNode write(Policy policy) {
        ObjectNode json = Wire.JSON.createObjectNode().put("format", FORMAT);
        if (policy.managed()) json.put(MANAGED, true);
        json.setAll(write(policy.rule()));
        json.put("nodeReserve", SizeInput.format(policy.nodeReserveBytes()))
                .put("nodeReservePercent", policy.nodeReservePercent())
                .put("requeueWhenShort", policy.requeueWhenShort())
                .put("allowRequeues", policy.allowRequeues())
                .put("maxEndingsPerHour", policy.maxEndingsPerHour())
                .put("holdTimeoutSeconds", policy.holdTimeoutSeconds())
                .put("overcommitRatio", policy.overcommitRatio())
                .put("heldFloodJobs", policy.heldFloodJobs())
                .put(HOLD_CODE, policy.holdCode().label())
                .put(SAFE_OVERCOMMIT, policy.safeOvercommit());
        policy.automaticFixes().forEach(json.putArray("automaticFixes")::add);
        policy.closeOn().forEach(json.putArray(CLOSE_ON)::add);
        json.put("maxClosedPercent", policy.maxClosedPercent());
        ArrayNode overrides = json.putArray("overrides");
        policy.overrides().forEach(override -> write(overrides.addObject(), override));
        ObjectNode knobs = json.putObject("htcondor");
        policy.knobs().forEach((knob, value) -> knobs.set(knob.name(), knob.toJson(value)));
        return json;
    }

    static ObjectNode write(Rule rule) {
        ObjectNode json = Wire.JSON.createObjectNode();
        write(
                json,
                new RuleOverride(
                        null,
                        null,
                        rule.mode(),
                        rule.base(),
                        rule.factor(),
                        rule.allowanceBytes(),
                        rule.allowancePerCoreBytes(),
                        rule.graceSeconds(),
                        rule.swap()));
        return json;
    }

    private static void write(ObjectNode json, RuleOverride rule) {
        if (rule.owner() != null) json.put("owner", rule.owner());
        if (rule.group() != null) json.put("group", rule.group());
        if (rule.mode() != null) json.put("mode", rule.mode().label());
        if (rule.limitBase() != null)
            json.put("limitBase", rule.limitBase().name().toLowerCase(Locale.ROOT));
        if (rule.factor() != null) json.put("factor", rule.factor());
        if (rule.allowanceBytes() != null) json.put("allowance", SizeInput.format(rule.allowanceBytes()));
        if (rule.allowancePerCoreBytes() != null)
            json.put("allowancePerCore", SizeInput.format(rule.allowancePerCoreBytes()));
        if (rule.graceSeconds() != null) json.put("graceSeconds", rule.graceSeconds());
        if (rule.swap() != null) json.put("swap", rule.swap().name().toLowerCase(Locale.ROOT));
    }
}
