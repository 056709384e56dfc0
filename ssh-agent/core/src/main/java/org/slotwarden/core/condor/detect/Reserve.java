package org.slotwarden.core.condor.detect;

import static java.util.Objects.requireNonNullElse;
import static org.slotwarden.protocol.text.Sizes.MIB;

import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.condor.Knob;
import org.slotwarden.core.condor.StartdAds;
import org.slotwarden.core.condor.StartdMemory;
import org.slotwarden.core.finding.Evidence;
import org.slotwarden.core.reserve.Outside;
import org.slotwarden.core.reserve.ServiceSpike;
import org.slotwarden.core.run.Run;
import org.slotwarden.core.view.NodeView;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.model.Fix;
import org.slotwarden.protocol.model.ReserveReport;
import org.slotwarden.protocol.model.Severity;
import org.slotwarden.protocol.text.Sizes;

/** Whether HTCondor hands out memory that the node's services need. */
public record Reserve(@Nullable ReserveReport report, List<Finding> findings) {
    private static final long STEP_MIB = 128;
    private static final double HEADROOM = 1.1;
    /** With less than this share of the node available, a kill is near. */
    private static final double NEARLY_OUT = 0.05;

    /**
     * @param spike the service spike that contributed to the peak, if any
     * @param kill the verdict on a recent node-wide OOM kill, if there was one
     */
    public static Reserve assess(
            NodeView view, @Nullable Outside peak, @Nullable ServiceSpike spike, @Nullable Finding kill) {
        Long physical = view.sample().memory().totalBytes();
        StartdAds ads = view.ads();
        if (peak == null || physical == null || ads == null || ads.advertisedBytes() == null)
            return new Reserve(null, List.of());
        long advertised = StartdMemory.promisedBytes(view.config(), ads.advertisedBytes());
        double ratio = view.policy().overcommitRatio();
        long shortfall = advertised - (long) (ratio * (physical - peak.bytes()));
        Long recommended =
                shortfall > 0 ? recommended(view, ads, (long) (ratio * (physical - HEADROOM * peak.bytes()))) : null;
        ReserveReport report = new ReserveReport(physical, advertised, peak.bytes(), recommended);
        if (shortfall <= 0) return new Reserve(report, List.of());

        // A kill from before the agent started has no known cause, so only a large shortfall is blamed for it.
        // While safe overcommit has extra jobs on the node, a shortage is blamed on overcommit, not on the reserve.
        boolean extraJobs = ads.advertisedBytes() > advertised
                && view.runs().stream()
                                .mapToLong(run -> requireNonNullElse(run.provisionedBytes(), 0L))
                                .sum()
                        > advertised;
        boolean killed = kill != null
                && !(ads.advertisedBytes() > advertised
                        && "overcommit".equals(kill.evidence().get("cause")))
                && (kill.evidence().containsKey("cause") ? atFault(kill) : shortfall > physical / 10);
        boolean nearly = !extraJobs && nearlyOut(view, physical, shortfall);
        Long next = StartdMemory.baseMiB(view.config(), ads.detectedBytes());
        boolean pending = next != null && next * MIB <= advertised - shortfall;
        String summary = (killed
                        ? "The node has run out of memory, and its reserve is too small. "
                        : nearly ? "The node is about to run out of memory. " : "")
                + "HTCondor hands out " + Sizes.mib(advertised) + " of the node's " + Sizes.mib(physical)
                + (ratio > 1 ? " (the policy allows " + ratio + " times what jobs can have)" : "")
                + ", but up to " + Sizes.mib(peak.bytes())
                + (peak.atTheirCaps() == null
                        ? " has been held outside jobs"
                        : " can still be held outside jobs, with " + String.join(" and ", peak.atTheirCaps())
                                + " counted at the cap")
                + (peak.holders().isEmpty() ? "." : ": " + Outside.describe(peak.holders()) + ".");
        String remedy = pending
                ? "The new value is set, and waits for a restart of the startd."
                : recommended == null
                        ? "No reserve could cover that and leave room for jobs. Limit or move those services."
                        : "Set RESERVED_MEMORY to " + recommended / MIB + ", and restart the startd."
                                + (advertised > physical * ratio
                                        ? " If the node overcommits on purpose, state that in the policy's overcommitRatio instead."
                                        : "");
        Fix fix = pending
                ? RestartPending.FIX
                : recommended == null
                        ? null
                        : Knob.RESERVED_MEMORY.fix("Reserve " + Sizes.brief(recommended), recommended / MIB);
        // A cap puts the service at risk, so offer one only if it frees at least 5% of the node for jobs.
        if (spike != null && !pending && spike.peakBytes() - spike.capBytes() >= physical / 20) {
            fix = spike.fix();
            long capped = peak.within(Map.of(spike.unit(), spike.capBytes())).bytes();
            Long rest = advertised > ratio * (physical - capped)
                    ? recommended(view, ads, (long) (ratio * (physical - HEADROOM * capped)))
                    : null;
            summary += " That was a spike: for three quarters of the " + Sizes.duration(spike.seenMillis())
                    + " that it has been watched, " + spike.unit() + " held " + Sizes.mib(spike.usualBytes())
                    + " or less.";
            remedy = "Cap " + spike.unit() + " at " + Sizes.mib(spike.capBytes()) + "."
                    + (rest == null ? "" : " A reserve of " + Sizes.mib(rest) + " is then enough.")
                    + (recommended == null
                            ? ""
                            : " If it must be free to take that much, set RESERVED_MEMORY to " + recommended / MIB
                                    + " instead.");
        }
        Finding finding = FindingKind.NODE_RESERVE_TOO_SMALL.of(
                killed ? Severity.CRITICAL : nearly ? Severity.WARNING : Severity.ADVICE,
                summary,
                remedy,
                new Evidence()
                        .with("physicalBytes", physical)
                        .with("advertisedBytes", advertised)
                        .with("peakOutsideBytes", peak.bytes())
                        .with("peakMillis", peak.atMillis())
                        .with(
                                "largestService",
                                peak.holders().isEmpty()
                                        ? null
                                        : peak.holders().get(0).name())
                        .with("recommendedBytes", recommended)
                        .build());
        return new Reserve(report, List.of(finding.withFix(fix)));
    }

    /** Whether the verdict on a node-wide kill blames HTCondor for handing out too much memory. */
    public static boolean atFault(Finding kill) {
        return Set.of("services", "overcommit").contains(kill.evidence().getOrDefault("cause", ""));
    }

    private static @Nullable Long recommended(NodeView view, StartdAds ads, long forJobsBytes) {
        Long memoryMiB = view.config().memoryMiB(ads.detectedBytes());
        if (memoryMiB == null) return null;
        long reserveMiB = Math.max(0, (memoryMiB - forJobsBytes / MIB + STEP_MIB - 1) / STEP_MIB * STEP_MIB);
        return memoryMiB - reserveMiB < STEP_MIB ? null : reserveMiB * MIB;
    }

    /** Little memory is available, the running jobs may still take more than is available, and overruns are not the cause. */
    private static boolean nearlyOut(NodeView view, long physical, long shortfall) {
        long available = requireNonNullElse(view.sample().memory().availableBytes(), physical);
        long promised = 0;
        long overrun = 0;
        for (Run run : view.runs()) {
            long left = requireNonNullElse(run.provisionedBytes(), 0L)
                    - requireNonNullElse(run.shownMemory().usedBytes(), 0L);
            if (left > 0) promised += left;
            else overrun -= left;
        }
        return available < physical * NEARLY_OUT && promised > available && overrun < shortfall;
    }
}
