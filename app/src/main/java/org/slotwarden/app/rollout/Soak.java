package org.slotwarden.app.rollout;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Optional;
import org.slotwarden.app.fleet.NodeNames;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.FindingKind;

/** Judges changed nodes by the jobs that were held, requeued or OOM-killed there, all of which count as holds. */
final class Soak {
    private Soak() {}

    /** Allows twice the usual count, because a large count varies by more than a few through chance alone. */
    static Optional<String> riseInHolds(List<Step> changed, Plan plan, long nowMillis) {
        int holds = 0;
        double usual = 0;
        for (Step step : changed) {
            Step.Watch watch = requireNonNull(step.watch());
            holds += watch.holds();
            usual += watch.usualHoldsPerHour() * Math.max(0, nowMillis - watch.consoleMillis()) / 3_600_000.0;
        }
        if (holds - Math.floor(2 * usual) < plan.haltAfterHolds()) return Optional.empty();
        return Optional.of((holds == 1 ? "1 job was" : holds + " jobs were") + " held, requeued or killed on "
                + NodeNames.of(changed.stream()
                        .filter(step -> requireNonNull(step.watch()).holds() > 0)
                        .map(Step::node)
                        .toList())
                + " since the change, against " + Math.round(usual) + " in as much time before it");
    }

    /** A note on node-wide OOM kills, which count as holds though the change may not have caused them. Empty if none. */
    static String nodeWideKills(List<Step> changed, Nodes nodes) {
        List<Finding> kills = changed.stream()
                .flatMap(step -> nodes.findings(step.node())
                        .filter(finding -> finding.is(FindingKind.OOM_NODE)
                                && finding.evidence().get("killedMillis") instanceof Long millis
                                && millis >= requireNonNull(step.watch()).nodeMillis()))
                .toList();
        return kills.isEmpty()
                ? ""
                : ". In that time a whole node ran out of memory "
                        + (kills.size() == 1 ? "once" : kills.size() + " times")
                        + ", which the change may not have caused: "
                        + kills.get(kills.size() - 1).summary();
    }
}
