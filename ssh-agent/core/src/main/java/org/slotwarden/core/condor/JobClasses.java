package org.slotwarden.core.condor;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MappingIterator;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slotwarden.protocol.wire.Wire;

/** Picks the name that best identifies which step of a workflow a job belongs to. */
public final class JobClasses {
    /** In order of preference. DAGMan gives all its nodes one batch name, and Galaxy's executables are all alike. */
    private static final List<String> BEST_FIRST = List.of("DAGNodeName", "JobBatchName", "JobDescription", "Cmd");

    static final String NAMES = String.join(",", BEST_FIRST);
    public static final String ATTRIBUTES = "GlobalJobId," + NAMES;
    private static final int MAX_NAME_CHARS = 128;

    /** A DAG node name that is only a serial number or a hash, as in generated DAGs. */
    private static final Pattern NUMBERED_NODE = Pattern.compile("(?i)(job|node|task)?[-_:.]?\\d+|\\p{XDigit}{32}");

    private JobClasses() {}

    /** Null if the ad has no name. Truncated, because a node stores class names for 400 days. */
    public static @Nullable String name(Function<String, @Nullable String> ad) {
        boolean numbered = NUMBERED_NODE
                .matcher(requireNonNullElse(ad.apply("DAGNodeName"), ""))
                .matches();
        for (String attribute : numbered ? BEST_FIRST.subList(2, 4) : BEST_FIRST) {
            String name = requireNonNullElse(ad.apply(attribute), "");
            if (attribute.equals("Cmd")) name = name.substring(name.lastIndexOf('/') + 1);
            if (!name.isBlank())
                return name.substring(
                        0, name.offsetByCodePoints(0, Math.min(MAX_NAME_CHARS, name.codePointCount(0, name.length()))));
        }
        return null;
    }

    /**
     * Job names by GlobalJobId.
     *
     * @param json the jobs' ads from {@code condor_status -snapshot -json}
     */
    public static Map<String, String> parse(String json) throws IOException {
        Map<String, String> names = new HashMap<>();
        try (MappingIterator<JsonNode> ads = Wire.JSON.readerFor(JsonNode.class).readValues(json)) {
            while (ads.hasNextValue()) {
                JsonNode ad = ads.nextValue();
                String id = StartdAds.text(ad, "GlobalJobId");
                String name = name(ad);
                if (id != null && name != null) names.put(id, name);
            }
        }
        return names;
    }

    static @Nullable String name(JsonNode ad) {
        return name(attribute -> ad.path(attribute).textValue());
    }
}
