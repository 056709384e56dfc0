package org.slotwarden.core.condor.schedd;

import com.fasterxml.jackson.databind.JsonNode;
import org.jspecify.annotations.Nullable;
import org.slotwarden.protocol.model.JobState;

/** Reads a job's state from its ad, as {@code condor_q -json} and {@code condor_history -json} print it. */
public final class JobStates {
    public static final String ATTRIBUTES =
            "ClusterId,ProcId,GlobalJobId,Owner,JobStatus,EnteredCurrentStatus,HoldReason,HoldReasonCode,LastHoldReason,RemoveReason,ExitBySignal,ExitCode,ExitSignal";

    private static final int MAX_TEXT_CHARS = 1000;

    private JobStates() {}

    public static JobState of(JsonNode ad, boolean inQueue) {
        String state = switch (ad.path("JobStatus").asInt()) {
            case 1 -> "idle";
            case 2 -> "running";
            case 3 -> "removed";
            case 4 -> "completed";
            case 5 -> JobState.HELD;
            case 6 -> "transferring";
            case 7 -> "suspended";
            default -> "unknown";
        };
        // An ad keeps an earlier run's exit status, so report the status only for a completed job.
        boolean completed = state.equals("completed");
        boolean signalled = ad.path("ExitBySignal").asBoolean();
        Long sinceSeconds = number(ad, "EnteredCurrentStatus");
        return new JobState(
                ad.path("ClusterId").asInt(-1) + "." + ad.path("ProcId").asInt(-1),
                text(ad, "GlobalJobId"),
                text(ad, "Owner"),
                state,
                inQueue,
                sinceSeconds == null ? null : sinceSeconds * 1000,
                text(ad, "HoldReason"),
                number(ad, "HoldReasonCode"),
                text(ad, "LastHoldReason"),
                text(ad, "RemoveReason"),
                completed && !signalled ? number(ad, "ExitCode") : null,
                completed && signalled ? number(ad, "ExitSignal") : null);
    }

    private static @Nullable String text(JsonNode ad, String name) {
        String text = ad.path(name).textValue();
        return text == null || text.length() <= MAX_TEXT_CHARS ? text : text.substring(0, MAX_TEXT_CHARS) + "…";
    }

    private static @Nullable Long number(JsonNode ad, String name) {
        return ad.path(name).isNumber() ? ad.path(name).asLong() : null;
    }
}
