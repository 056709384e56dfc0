package org.slotwarden.daemon.node;

import java.io.IOException;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.sample.SampleSource;
import org.slotwarden.core.sample.SurveySource;
import org.slotwarden.daemon.act.Actuator;
import org.slotwarden.daemon.act.JobEnder;
import org.slotwarden.daemon.act.Repairer;
import org.slotwarden.daemon.condor.CondorControl;
import org.slotwarden.daemon.condor.CondorReader;
import org.slotwarden.daemon.condor.JobQueue;
import org.slotwarden.daemon.files.FileStore;
import org.slotwarden.daemon.notify.MessageSender;

/**
 * Everything outside the agent that the agent depends on, from a real node or from the simulator.
 *
 * @param state survives reboots
 * @param untilReboot holds one record for each run that the agent has touched
 * @param sender null unless root has configured a notification command
 */
public record NodeAccess(
        SampleSource source,
        SurveySource surveys,
        Signals signals,
        Actuator actuator,
        Repairer repairer,
        JobEnder ender,
        CondorReader condor,
        CondorControl condorControl,
        JobQueue queue,
        FileStore state,
        FileStore untilReboot,
        PolicyFile policyFile,
        @Nullable MessageSender sender) {
    /** The class of each running job, by GlobalJobId. May block for seconds. */
    public Map<String, String> jobClasses() throws IOException {
        return condor.jobClasses();
    }
}
