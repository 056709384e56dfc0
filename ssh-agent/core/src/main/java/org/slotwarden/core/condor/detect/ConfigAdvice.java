package org.slotwarden.core.condor.detect;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.slotwarden.core.condor.CacheAccounting;
import org.slotwarden.core.condor.CondorConfig;
import org.slotwarden.core.condor.CondorVersion;
import org.slotwarden.core.condor.Knob;
import org.slotwarden.core.finding.Evidence;
import org.slotwarden.core.view.NodeView;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.model.Fix;

/** Advice only: the drawbacks of this node's HTCondor configuration, and the best configuration without the agent. */
public final class ConfigAdvice {
    private ConfigAdvice() {}

    public static List<Finding> detect(NodeView view) {
        CondorVersion version = view.version();
        CondorConfig config = view.config();
        if (version == null
                || config.text(Knob.BASE_CGROUP).isEmpty()
                || view.facts().cgroupVersion() == null
                || !version.makesCgroups(view.cgroupVersion())) return List.of();
        List<Finding> findings = new ArrayList<>();
        if (!view.policy().enforces()) findings.add(limits(view, version));
        if (view.cgroupVersion() == 2 && !config.text("CGROUP_LOW_MEMORY_LIMIT").isEmpty()) {
            findings.add(FindingKind.CONFIG_LOW_LIMIT.of(
                    "CGROUP_LOW_MEMORY_LIMIT is set. It writes memory.low, which protects a job's memory from reclaim and caps nothing.",
                    "If it was meant as a limit, or to keep cache from counting, take it out."));
        }
        return findings;
    }

    private static Finding limits(NodeView view, CondorVersion version) {
        String policy = view.config().limitPolicy(version);
        boolean cacheKnob = version.countsCache(view.cgroupVersion())
                && version.couldIgnoreCache(view.cgroupVersion(), view.config().flag(Knob.CGROUP_IGNORE_CACHE_MEMORY));
        String remedy = "Without the agent, the best for HTCondor " + version + " on cgroup v" + view.cgroupVersion()
                + " is CGROUP_MEMORY_LIMIT_POLICY = hard"
                + (cacheKnob ? ", CGROUP_IGNORE_CACHE_MEMORY = true" : "")
                + " and a RESERVED_MEMORY that covers the node's services"
                + (version.countsCache(view.cgroupVersion())
                        ? ", with no hold rule on MemoryUsage, which counts cache"
                        : "")
                + ". That still cannot leave cache free, let a job overrun while the node has room, or tell owners when the node was at fault; Slotwarden's soft and hard modes do the first two.";
        Map<String, Object> evidence = new Evidence()
                .with("condorVersion", version.toString())
                .with("CGROUP_MEMORY_LIMIT_POLICY", policy)
                .build();
        Fix hard = Knob.CGROUP_MEMORY_LIMIT_POLICY.fix("Use HTCondor's hard limit", "hard");
        if (policy.equals("hard") || policy.equals("custom")) {
            return FindingKind.CONFIG_HARD_LIMIT
                    .of(
                            "HTCondor's " + policy
                                    + " policy counts page cache against each job's limit, so jobs lose their cache even on an empty node, and a fast writer can be killed for data that awaits the disk.",
                            remedy,
                            evidence)
                    .withFix(CacheAccounting.fix(cacheKnob));
        }
        if (policy.equals("soft") && version.hasSoftPolicy()) {
            return FindingKind.CONFIG_SOFT_LIMIT
                    .of(
                            "HTCondor's soft limit lets jobs overrun until the node is short. This version also switches the OOM killer off, so jobs can be left waiting in D state.",
                            remedy,
                            evidence)
                    .withFix(hard);
        }
        return FindingKind.CONFIG_NO_LIMIT
                .of(
                        "Nothing limits jobs' memory here: CGROUP_MEMORY_LIMIT_POLICY is \"" + policy + "\""
                                + (policy.equals("none") ? "" : ", which sets no limit in HTCondor " + version)
                                + ", and Slotwarden only observes. One job can get another killed.",
                        remedy,
                        evidence)
                .withFix(hard);
    }
}
