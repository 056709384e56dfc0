package org.slotwarden.core.condor;

import static org.slotwarden.protocol.text.Sizes.MIB;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MappingIterator;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slotwarden.protocol.wire.Wire;

/**
 * What the startd says of its slots.
 *
 * @param version HTCondor's, such as "23.9.6"
 */
public record StartdAds(List<Job> jobs, @Nullable String version) {
    /** The attributes to ask for. Claim ids are not among them. */
    public static final String ATTRIBUTES =
            "Name,JobId,GlobalJobId,RemoteOwner,RemoteUser,AccountingGroup,RemoteGroup,JobStart,"
                    + "Memory,Cpus,State,Activity,SlotType,TotalMemory,DetectedMemory,JobUniverse,RemoteScheddName,CondorVersion";

    private static final Pattern VERSION = Pattern.compile("\\d{1,4}\\.\\d{1,4}\\.\\d{1,4}");

    /** Reads the output of {@code condor_status -json}, which is empty when there are no slots. */
    public static StartdAds parse(String json) throws IOException {
        List<Job> jobs = new ArrayList<>();
        String version = null;
        // One ad at a time: a node with thousands of slots would not fit the agent's heap as one tree.
        try (MappingIterator<JsonNode> ads = Wire.JSON.readerFor(JsonNode.class).readValues(json)) {
            while (ads.hasNextValue()) {
                JsonNode ad = ads.nextValue();
                Matcher match = VERSION.matcher(ad.path("CondorVersion").asText());
                if (match.find()) version = match.group();
                Job job = job(ad);
                if (job != null) jobs.add(job);
            }
        }
        return new StartdAds(List.copyOf(jobs), version);
    }

    private static @Nullable Job job(JsonNode ad) {
        String name = text(ad, "Name");
        String id = text(ad, "JobId");
        // A claim that waits for its next job can still carry the last one's id.
        if (name == null || id == null || "Idle".equals(text(ad, "Activity"))) return null;
        Long memoryMiB = number(ad, "Memory");
        String owner = text(ad, "RemoteOwner");
        String group = text(ad, "AccountingGroup");
        return new Job(
                name,
                id,
                text(ad, "GlobalJobId"),
                owner != null ? owner : text(ad, "RemoteUser"),
                group != null ? group : text(ad, "RemoteGroup"),
                number(ad, "JobStart"),
                memoryMiB == null || memoryMiB <= 0 || memoryMiB > 1L << 32 ? null : memoryMiB * MIB,
                Math.max(1, (int) Math.ceil(ad.path("Cpus").asDouble(1))));
    }

    private static @Nullable String text(JsonNode ad, String name) {
        String text = ad.path(name).textValue();
        return text == null || text.length() > 512 ? null : text;
    }

    private static @Nullable Long number(JsonNode ad, String name) {
        return ad.path(name).isNumber() ? ad.path(name).longValue() : null;
    }
}
