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

    /** Every start of a job that has ended since a time. */
    List<EndedJob> endedJobs(long sinceMillis) throws IOException;

    /** The jobs that run now, and all that have ended since a time. The running ones are asked for first, so that none is missed. */
    default List<SlotUse> slotUses(long sinceMillis) throws IOException {
        List<SlotUse> uses = new ArrayList<>();
        ads().jobs().forEach(job -> uses.add(StartdHistory.running(job)));
        endedJobs(sinceMillis).forEach(job -> uses.add(job.use()));
        return uses;
    }

    /** Some attributes of each running job's ad, with its GlobalJobId. None where the startd is too old to show its jobs' ads. */
    List<ObjectNode> jobAds(Collection<String> attributes) throws IOException;

    /** Throws if the files do not parse. */
    CondorConfig config() throws IOException;

    /** Those of the knobs that are set, as a daemon would read them from its files, or as it has them now. */
    Map<String, KnobSetting> settings(Knob.Reader daemon, boolean running, List<String> names) throws IOException;

    /** The startd's policy, as its files have it. Throws if they do not parse. */
    PolicyKnobs policyKnobs() throws IOException;

    /** The same, if these lines stood in the place of our files. Nothing that HTCondor reads is written. */
    PolicyKnobs policyKnobsWith(String lines) throws IOException;

    /** By the short name of each slot of the running startd, whether our START keeps every job out of it; or whether it has none of ours. */
    Map<String, Boolean> slotsAre(boolean closed) throws IOException;

    /** Whether the node is known to have no startd process. */
    boolean startdIsDown();

    /** By GlobalJobId, the hold that each of these jobs' own rules wait for. One that has left is missing. */
    Map<String, HoldCode> awaitedCodes(Collection<String> globalJobIds) throws IOException;

    /** The class of each running job, by GlobalJobId. None where the startd is too old to show its jobs' ads. */
    Map<String, String> jobClasses() throws IOException;
}
