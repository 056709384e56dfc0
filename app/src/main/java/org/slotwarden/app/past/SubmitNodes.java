package org.slotwarden.app.past;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.slotwarden.app.fleet.Fleet;
import org.slotwarden.app.fleet.NodeState;
import org.slotwarden.protocol.model.JobState;
import org.slotwarden.protocol.wire.Request;

/** Asks the fleet's submit nodes about a job. */
public final class SubmitNodes {
    private SubmitNodes() {}

    /** Each answer has at most one job. */
    public static FleetQuery<List<JobState>> search(Fleet fleet, String job) {
        return new FleetQuery<>(
                fleet.nodes().stream()
                        .filter(node -> node.present() && node.roster().health().schedd() != null)
                        .map(NodeState::name)
                        .toList(),
                node -> ask(fleet, node, job));
    }

    private static CompletableFuture<List<JobState>> ask(Fleet fleet, String node, String job) {
        if (fleet.hasTemporaryAgent(node))
            return CompletableFuture.failedFuture(new IOException("no agent is installed there"));
        return fleet.ask(node, id -> new Request.GetJob(id, job), JobState[].class)
                .thenApply(jobs -> Stream.of(jobs).limit(1).toList());
    }
}
