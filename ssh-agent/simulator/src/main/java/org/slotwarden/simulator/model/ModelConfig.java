package org.slotwarden.simulator.model;

import static org.slotwarden.protocol.text.Sizes.MIB;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.condor.CondorConfig;
import org.slotwarden.core.condor.Knob;
import org.slotwarden.core.condor.OvercommitConfig;
import org.slotwarden.core.condor.site.SiteLimit;
import org.slotwarden.protocol.model.Limit;
import org.slotwarden.protocol.wire.Wire;

/** HTCondor's configuration files on a simulated node: the site's, then ours, then any that the site reads later. */
public final class ModelConfig {
    private final Map<String, String> site;
    private final Map<String, String> later = new ConcurrentHashMap<>();
    private final Map<String, ToLongFunction<JsonNode>> meanings = new ConcurrentHashMap<>();
    volatile String ours = "";

    ModelConfig(Map<String, String> site) {
        this.site = site;
    }

    /** Sets a knob in a file that is read after ours, and so takes precedence. */
    public void override(String knob, String value) {
        later.put(knob, value);
    }

    /** Defines an expression's value, since the model cannot evaluate ClassAds. Every other expression is undefined. */
    public void define(String expression, ToLongFunction<JsonNode> meaning) {
        meanings.put(expression, meaning);
    }

    @Nullable
    Long evaluate(String expression, JsonNode ad) {
        String text =
                ad.has(expression) ? ad.get(expression).asText().replaceFirst("^/Expr\\((.*)\\)/$", "$1") : expression;
        ToLongFunction<JsonNode> meaning = meanings.get(text);
        return meaning == null ? null : meaning.applyAsLong(ad);
    }

    /** The kernel limit that HTCondor gives a job, or null. */
    @Nullable
    Limit limitFor(long requestMiB) {
        CondorConfig knobs = read();
        Long mib = switch (knobs.text(Knob.CGROUP_MEMORY_LIMIT_POLICY)) {
            case "hard" -> Long.valueOf(requestMiB);
            case "custom" ->
                evaluate(
                        knobs.text(SiteLimit.EXPRESSION),
                        Wire.JSON.createObjectNode().put("Memory", requestMiB));
            default -> null;
        };
        return mib == null ? null : new Limit(mib * MIB);
    }

    public CondorConfig read() {
        return readWith("");
    }

    CondorConfig readWith(String moreOfOurs) {
        Map<String, String> values = new HashMap<>(site);
        for (String line : (ours + moreOfOurs).lines().toList()) {
            String memory = values.getOrDefault("MEMORY", values.getOrDefault("DETECTED_MEMORY", ""));
            values.putAll(CondorConfig.parse(line.replace(OvercommitConfig.SITE_MEMORY, memory))
                    .values());
        }
        values.putAll(later);
        return new CondorConfig(values);
    }

    String origin(String knob) {
        return later.containsKey(knob) ? "/etc/condor/condor_config.local, line 1" : "/etc/condor/config.d";
    }
}
