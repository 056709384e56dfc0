package org.slotwarden.protocol.wire;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slotwarden.protocol.model.Event;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.NodeHealth;
import org.slotwarden.protocol.model.NodeReport;
import org.slotwarden.protocol.model.NodeSummary;
import org.slotwarden.protocol.model.RunSummary;
import org.slotwarden.protocol.model.Usage;

/** A line from the agent to a client. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "type", defaultImpl = AgentMessage.Unknown.class)
@JsonSubTypes({
    @JsonSubTypes.Type(value = AgentMessage.Hello.class, name = "hello"),
    @JsonSubTypes.Type(value = AgentMessage.Summary.class, name = "summary"),
    @JsonSubTypes.Type(value = AgentMessage.Detail.class, name = "detail"),
    @JsonSubTypes.Type(value = AgentMessage.Journaled.class, name = "event"),
    @JsonSubTypes.Type(value = AgentMessage.Gap.class, name = "gap"),
    @JsonSubTypes.Type(value = AgentMessage.Reply.class, name = "reply")
})
public sealed interface AgentMessage {
    /** The first line of every connection. {@code admin} says whether this client may change things. */
    record Hello(int protocol, String agentVersion, String host, boolean admin) implements AgentMessage {}

    /**
     * The roster: whole when {@code full}, and otherwise what changed. An absent part has not changed, so an empty
     * summary is a heartbeat.
     *
     * @param usage by run id
     * @param ended run ids
     * @param findings all open findings
     */
    record Summary(
            long atMillis,
            boolean full,
            @Nullable NodeSummary node,
            @Nullable List<RunSummary> runs,
            @Nullable Map<String, Usage> usage,
            @Nullable List<String> ended,
            @Nullable List<Finding> findings,
            @Nullable NodeHealth health)
            implements AgentMessage {}

    record Detail(NodeReport report) implements AgentMessage {}

    record Journaled(Event event) implements AgentMessage {}

    /** The journal is bounded, and dropped these events before this client received them. */
    record Gap(long firstSeq, long lastSeq) implements AgentMessage {}

    /** Carries an error, or else the request's result, if any. Id 0 answers a line that was not a valid request. */
    record Reply(long id, @Nullable String error, @Nullable JsonNode result) implements AgentMessage {}

    /** A message from a later release. */
    record Unknown() implements AgentMessage {}
}
