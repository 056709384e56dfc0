package org.slotwarden.daemon.node;

import java.io.IOException;
import java.lang.reflect.Proxy;
import org.slotwarden.core.sample.SampleSource;
import org.slotwarden.core.sample.SurveySource;
import org.slotwarden.daemon.act.Actuator;
import org.slotwarden.daemon.act.JobEnder;
import org.slotwarden.daemon.act.Repairer;
import org.slotwarden.daemon.condor.CondorControl;
import org.slotwarden.daemon.condor.CondorReader;
import org.slotwarden.daemon.condor.JobQueue;
import org.slotwarden.daemon.files.MemoryStore;

/** A node for an agent that only watches. Its writers ignore calls to undo changes, and refuse to make any. */
public final class ReadOnlyNode {
    private ReadOnlyNode() {}

    public static NodeAccess of(SampleSource source, SurveySource surveys, Signals signals, CondorReader condor) {
        return new NodeAccess(
                source,
                surveys,
                signals,
                refusing(Actuator.class),
                refusing(Repairer.class),
                refusing(JobEnder.class),
                condor,
                refusing(CondorControl.class),
                refusing(JobQueue.class),
                new MemoryStore(),
                new MemoryStore(),
                PolicyFile.NONE,
                null);
    }

    /** A proxy that refuses every method not listed here, including any added to the interface later. */
    private static <T> T refusing(Class<T> writer) {
        return writer.cast(Proxy.newProxyInstance(
                writer.getClassLoader(),
                new Class<?>[] {writer},
                (proxy, method, arguments) -> switch (method.getName()) {
                    case "pauseAtExit", "withdraw" -> null;
                    case "thawAllBut" -> 0;
                    case "knobFile", "remedy" -> "";
                    case "runsNoJobs" -> false;
                    default -> throw new IOException("this agent only looks; install it to change anything");
                }));
    }
}
