package org.slotwarden.protocol.wire;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.databind.JsonNode;
import org.jspecify.annotations.Nullable;
import org.slotwarden.protocol.model.Event;

/** A line from a client to the agent. Each gets one {@link AgentMessage.Reply} with its id. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "type", defaultImpl = Request.Unknown.class)
@JsonSubTypes({
    @JsonSubTypes.Type(value = Request.Subscribe.class, name = "subscribe"),
    @JsonSubTypes.Type(value = Request.Watch.class, name = "watch"),
    @JsonSubTypes.Type(value = Request.GetReport.class, name = "get-report"),
    @JsonSubTypes.Type(value = Request.GetIncidents.class, name = "get-incidents"),
    @JsonSubTypes.Type(value = Request.GetPolicy.class, name = "get-policy"),
    @JsonSubTypes.Type(value = Request.PreviewPolicy.class, name = "preview-policy"),
    @JsonSubTypes.Type(value = Request.SetPolicy.class, name = "set-policy"),
    @JsonSubTypes.Type(value = Request.Act.class, name = "act")
})
public sealed interface Request {
    long id();

    /** Starts the roster, and the events after the cursor: with none, every event that the node still has. */
    record Subscribe(long id, Event.@Nullable Cursor after) implements Request {}

    /** Starts or stops a full report with every sample. */
    record Watch(long id, boolean on) implements Request {}

    record GetReport(long id) implements Request {}

    record GetIncidents(long id) implements Request {}

    record GetPolicy(long id) implements Request {}

    /** @param changes the policy keys to replace */
    record PreviewPolicy(long id, JsonNode changes) implements Request {}

    /**
     * @param overRevision refuse unless this revision is in force
     * @param coverRunning whether running jobs get a stricter policy too, and not only new ones
     */
    record SetPolicy(
            long id,
            JsonNode changes,
            @Nullable Long overRevision,
            boolean coverRunning,
            @Nullable String operator) implements Request {}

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

    /** A request from a later release. */
    record Unknown(long id) implements Request {}
}
