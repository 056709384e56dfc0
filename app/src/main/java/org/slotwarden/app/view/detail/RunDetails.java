package org.slotwarden.app.view.detail;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.fleet.NodeState;
import org.slotwarden.app.fleet.Runs;
import org.slotwarden.app.view.tree.Rows;
import org.slotwarden.protocol.model.Figure;
import org.slotwarden.protocol.model.Limit;
import org.slotwarden.protocol.model.RunSummary;
import org.slotwarden.protocol.model.SlotReport;
import org.slotwarden.protocol.model.Usage;
import org.slotwarden.protocol.text.Sizes;

/** The pane for one run. */
public final class RunDetails {
    private RunDetails() {}

    public static Details of(NodeState node, RunSummary run, long nowMillis) {
        List<Card> cards = node.problem() == null ? new ArrayList<>() : AgentCards.of(node, nowMillis);
        node.findings(run.runId()).stream()
                .limit(Details.MAX_CARDS)
                .forEach(finding -> cards.add(Card.of(node, finding, List.of())));
        SlotReport slot = node.slotDetail(run.runId()).orElse(null);
        Usage usage = slot == null ? node.usage(run.runId()) : slot.usage();
        Map<String, String> uncounted = Details.pairs("Cache", size(usage.cacheMiB()));
        Map<String, String> limits = Details.pairs(
                "Provisioned",
                Sizes.brief(run.provisionedBytes()),
                "Slotwarden's limit",
                Sizes.brief(run.limitBytes()));
        if (slot != null) {
            Limit kernel = slot.kernelLimits().memory();
            uncounted.putAll(Details.pairs(
                    "Of which dirty", Sizes.brief(slot.dirtyBytes()), "Kernel", Sizes.brief(slot.kernelBytes())));
            limits.putAll(Details.pairs(
                    "Kernel limit",
                    kernel == null ? "?" : kernel.finite() ? Sizes.brief(kernel.bytes()) : "unlimited",
                    "Peak, with cache",
                    Sizes.brief(slot.peakBytes()),
                    "Pressure",
                    Details.percent(slot.pressurePercent())));
        }
        Map<String, Map<String, String>> sections = new LinkedHashMap<>();
        sections.put(
                Boolean.TRUE.equals(run.approximate()) ? "By its processes (approximate)" : "Counts against the limit",
                Details.pairs(
                        "Private",
                        size(usage.privateMiB()),
                        Figure.LOCKED.in(usage.figures()) == 0 ? "Shared" : "Shared and locked",
                        size(usage.sharedMiB()),
                        "Swap",
                        size(usage.swapMiB())));
        sections.put("Does not count", uncounted);
        sections.put("Limits", limits);
        Map<String, String> figures = new LinkedHashMap<>();
        for (Figure figure : Figure.values()) {
            long value = figure.in(slot == null ? usage.figures() : slot.figures());
            figures.put(
                    figure.title(),
                    value == 0
                            ? (figure == Figure.CORES ? "not measured yet" : "none seen")
                            : figure.unit().text(value));
        }
        sections.put("Other figures", figures);
        return new Details(
                run.slot() + " on " + node.name(),
                run.jobId() == null ? "The startd has not named this job." : job(run.jobId(), run.owner()),
                cards,
                Rows.slot(node, run, false).bar(),
                NodeDetails.topic(node, run.runId()),
                sections);
    }

    static String job(String id, @Nullable String owner) {
        return "Job " + id + " · " + requireNonNullElse(owner, "owner unknown");
    }

    private static String size(@Nullable Long mib) {
        return Sizes.brief(Runs.bytes(mib));
    }
}
