package org.slotwarden.daemon.condor;

import java.io.IOException;
import java.util.Optional;
import java.util.function.Consumer;
import org.slotwarden.core.condor.schedd.HeldJob;
import org.slotwarden.core.condor.schedd.HeldJobs;
import org.slotwarden.core.condor.schedd.JobName;
import org.slotwarden.protocol.model.JobState;

/** The local schedd's queue. A call may scan the whole queue, so call only at an operator's request. */
public interface JobQueue {
    void listHeld(Consumer<HeldJob> each) throws IOException;

    /** Releases, in one transaction, the given jobs that are still held. */
    void release(HeldJobs jobs) throws IOException;

    void remove(HeldJobs jobs) throws IOException;

    /** Whether the schedd is still cleaning up any of these removed jobs, which it does one at a time. */
    boolean clearing(HeldJobs jobs) throws IOException;

    /** The job as it is in the queue now. */
    Optional<JobState> find(JobName job) throws IOException;

    /** Searches only the jobs that most recently left the queue. */
    Optional<JobState> findInHistory(JobName job) throws IOException;

    /** Releases the job if it is held. The schedd checks the hold and the global id in the same transaction as the release. */
    void release(JobName job) throws IOException;
}
