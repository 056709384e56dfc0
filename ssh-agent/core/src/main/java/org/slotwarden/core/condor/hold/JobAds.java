package org.slotwarden.core.condor.hold;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import org.slotwarden.core.condor.JobMatch;
import org.slotwarden.core.policy.HoldCode;

/** Reads the startd's own copies of job ads. A job can edit its .job.ad, but not these copies. */
public final class JobAds {
    /** Owners control an ad's size. Parsing stops at a larger ad, and the jobs not yet read get hold code 34. */
    private static final int MAX_AD_CHARS = 2 << 20;

    private static final int MAX_NAMED = 50;
    private static final int MAX_CONSTANT_CHARS = 200;
    private static final JsonFactory JSON = JsonFactory.builder()
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxStringLength(MAX_AD_CHARS)
                    .build())
            .build();

    private JobAds() {}

    /** Selects these jobs' slots, or all slots if there are many jobs, because a command argument's length is limited. */
    public static String constraint(Collection<String> globalJobIds) {
        return globalJobIds.size() > MAX_NAMED
                ? "true"
                : globalJobIds.stream()
                        .map(id -> JobMatch.of("GlobalJobId", id))
                        .collect(joining(" || "));
    }

    /**
     * The hold code that each job's rules wait for, by GlobalJobId. A job that has left the node has no entry.
     *
     * @param snapshot the output of {@code condor_status -direct HOST -snapshot -json}, which is empty with no slots
     */
    public static Map<String, HoldCode> awaitedCodes(InputStream snapshot, Collection<String> globalJobIds)
            throws IOException {
        Map<String, HoldCode> codes = new HashMap<>();
        // Decode with a Reader: HTCondor passes on an owner's invalid UTF-8, which Jackson would reject.
        try (JsonParser parser = JSON.createParser(new InputStreamReader(snapshot, UTF_8))) {
            try {
                for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
                    if (token != JsonToken.START_OBJECT) continue;
                    Map<String, String> ad = attributes(parser);
                    String id = ad.get("globaljobid");
                    if (id != null && "Slot.Claim".equals(ad.get("mytype"))) codes.put(id, awaited(ad));
                }
            } catch (StreamConstraintsException tooLarge) {
                globalJobIds.forEach(id -> codes.putIfAbsent(id, HoldCode.OUT_OF_MEMORY));
                snapshot.transferTo(OutputStream.nullOutputStream());
            }
        }
        return codes;
    }

    /** Keyed by lower-case name. A list or a nested ad is flattened to its values, separated by spaces. */
    private static Map<String, String> attributes(JsonParser parser) throws IOException {
        Map<String, String> ad = new HashMap<>();
        long chars = 0;
        while (parser.nextToken() == JsonToken.FIELD_NAME) {
            String name = parser.currentName().toLowerCase(Locale.ROOT);
            StringJoiner value = new StringJoiner(" ");
            int depth = 0;
            do {
                JsonToken token = parser.nextToken();
                depth += token.isStructStart() ? 1 : token.isStructEnd() ? -1 : 0;
                if (token.isScalarValue()) value.add(parser.getText());
                if (chars + value.length() > MAX_AD_CHARS) throw new StreamConstraintsException("too large");
            } while (depth > 0);
            chars += name.length() + value.length();
            ad.put(name, value.toString());
        }
        return ad;
    }

    private static HoldCode awaited(Map<String, String> ad) {
        List<String> expressions = new ArrayList<>();
        List<String> transforms = new ArrayList<>();
        Map<String, String> constants = new HashMap<>();
        ad.forEach((name, value) -> {
            if (name.startsWith("transformbody_")) transforms.add(value);
            else if (value.startsWith("/Expr(")) expressions.add(name + " " + value);
            else if (value.length() <= MAX_CONSTANT_CHARS) constants.put(name, value);
        });
        return ReleaseRules.awaited(expressions, transforms, constants);
    }
}
