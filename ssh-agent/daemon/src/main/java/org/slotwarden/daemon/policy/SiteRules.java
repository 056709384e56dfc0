package org.slotwarden.daemon.policy;

import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.policy.Policy;
import org.slotwarden.core.preview.OvercommitReplay;
import org.slotwarden.daemon.watch.Snapshot;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.SiteOutcomes;
import org.slotwarden.protocol.model.SubmitRules;

/** The batch system's own rules on a job's memory. Reading them changes nothing, and may block for seconds. */
public interface SiteRules {
    /**
     * @param outcomes null on a node that runs no jobs, or whose rules could not be read
     * @param jobsSwap whether the site lets jobs swap
     * @param overcommit null unless the policy overcommits
     */
    record Comparison(
            @Nullable SiteOutcomes outcomes,
            List<Finding> warnings,
            boolean jobsSwap,
            OvercommitReplay.@Nullable Node overcommit) {}

    /** The local schedd's rules; empty if this node runs no schedd. */
    SubmitRules submitRules(String host) throws IOException;

    /** @param others the rules of other submit nodes */
    Comparison compare(Policy before, Policy after, Snapshot node, List<SubmitRules> others);
}
