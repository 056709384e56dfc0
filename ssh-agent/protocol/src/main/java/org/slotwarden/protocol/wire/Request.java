package org.slotwarden.protocol.wire;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slotwarden.protocol.model.Event;
import org.slotwarden.protocol.model.Fix;
import org.slotwarden.protocol.model.SubmitRules;

/** A line from a client to the agent. Each gets one {@link AgentMessage.Reply} with its id. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "type", defaultImpl = Request.Unknown.class)
@JsonSubTypes({
    @JsonSubTypes.Type(value = Request.Subscribe.class, name = "subscribe"),
    @JsonSubTypes.Type(value = Request.Watch.class, name = "watch"),
    @JsonSubTypes.Type(value = Request.GetReport.class, name = "get-report"),
    @JsonSubTypes.Type(value = Request.GetIncidents.class, name = "get-incidents"),
    @JsonSubTypes.Type(value = Request.GetPolicy.class, name = "get-policy"),
    @JsonSubTypes.Type(value = Request.PreviewPolicy.class, name = "preview-policy"),
    @JsonSubTypes.Type(value = Request.GetSubmitRules.class, name = "get-submit-rules"),
    @JsonSubTypes.Type(value = Request.SetPolicy.class, name = "set-policy"),
    @JsonSubTypes.Type(value = Request.GetRevisions.class, name = "get-revisions"),
    @JsonSubTypes.Type(value = Request.GetRestart.class, name = "get-restart"),
    @JsonSubTypes.Type(value = Request.Act.class, name = "act"),
    @JsonSubTypes.Type(value = Request.Acknowledge.class, name = "acknowledge"),
    @JsonSubTypes.Type(value = Request.PreviewFix.class, name = "preview-fix"),
    @JsonSubTypes.Type(value = Request.ApplyFix.class, name = "apply-fix"),
    @JsonSubTypes.Type(value = Request.GetHeld.class, name = "get-held"),
    @JsonSubTypes.Type(value = Request.GetJob.class, name = "get-job"),
    @JsonSubTypes.Type(value = Request.GetKnobs.class, name = "get-knobs"),
    @JsonSubTypes.Type(value = Request.GetHistory.class, name = "get-history"),
    @JsonSubTypes.Type(value = Request.GetRuns.class, name = "get-runs"),
    @JsonSubTypes.Type(value = Request.GetCapacity.class, name = "get-capacity"),
    @JsonSubTypes.Type(value = Request.GetPeaks.class, name = "get-peaks"),
    @JsonSubTypes.Type(value = Request.GetAudit.class, name = "get-audit")
})
public sealed interface Request {
    long id();

    /** Subscribes to the roster and to the events after the cursor. With no cursor, sends every event that the node still has. */
    record Subscribe(long id, Event.@Nullable Cursor after) implements Request {}

    /** Starts or stops a full report with every sample. */
    record Watch(long id, boolean on) implements Request {}

    record GetReport(long id) implements Request {}

    /** @param jobId limits the result to incidents of jobs with this id */
    record GetIncidents(long id, @Nullable String jobId) implements Request {
        public GetIncidents(long id) {
            this(id, null);
        }
    }

    record GetPolicy(long id) implements Request {}

    record GetRevisions(long id) implements Request {}

    /** Asks whether the startd awaits a restart, and what a restart would cost. */
    record GetRestart(long id) implements Request {}

    /**
     * @param changes the policy keys to replace
     * @param replayHours how much history to replay, if any
     * @param submitRules the rules of other submit nodes, which this node cannot read
     */
    record PreviewPolicy(
            long id,
            JsonNode changes,
            @Nullable Integer replayHours,
            @Nullable List<SubmitRules> submitRules) implements Request {
        public PreviewPolicy(long id, JsonNode changes, @Nullable Integer replayHours) {
            this(id, changes, replayHours, null);
        }
    }

    /** Asks for the local schedd's periodic rules. */
    record GetSubmitRules(long id) implements Request {}

    /**
     * @param overRevision refuse unless this revision is in force
     * @param coverRunning whether running jobs get a stricter policy too, and not only new ones
     * @param forSeconds makes the change temporary: it expires after this time
     */
    record SetPolicy(
            long id,
            JsonNode changes,
            @Nullable Long overRevision,
            boolean coverRunning,
            @Nullable String operator,
            @Nullable String reason,
            @Nullable Integer forSeconds)
            implements Request {
        /** The longest duration of a temporary change. */
        public static final int MAX_DAYS = 30;
    }

    /**
     * Acts on one run.
     *
     * @param action "hold", "requeue", "freeze", "thaw" or "set-limit"
     * @param limitBytes for "set-limit"; null returns the run to the policy's limit
     * @param seconds for "freeze": when the run thaws by itself
     */
    record Act(
            long id,
            String runId,
            String action,
            @Nullable Long limitBytes,
            @Nullable Integer seconds,
            @Nullable String reason,
            @Nullable String operator)
            implements Request {}

    record Acknowledge(
            long id,
            long incident,
            @Nullable String note,
            @Nullable String operator) implements Request {}

    /** Asks what a fix would do, and changes nothing. */
    record PreviewFix(long id, Fix fix) implements Request {}

    record ApplyFix(
            long id,
            Fix fix,
            @Nullable String reason,
            @Nullable String operator) implements Request {}

    /** Lists the schedd's held jobs, in groups. Walks the whole queue, so is sent only at an operator's request. */
    record GetHeld(long id) implements Request {}

    /**
     * Asks the local schedd about one job. The result is a list of at most one.
     *
     * @param job a job id or a global job id
     */
    record GetJob(long id, String job) implements Request {}

    record GetKnobs(long id) implements Request {}

    /** @param runId leaves the other runs out of the frames */
    record GetHistory(
            long id,
            long fromMillis,
            long toMillis,
            @Nullable String runId) implements Request {}

    /**
     * Asks for the runs that existed at or after {@code fromMillis}.
     *
     * @param job limits the result to runs with this job id or global job id
     */
    record GetRuns(long id, long fromMillis, @Nullable String job) implements Request {}

    /** Asks for the daily totals, from the day of {@code fromMillis} to the day of {@code toMillis}, or to today if null. */
    record GetCapacity(
            long id,
            long fromMillis,
            @Nullable Long toMillis,
            @Nullable Boolean summed) implements Request {}

    /** The peaks of the jobs that have ended since this time, by class. */
    record GetPeaks(long id, long fromMillis) implements Request {}

    record GetAudit(long id, long fromMillis) implements Request {}

    /** A request from a later release. */
    record Unknown(long id) implements Request {}
}
