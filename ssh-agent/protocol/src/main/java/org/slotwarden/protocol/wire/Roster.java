package org.slotwarden.protocol.wire;

import static java.util.Objects.requireNonNullElse;

import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.NodeHealth;
import org.slotwarden.protocol.model.NodeSummary;
import org.slotwarden.protocol.model.RunSummary;
import org.slotwarden.protocol.model.Usage;

/** What a client knows of a node after the summaries so far. */
public record Roster(
        @Nullable NodeSummary node,
        Map<String, RunSummary> runs,
        Map<String, Usage> usage,
        List<Finding> findings,
        NodeHealth health) {
    public static final Roster EMPTY = new Roster(null, Map.of(), Map.of(), List.of(), NodeHealth.UNKNOWN);

    public Roster apply(AgentMessage.Summary summary) {
        Roster base = summary.full() ? EMPTY : this;
        Map<String, RunSummary> nextRuns = base.runsAfter(summary);
        Map<String, Usage> nextUsage = new HashMap<>(base.usage);
        if (summary.usage() != null) nextUsage.putAll(summary.usage());
        nextUsage.keySet().retainAll(nextRuns.keySet());
        return new Roster(
                summary.node() == null ? base.node : summary.node(),
                nextRuns,
                Collections.unmodifiableMap(nextUsage),
                requireNonNullElse(summary.findings(), base.findings),
                requireNonNullElse(summary.health(), base.health));
    }

    private Map<String, RunSummary> runsAfter(AgentMessage.Summary summary) {
        if (summary.runs() == null && summary.ended() == null) return runs;
        Map<String, RunSummary> next = new LinkedHashMap<>(runs);
        if (summary.runs() != null) summary.runs().forEach(run -> next.put(run.runId(), run));
        if (summary.ended() != null) summary.ended().forEach(next::remove);
        return Collections.unmodifiableMap(next);
    }
}
