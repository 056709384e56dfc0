package org.slotwarden.daemon.condor;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.slotwarden.core.condor.CondorConfig;
import org.slotwarden.core.condor.Knob;
import org.slotwarden.core.condor.KnobSetting;
import org.slotwarden.core.condor.PolicyKnobs;
import org.slotwarden.core.condor.StartdAds;
import org.slotwarden.core.condor.StartdHistory;
import org.slotwarden.core.condor.site.Evaluator;
import org.slotwarden.core.policy.HoldCode;
import org.slotwarden.core.pool.PoolState;
import org.slotwarden.core.sample.EndedJob;
import org.slotwarden.core.sample.SlotUse;

/** Asks the local HTCondor. Every call may block for seconds, and gives up after a time. */
public interface CondorReader extends Evaluator {
    StartdAds ads() throws IOException;

    /** The whole ad of the first slot that is not a dynamic one. Empty while the startd has no slots. */
    ObjectNode firstSlotAd() throws IOException;

    /** Asks the collector what each node of the pool says of itself. */
    PoolState pool() throws IOException;

    /** Every run of a job that has ended since the given time. */
    List<EndedJob> endedJobs(long sinceMillis) throws IOException;

    /** The running jobs, and all that have ended since the given time. Running jobs are read first, so that none is missed. */
    default List<SlotUse> slotUses(long sinceMillis) throws IOException {
        List<SlotUse> uses = new ArrayList<>();
        ads().jobs().forEach(job -> uses.add(StartdHistory.running(job)));
        endedJobs(sinceMillis).forEach(job -> uses.add(job.use()));
        return uses;
    }

    /** The given attributes and GlobalJobId of each running job's ad. Empty if the startd is too old to show job ads. */
    List<ObjectNode> jobAds(Collection<String> attributes) throws IOException;

    /** Throws if the files do not parse. */
    CondorConfig config() throws IOException;

    /** The named knobs that are set: in the live daemon if {@code running}, or else as the daemon would read its files. */
    Map<String, KnobSetting> settings(Knob.Reader daemon, boolean running, List<String> names) throws IOException;

    /** The startd's policy, as its files have it. Throws if they do not parse. */
    PolicyKnobs policyKnobs() throws IOException;

    /** The startd's policy as it would be if these lines replaced our files. Writes nothing that HTCondor reads. */
    PolicyKnobs policyKnobsWith(String lines) throws IOException;

    /** By short slot name: if {@code closed}, whether our START keeps every job out; otherwise whether our START is gone. */
    Map<String, Boolean> slotsMatchClosure(boolean closed) throws IOException;

    /** Whether the node is known to have no startd process. */
    boolean startdIsDown();

    /** By GlobalJobId, the hold code that each job's own rules expect. Jobs that have left are omitted. */
    Map<String, HoldCode> awaitedCodes(Collection<String> globalJobIds) throws IOException;

    /** The class of each running job, by GlobalJobId. Empty if the startd is too old to show job ads. */
    Map<String, String> jobClasses() throws IOException;
}
