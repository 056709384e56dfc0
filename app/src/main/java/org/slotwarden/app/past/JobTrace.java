package org.slotwarden.app.past;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.slotwarden.app.fleet.Fleet;
import org.slotwarden.app.fleet.Runs;
import org.slotwarden.app.incident.FeedEntry;
import org.slotwarden.protocol.model.Incident;
import org.slotwarden.protocol.model.RunRecord;
import org.slotwarden.protocol.wire.Request;

/**
 * One execute node's records of the jobs that have a given id.
 *
 * @param incidents from the node's journal, which includes the advice that the console does not keep
 */
public record JobTrace(List<RunRecord> runs, List<Incident> incidents) {
    /** Asks every node for a job, by id or GlobalJobId. */
    public static FleetQuery<JobTrace> search(Fleet fleet, String job) {
        return new FleetQuery<>(
                fleet.presentNames(),
                node -> fleet.ask(node, id -> new Request.GetRuns(id, 0, job), RunRecord[].class)
                        .thenCompose(runs -> of(fleet, node, Runs.jobId(job), List.of(runs))));
    }

    private static CompletableFuture<JobTrace> of(Fleet fleet, String node, String jobId, List<RunRecord> runs) {
        if (runs.isEmpty())
            return fleet.hasTemporaryAgent(node)
                    ? CompletableFuture.failedFuture(new IOException(Fleet.NO_HISTORY))
                    : CompletableFuture.completedFuture(new JobTrace(runs, List.of()));
        return fleet.ask(node, id -> new Request.GetIncidents(id, jobId), Incident[].class)
                .thenApply(incidents -> new JobTrace(runs, List.of(incidents)));
    }

    /** The incidents as entries of the console's log. */
    Stream<FeedEntry> entries(String node) {
        return incidents.stream().map(incident -> FeedEntry.of(node, incident));
    }
}
