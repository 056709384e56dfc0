package org.slotwarden.daemon.condor;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.slotwarden.core.condor.schedd.JobName;
import org.slotwarden.daemon.runtime.Lane;
import org.slotwarden.protocol.model.JobState;
import org.slotwarden.protocol.text.Causes;

/** Answers a client's question about one job, on a lane of its own: a list of held jobs can take minutes. */
public record JobQuery(JobQueue queue, Lane lane) {
    /** Returns at most one job. */
    public CompletableFuture<List<JobState>> find(String job) {
        JobName name = JobName.parse(job);
        return lane.supply(() -> {
            Optional<JobState> queued = queue.find(name);
            try {
                return (queued.isPresent() ? queued : queue.findInHistory(name))
                        .stream().toList();
            } catch (IOException e) {
                throw new IOException("it is not in the queue, and the history cannot be read: " + Causes.of(e), e);
            }
        });
    }
}
