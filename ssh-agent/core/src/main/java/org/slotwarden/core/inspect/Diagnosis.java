package org.slotwarden.core.inspect;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.cache.CacheStarved;
import org.slotwarden.core.condor.detect.CacheBlamed;
import org.slotwarden.core.condor.detect.ConfigAdvice;
import org.slotwarden.core.condor.detect.Leftovers;
import org.slotwarden.core.condor.detect.NoCgroups;
import org.slotwarden.core.condor.detect.Reserve;
import org.slotwarden.core.condor.detect.RestartPending;
import org.slotwarden.core.condor.detect.UnusableScratch;
import org.slotwarden.core.condor.schedd.HeldFlood;
import org.slotwarden.core.condor.schedd.MissingCaps;
import org.slotwarden.core.condor.schedd.QueryWorkers;
import org.slotwarden.core.condor.schedd.QueueLog;
import org.slotwarden.core.condor.schedd.RefusedOwners;
import org.slotwarden.core.condor.schedd.ScheddTrend;
import org.slotwarden.core.condor.schedd.Stalled;
import org.slotwarden.core.containment.DyingCgroups;
import org.slotwarden.core.containment.Escaped;
import org.slotwarden.core.containment.UnfoundContainers;
import org.slotwarden.core.reserve.Outside;
import org.slotwarden.core.reserve.ServiceSpike;
import org.slotwarden.core.sample.SurveySource;
import org.slotwarden.core.view.NodeView;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.NodeHealth;

/** Runs every detector of a standing condition. The live agent and {@code inspect} both use it. */
public final class Diagnosis {
    public record Result(List<Finding> findings, NodeHealth health) {}

    private final ScheddTrend trend = new ScheddTrend();
    private final CacheStarved starved;

    /** @param oneInstant true if the node is examined only once, as by {@code inspect} */
    public Diagnosis(boolean oneInstant) {
        starved = new CacheStarved(oneInstant);
    }

    /**
     * @param peak the peak of the memory held outside jobs
     * @param spike the service spike within that peak, if any
     * @param nodeKill a recent {@code oom.node}, if there was one
     */
    public Result of(
            NodeView view,
            SurveySource source,
            @Nullable Outside peak,
            @Nullable ServiceSpike spike,
            @Nullable Finding nodeKill,
            long nowMillis) {
        Reserve reserve = Reserve.assess(view, peak, spike, nodeKill);
        List<Finding> findings = new ArrayList<>(reserve.findings());
        findings.addAll(NoCgroups.detect(view));
        findings.addAll(Escaped.detect(view));
        findings.addAll(UnfoundContainers.detect(view));
        findings.addAll(Leftovers.detect(view));
        findings.addAll(DyingCgroups.detect(view));
        findings.addAll(UnusableScratch.detect(view));
        findings.addAll(CacheBlamed.detect(view));
        findings.addAll(starved.update(view, source::rereadBytes, nowMillis));
        ScheddTrend.Reading schedd = trend.update(view, nowMillis);
        if (schedd != null) {
            findings.addAll(Stalled.detect(view, schedd.silentMillis()));
            findings.addAll(HeldFlood.detect(view, schedd.report()));
            findings.addAll(QueueLog.detect(schedd.report()));
            findings.addAll(QueryWorkers.detect(view, schedd.report()));
            findings.addAll(MissingCaps.detect(view, schedd.report()));
            findings.addAll(RefusedOwners.detect(view));
        }
        findings.addAll(RestartPending.detect(view));
        findings.addAll(ConfigAdvice.detect(view));
        return new Result(
                findings,
                new NodeHealth(
                        reserve.report(),
                        schedd == null ? null : schedd.report(),
                        null,
                        null,
                        NoCgroups.setup(view),
                        view.config().knobs(),
                        null,
                        null,
                        null));
    }
}
