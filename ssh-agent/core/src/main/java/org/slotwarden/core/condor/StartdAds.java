package org.slotwarden.core.condor;

import static java.util.Objects.requireNonNullElse;
import static org.slotwarden.protocol.text.Sizes.MIB;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MappingIterator;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.sample.Job;
import org.slotwarden.protocol.wire.Wire;

/**
 * The parsed slot ads of a startd.
 *
 * @param advertisedBytes the memory that the startd hands out, including safe overcommit's extra memory
 * @param claimed the full names of the slots that are claimed, with a job or without
 * @param reportedBytes each job's peak memory, as HTCondor reports it
 * @param sandboxes each job's use of its scratch directory, as HTCondor reports it
 * @param onePartitionableSlot whether one partitionable slot has all the memory, and there is no other
 */
public record StartdAds(
        List<Job> jobs,
        @Nullable CondorVersion version,
        @Nullable Long advertisedBytes,
        @Nullable Long detectedBytes,
        @Nullable Long advertisedCores,
        Set<String> claimed,
        Map<Job, Long> reportedBytes,
        Map<Job, Sandbox> sandboxes,
        boolean onePartitionableSlot) {
    /** Zero means unknown. */
    public record Sandbox(long bytes, long files) {}
    /** The attributes to ask for. Claim ids are not among them. */
    public static final String ATTRIBUTES =
            "Name,JobId,GlobalJobId,RemoteOwner,RemoteUser,AccountingGroup,RemoteGroup,JobStart,"
                    + "Memory,Cpus,State,Activity,TotalMemory,TotalCpus,DetectedMemory,ResidentSetSize,CondorVersion,"
                    + "SlotType,TotalSlotMemory,DiskUsage,ScratchDirFileCount," + OvercommitConfig.REUSES;

    /** Reads the output of {@code condor_status -json}, which is empty when there are no slots. */
    public static StartdAds parse(String json) throws IOException {
        List<Job> jobs = new ArrayList<>();
        Set<String> claimed = new HashSet<>();
        Map<Job, Long> reported = new HashMap<>();
        Map<Job, Sandbox> sandboxes = new HashMap<>();
        CondorVersion version = null;
        Long advertised = null;
        Long detected = null;
        Long cores = null;
        int slots = 0;
        boolean whole = false;
        // One ad at a time: a node with thousands of slots would not fit the agent's heap as one tree.
        try (MappingIterator<JsonNode> ads = Wire.JSON.readerFor(JsonNode.class).readValues(json)) {
            while (ads.hasNextValue()) {
                JsonNode ad = ads.nextValue();
                if (version == null) version = CondorVersion.find(text(ad, "CondorVersion"));
                if (advertised == null) advertised = bytes(ad, "TotalMemory", MIB);
                if (ad.has(OvercommitConfig.REUSES) && "Partitionable".equals(text(ad, "SlotType")))
                    advertised = bytes(ad, "TotalSlotMemory", MIB);
                if (detected == null) detected = bytes(ad, "DetectedMemory", MIB);
                if (cores == null) cores = number(ad, "TotalCpus");
                String name = text(ad, "Name");
                if (name == null) continue;
                if (!"Dynamic".equals(text(ad, "SlotType"))) slots++;
                whole |= "Partitionable".equals(text(ad, "SlotType"))
                        && Objects.equals(advertised, bytes(ad, "TotalSlotMemory", MIB));
                Job job = job(name, ad);
                if (job != null
                        || !List.of("Unclaimed", "Owner", "Drained")
                                .contains(ad.path("State").asText())) claimed.add(name);
                if (job == null) continue;
                jobs.add(job);
                Long resident = bytes(ad, "ResidentSetSize", 1024);
                if (resident != null) reported.put(job, resident);
                sandboxes.put(
                        job,
                        new Sandbox(
                                requireNonNullElse(bytes(ad, "DiskUsage", 1024), 0L),
                                ad.path("ScratchDirFileCount").longValue()));
            }
        }
        return new StartdAds(
                List.copyOf(jobs),
                version,
                advertised,
                detected,
                cores,
                Set.copyOf(claimed),
                Map.copyOf(reported),
                Map.copyOf(sandboxes),
                whole && slots == 1);
    }

    private static @Nullable Job job(String name, JsonNode ad) {
        String id = text(ad, "JobId");
        // An idle claim can still carry the previous job's id.
        if (id == null || "Idle".equals(text(ad, "Activity"))) return null;
        String owner = text(ad, "RemoteOwner");
        String group = text(ad, "AccountingGroup");
        return new Job(
                name,
                id,
                text(ad, "GlobalJobId"),
                owner != null ? owner : text(ad, "RemoteUser"),
                group != null ? group : text(ad, "RemoteGroup"),
                number(ad, "JobStart"),
                bytes(ad, "Memory", MIB),
                Math.max(1, (int) Math.ceil(ad.path("Cpus").asDouble(1))));
    }

    static @Nullable String text(JsonNode ad, String name) {
        String text = ad.path(name).textValue();
        return text == null || text.length() > 512 ? null : text;
    }

    static @Nullable Long number(JsonNode ad, String name) {
        return ad.path(name).isNumber() ? ad.path(name).longValue() : null;
    }

    static @Nullable Long bytes(JsonNode ad, String name, long unitBytes) {
        Long units = number(ad, name);
        return units == null || units <= 0 || units > (1L << 52) / unitBytes ? null : units * unitBytes;
    }
}
