package org.slotwarden.daemon.act;

import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.slotwarden.core.enforce.EndRequest;
import org.slotwarden.core.enforce.Input;
import org.slotwarden.core.policy.HoldCode;

/** Has the batch system end jobs. Not thread-safe: use from one lane. Every call may block for seconds, then times out. */
public interface JobEnder {
    /** The startd could not be reached, or has no slots yet. Nothing is known to be wrong with its configuration. */
    final class NoAnswerException extends IOException {
        public NoAnswerException(IOException cause) {
            super(cause.getMessage(), cause);
        }
    }

    /** Makes the batch system's configuration include our requests, unless it already does. */
    void install() throws IOException;

    /** By GlobalJobId, the hold code that each job's own rules expect. Jobs that have left are omitted. */
    Map<String, HoldCode> awaitedCodes(Collection<String> globalJobIds) throws IOException;

    /** Whether each running job tolerates parking or a requeue, and which are being evicted. Call from a separate lane. */
    Input.JobsRead jobs() throws IOException;

    /** Asks for exactly these runs to be ended. Nothing is reconfigured unless the configuration is sound. */
    void request(List<EndRequest> requests) throws IOException;

    /** Throws, with the reason, unless the configuration files and every slot have the latest requests. */
    void verify() throws IOException;

    /** Takes our expressions out of the batch system, if they are in. */
    void withdraw() throws IOException;

    /** Whether this node is known to run no jobs, such as a submit node that shares its pool's policy. */
    boolean runsNoJobs();

    /** What an operator should do when requests do not reach the startd. */
    String remedy();
}
