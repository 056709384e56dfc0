package org.slotwarden.core.condor.detect;

import java.util.ArrayList;
import java.util.List;
import org.slotwarden.core.condor.CacheAccounting;
import org.slotwarden.core.condor.CondorVersion;
import org.slotwarden.core.condor.Knob;
import org.slotwarden.core.condor.StartdAds;
import org.slotwarden.core.finding.Evidence;
import org.slotwarden.core.run.Run;
import org.slotwarden.core.view.NodeView;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.text.Sizes;

/** Finds jobs that HTCondor reports at or over their request only because of page cache. */
public final class CacheBlamed {
    private CacheBlamed() {}

    public static List<Finding> detect(NodeView view) {
        StartdAds ads = view.ads();
        CondorVersion version = view.version();
        if (ads == null || version == null || !version.countsCache(view.cgroupVersion())) return List.of();
        boolean offerKnob =
                version.couldIgnoreCache(view.cgroupVersion(), view.config().flag(Knob.CGROUP_IGNORE_CACHE_MEMORY));
        List<Finding> findings = new ArrayList<>();
        for (Run run : view.runs()) {
            Long reported = run.job() == null ? null : ads.reportedBytes().get(run.job());
            Long provisioned = run.provisionedBytes();
            Long own = run.ownBytes(run.memory(), true);
            Long cache = run.memory().cacheBytes();
            if (reported == null || provisioned == null || own == null || cache == null) continue;
            // HTCondor reports a peak. Unless current cache explains it, the job's own memory may have caused the peak.
            if (reported < provisioned - provisioned / 50 || own > provisioned * 0.9 || own + cache < reported * 0.9)
                continue;
            // A Docker job's figure comes from Docker, so CGROUP_IGNORE_CACHE_MEMORY does not affect it.
            boolean knobHelps = offerKnob && !run.inContainer();
            findings.add(run.finding(
                            FindingKind.JOB_CACHE_BLAMED,
                            "HTCondor reports " + Sizes.mib(reported) + " for " + run.name() + ", which was given "
                                    + Sizes.mib(provisioned) + ". Only " + Sizes.mib(own)
                                    + " is the job's own; the rest is page cache. A rule that tests MemoryUsage may hold it for that.",
                            CacheAccounting.remedy(knobHelps),
                            new Evidence()
                                    .with("reportedBytes", reported)
                                    .with("provisionedBytes", provisioned)
                                    .with("usedBytes", own)
                                    .with("cacheBytes", cache)
                                    .build())
                    .withFix(CacheAccounting.fix(knobHelps))
                    .withOwnerNote("HTCondor reports " + Sizes.mib(reported) + " of memory for " + run.name()
                            + ", but that includes files that the node has cached for it. The job itself uses "
                            + Sizes.mib(own) + " now, and that figure is no reason to request more."));
        }
        return findings;
    }
}
