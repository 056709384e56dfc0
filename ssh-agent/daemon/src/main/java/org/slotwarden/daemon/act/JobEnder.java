package org.slotwarden.daemon.act;

import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.slotwarden.core.enforce.EndRequest;
import org.slotwarden.core.enforce.Input;
import org.slotwarden.core.policy.HoldCode;

/** Has the batch system end jobs. For one lane; every call may block for seconds, and gives up after a time. */
public interface JobEnder {
    /** The startd could not be reached, or has no slots yet. Nothing is known to be wrong with its configuration. */
    final class NoAnswerException extends IOException {
        public NoAnswerException(IOException cause) {
            super(cause.getMessage(), cause);
        }
    }

    /** Makes the batch system's configuration include our requests, unless it does. */
    void install() throws IOException;

    /** By GlobalJobId, the hold that each of these jobs' own rules wait for. One that has left is missing. */
    Map<String, HoldCode> awaitedCodes(Collection<String> globalJobIds) throws IOException;

    /** What the running jobs can bear, and which of them are being evicted. For a lane of its own. */
    Input.JobsRead jobs() throws IOException;

    /** Asks for exactly these runs to be ended. Nothing is reconfigured unless the configuration is sound. */
    void request(List<EndRequest> requests) throws IOException;

    /** Throws, with the reason, unless both the files and every slot have the last requests. */
    void verify() throws IOException;

    /** Takes our expressions out of the batch system, if they are in. */
    void withdraw() throws IOException;

    /** Whether this node is known to run no jobs, as a submit node that shares its pool's policy does. */
    boolean runsNoJobs();

    /** What an operator should do when requests do not arrive. */
    String remedy();
}
