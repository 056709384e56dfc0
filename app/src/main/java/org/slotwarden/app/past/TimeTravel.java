package org.slotwarden.app.past;

import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.slotwarden.app.fleet.Fleet;
import org.slotwarden.app.fleet.NodeState;
import org.slotwarden.app.fleet.Runs;
import org.slotwarden.app.incident.FeedEntry;
import org.slotwarden.app.incident.IncidentLog;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.model.Frame;
import org.slotwarden.protocol.model.NodeHealth;
import org.slotwarden.protocol.model.NodeSummary;
import org.slotwarden.protocol.model.RunRecord;
import org.slotwarden.protocol.model.RunStates;
import org.slotwarden.protocol.model.RunSummary;
import org.slotwarden.protocol.model.Usage;
import org.slotwarden.protocol.wire.Roster;

/** A node as it was, from its own history. */
public final class TimeTravel {
    private static final long NEAR_MILLIS = 70_000;
    /** A node of thousands of runs records a frame only every few minutes. */
    private static final long FAR_MILLIS = 600_000;

    private TimeTravel() {}

    /** The node's state in the last frame at or before the given time. */
    public static CompletableFuture<NodeState> to(Fleet fleet, IncidentLog incidents, NodeState node, long millis) {
        return Stretch.fetch(fleet, node.name(), millis - NEAR_MILLIS, millis, null)
                .thenCompose(near -> near.frames().isEmpty()
                        ? Stretch.fetch(fleet, node.name(), millis - FAR_MILLIS, millis, null)
                        : CompletableFuture.completedFuture(near))
                .thenApply(stretch -> state(
                        node,
                        stretch,
                        stretch.at(millis)
                                .orElseThrow(() -> new CompletionException(
                                        new IOException("its agent has no record of that time"))),
                        incidents.of(node.name())));
    }

    private static NodeState state(NodeState node, Stretch stretch, Frame frame, List<FeedEntry> entries) {
        long at = frame.atMillis();
        List<Finding> findings = entries.stream()
                .filter(entry -> entry.incident()
                        && entry.happenedMillis() <= at
                        && (entry.resolvedMillis() == null
                                ? entry.current(node).isPresent()
                                : entry.resolvedMillis() > at))
                .map(FeedEntry::finding)
                .toList();
        Map<String, Usage> usage = stretch.present(frame);
        Map<String, RunSummary> runs = new LinkedHashMap<>();
        for (String id : usage.keySet()) {
            RunRecord run = stretch.runs().get(id);
            boolean stuck = findings.stream()
                    .anyMatch(finding -> id.equals(finding.runId()) && finding.is(FindingKind.Family.STUCK));
            String state = stuck ? RunStates.STUCK : RunStates.RUNNING;
            runs.put(
                    id,
                    run == null
                            ? new RunSummary(id, "?", null, null, null, null, null, null, state, null)
                            : new RunSummary(
                                    id,
                                    run.slot(),
                                    run.jobId(),
                                    run.globalJobId(),
                                    run.owner(),
                                    run.accountingGroup(),
                                    run.provisionedBytes(),
                                    run.limitBytes(),
                                    state,
                                    null));
        }
        NodeSummary now = node.roster().node();
        NodeSummary then = new NodeSummary(
                now == null ? null : now.cgroupVersion(),
                "",
                0,
                node.totalBytes(),
                Runs.bytes(frame.availableMiB()),
                List.of(),
                frame.pressurePercent());
        return node.asItWas(at, new Roster(then, runs, usage, findings, NodeHealth.UNKNOWN));
    }
}
