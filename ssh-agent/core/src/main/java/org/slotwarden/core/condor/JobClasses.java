package org.slotwarden.core.condor;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MappingIterator;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slotwarden.protocol.wire.Wire;

/** A job's class is its JobBatchName, or else the file name of its executable. */
public final class JobClasses {
    public static final String ATTRIBUTES = "GlobalJobId,JobBatchName,Cmd";
    private static final int MAX_NAME_CHARS = 64;

    private JobClasses() {}

    public static @Nullable String name(@Nullable String batchName, @Nullable String executable) {
        String name = batchName != null && !batchName.isBlank()
                ? batchName
                : executable == null ? "" : executable.substring(executable.lastIndexOf('/') + 1);
        return name.isBlank() ? null : name;
    }

    /**
     * By GlobalJobId.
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

    /** Cut to a length that a node can keep for 400 days. */
    static @Nullable String name(JsonNode ad) {
        String name = name(ad.path("JobBatchName").textValue(), ad.path("Cmd").textValue());
        return name == null
                ? null
                : name.substring(
                        0, name.offsetByCodePoints(0, Math.min(MAX_NAME_CHARS, name.codePointCount(0, name.length()))));
    }
}
