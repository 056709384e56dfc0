package org.slotwarden.core.condor.schedd;

import com.fasterxml.jackson.databind.JsonNode;
import org.jspecify.annotations.Nullable;

/** @param sinceSeconds when the job was held */
public record HeldJob(int cluster, int process, String owner, long code, String reason, long sinceSeconds) {
    public static final String ATTRIBUTES = "ClusterId,ProcId,Owner,HoldReasonCode,HoldReason,EnteredCurrentStatus";

    /** Parses an ad from {@code condor_q -json}; null if the ad has no job id. */
    public static @Nullable HeldJob of(JsonNode ad) {
        int cluster = ad.path("ClusterId").asInt(-1);
        int process = ad.path("ProcId").asInt(-1);
        return cluster < 0 || process < 0
                ? null
                : new HeldJob(
                        cluster,
                        process,
                        cut(ad.path("Owner").asText(), 128),
                        ad.path("HoldReasonCode").asLong(),
                        cut(ad.path("HoldReason").asText(), 300),
                        ad.path("EnteredCurrentStatus").asLong());
    }

    private static String cut(String text, int most) {
        return text.substring(0, Math.min(text.length(), most));
    }
}
