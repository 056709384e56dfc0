package org.slotwarden.app.past;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import java.io.IOException;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.filter.Filter;
import org.slotwarden.app.fleet.Fleet;
import org.slotwarden.app.fleet.NodeState;
import org.slotwarden.app.fleet.Runs;
import org.slotwarden.app.incident.FeedEntry;
import org.slotwarden.app.incident.IncidentLog;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.model.RunRecord;
import org.slotwarden.protocol.model.RunSummary;
import org.slotwarden.protocol.wire.Request;

/**
 * What one owner's jobs requested and used, without cache. Jobs whose request or use is unknown are left out.
 *
 * @param unusedBytes summed over the jobs that stayed below their request
 * @param overJobs how many went over their request, or were killed at their limit
 */
public record OwnerUse(String owner, long jobs, long requestedBytes, long usedBytes, long unusedBytes, long overJobs) {
    /** The running jobs of connected nodes and captures. */
    public static Collection<OwnerUse> now(List<NodeState> nodes, Filter filter) {
        Map<String, OwnerUse> sums = new HashMap<>();
        for (NodeState node : nodes) {
            if (node.stale()) continue;
            for (RunSummary run : filter.runs(node))
                add(sums, run.owner(), run.provisionedBytes(), Runs.withSwapBytes(node.usage(run.runId())), false);
        }
        return sums.values();
    }

    /** Sums by owner for each node, using the peak of every run since the given time. */
    public static FleetQuery<Collection<OwnerUse>> since(Fleet fleet, IncidentLog incidents, long fromMillis) {
        return new FleetQuery<>(
                fleet.nodes().stream()
                        .filter(node -> node.present())
                        .map(NodeState::name)
                        .toList(),
                node -> fleet.hasTemporaryAgent(node)
                        ? CompletableFuture.failedFuture(new IOException(Fleet.NO_HISTORY))
                        : fleet.ask(node, id -> new Request.GetRuns(id, fromMillis, null), RunRecord[].class)
                                .thenApply(runs -> {
                                    // The kernel stops a job at its limit, so its peak never shows the overrun.
                                    Set<String> killed = incidents.of(node).stream()
                                            .map(FeedEntry::finding)
                                            .filter(finding -> finding.is(FindingKind.OOM_JOB_LIMIT))
                                            .map(Finding::runId)
                                            .collect(toSet());
                                    Map<String, OwnerUse> sums = new HashMap<>();
                                    for (RunRecord run : runs)
                                        add(
                                                sums,
                                                run.owner(),
                                                run.provisionedBytes(),
                                                run.peakBytes(),
                                                killed.contains(run.runId()));
                                    return sums.values();
                                }));
    }

    public static Collection<OwnerUse> sum(Collection<Collection<OwnerUse>> parts) {
        return parts.stream()
                .flatMap(Collection::stream)
                .collect(toMap(OwnerUse::owner, use -> use, OwnerUse::plus))
                .values();
    }

    private static void add(
            Map<String, OwnerUse> sums,
            @Nullable String owner,
            @Nullable Long requested,
            @Nullable Long used,
            boolean killed) {
        if (owner != null && requested != null && used != null)
            sums.merge(
                    owner,
                    new OwnerUse(
                            owner,
                            1,
                            requested,
                            used,
                            killed ? 0 : Math.max(0, requested - used),
                            killed || used > requested ? 1 : 0),
                    OwnerUse::plus);
    }

    private OwnerUse plus(OwnerUse other) {
        return new OwnerUse(
                owner,
                jobs + other.jobs,
                requestedBytes + other.requestedBytes,
                usedBytes + other.usedBytes,
                unusedBytes + other.unusedBytes,
                overJobs + other.overJobs);
    }

    /** Whether more than half of the requested memory is unused. */
    public boolean overAsks() {
        return 2 * unusedBytes > requestedBytes;
    }
}
