package org.slotwarden.app.view.detail;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.fleet.NodeState;
import org.slotwarden.app.fleet.Runs;
import org.slotwarden.app.view.chart.Topic;
import org.slotwarden.app.view.common.HealthText;
import org.slotwarden.app.view.common.Offer;
import org.slotwarden.app.view.common.Times;
import org.slotwarden.app.view.tree.Rows;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.model.NodeHealth;
import org.slotwarden.protocol.model.NodeMemory;
import org.slotwarden.protocol.model.NodeReport;
import org.slotwarden.protocol.model.NodeSummary;
import org.slotwarden.protocol.model.ReserveReport;
import org.slotwarden.protocol.model.ScheddReport;
import org.slotwarden.protocol.model.ServiceMemory;
import org.slotwarden.protocol.model.Severity;
import org.slotwarden.protocol.model.SlotReport;
import org.slotwarden.protocol.model.Usage;
import org.slotwarden.protocol.text.Amounts;
import org.slotwarden.protocol.text.Sizes;
import org.slotwarden.styles.Tone;

/** The pane for a node: its verdicts, its schedd, and where all of its memory went. */
public final class NodeDetails {
    private static final int MAX_SERVICES = 8;
    private static final Set<FindingKind> STATES =
            Set.of(FindingKind.NODE_CLOSED, FindingKind.NODE_SITE_CLOSED, FindingKind.SCHEDD_OWNER_STOPPED);

    private NodeDetails() {}

    public static Details of(NodeState node, List<NodeState> fleet, long nowMillis) {
        List<Card> cards = AgentCards.of(node, nowMillis);
        if (node.draining())
            cards.add(Card.plain(
                    Tone.PLAIN,
                    "Draining",
                    "It takes no new jobs, and waits for its "
                            + Amounts.count(node.roster().runs().size(), "job") + " to end."));
        // Advice about a single job is shown only in that job's details.
        node.findings(null).stream()
                .filter(finding -> finding.runId() == null || finding.severity() != Severity.ADVICE)
                .limit(Details.MAX_CARDS)
                .forEach(finding -> {
                    Card card = Card.of(node, finding, fleet);
                    // Show first that the node refuses jobs. With the advice tone, the card would go below the figures.
                    if (STATES.stream().anyMatch(finding::is)) cards.add(0, card.toned(Tone.PLAIN));
                    else cards.add(card);
                });
        NodeHealth health = node.roster().health();
        Offer held = new Offer.HeldList(node.name());
        if (health.schedd() != null
                && cards.stream().noneMatch(card -> card.offers().contains(held)))
            cards.add(new Card(
                    Tone.PLAIN,
                    "Held jobs",
                    health.cleanup() != null
                            ? HealthText.of(health.cleanup())
                            : Sizes.count(health.schedd().heldJobs()) + " are held.",
                    null,
                    List.of(),
                    List.of(held),
                    node.whyReadOnly()));
        NodeSummary summary = node.roster().node();
        if (summary == null || node.hint() != null) return Details.ofCards(node.name(), "", cards);
        if (!summary.notes().isEmpty())
            cards.add(Card.plain(
                    Tone.ADVICE,
                    "Not everything is known",
                    summary.notes().stream()
                            .map(note -> note.endsWith(".") ? note : note + ".")
                            .collect(joining(" "))));
        Map<String, Map<String, String>> sections = new LinkedHashMap<>();
        if (health.schedd() != null) sections.put("Schedd (change in 15 min)", schedd(health.schedd()));
        sections.put("Where its memory is", memoryBreakdown(node));
        NodeMemory memory = node.detail() == null ? null : node.detail().memory();
        Map<String, String> rest = Details.pairs(
                "Given to jobs",
                Sizes.brief(node.roster().runs().values().stream()
                        .mapToLong(run -> requireNonNullElse(run.provisionedBytes(), 0L))
                        .sum()),
                "Pressure",
                Details.percent(summary.pressurePercent()));
        if (memory != null)
            rest.putAll(Details.pairs(
                    "Page cache", Sizes.brief(memory.cacheBytes()), "Swap used", Sizes.brief(memory.swapUsedBytes())));
        ReserveReport reserve = health.reserve();
        if (reserve != null)
            rest.putAll(Details.pairs(
                    "HTCondor hands out",
                    Sizes.brief(reserve.advertisedBytes()) + " ("
                            + reserve.advertisedBytes() * 100 / Math.max(1, reserve.physicalBytes()) + " %)",
                    "Peak outside jobs",
                    Sizes.brief(reserve.peakOutsideBytes())));
        sections.put("Load", rest);
        return new Details(
                node.name(),
                (node.origin() == NodeState.Origin.LIVE
                                ? "Slotwarden mode " + summary.mode()
                                : "At " + Times.full(node.heardMillis()))
                        + " · cgroup " + (summary.cgroupVersion() == null ? "unknown" : "v" + summary.cgroupVersion())
                        + (node.agent().version() == null || node.agent().missing()
                                ? ""
                                : " · agent " + node.agent().version()),
                cards,
                Rows.node(node, nowMillis).bar(),
                topic(node, null),
                sections);
    }

    static @Nullable Topic topic(NodeState node, @Nullable String runId) {
        return node.origin() == NodeState.Origin.CAPTURE
                ? null
                : new Topic(
                        node.name(),
                        runId,
                        node.origin() == NodeState.Origin.PAST ? (Long) node.heardMillis() : null,
                        null,
                        runId == null
                                && node.troubles().stream()
                                        .anyMatch(finding -> finding.is(FindingKind.SCHEDD_HELD_FLOOD)));
    }

    /** The lines add up to the total. */
    private static Map<String, String> memoryBreakdown(NodeState node) {
        NodeReport report = node.detail();
        Long total = report == null ? node.totalBytes() : report.memory().totalBytes();
        Long available = report == null
                ? requireNonNull(node.roster().node()).availableBytes()
                : report.memory().availableBytes();
        Map<String, Long> parts = new LinkedHashMap<>();
        Collection<Usage> jobs = report == null
                ? node.roster().usage().values()
                : report.slots().stream().map(SlotReport::usage).toList();
        parts.put(
                "Jobs",
                jobs.stream()
                        .mapToLong(usage -> requireNonNullElse(Runs.usedBytes(usage), 0L))
                        .sum());
        if (report != null) {
            for (ServiceMemory service : report.services())
                parts.merge(
                        parts.size() > MAX_SERVICES ? "Other services" : service.name(),
                        service.usedBytes(),
                        Long::sum);
            if (requireNonNullElse(report.memory().hugePageBytes(), 0L) > 0)
                parts.put("Huge pages", report.memory().hugePageBytes());
        }
        Map<String, String> lines = new LinkedHashMap<>();
        parts.forEach((name, bytes) -> lines.put(name, Sizes.brief(bytes)));
        long named = parts.values().stream().mapToLong(Long::longValue).sum();
        lines.put(
                report == null ? "Services and kernel" : "Kernel and the rest",
                Sizes.brief(total == null || available == null ? null : (Long) Math.max(0, total - available - named)));
        lines.put("Available, with cache", Sizes.brief(available));
        lines.put("Total", Sizes.brief(total));
        return lines;
    }

    private static Map<String, String> schedd(ScheddReport schedd) {
        return Details.pairs(
                "Held", HealthText.jobs(schedd.heldJobs(), schedd.heldGrowthJobs()),
                "Idle", HealthText.jobs(schedd.idleJobs(), schedd.idleGrowthJobs()),
                "Running", HealthText.jobs(schedd.runningJobs(), schedd.runningGrowthJobs()),
                "Memory", Sizes.brief(schedd.residentBytes()),
                "Query workers", schedd.workers() + ", " + Sizes.brief(schedd.workersPrivateBytes()),
                "Queue log", Sizes.brief(schedd.queueLogBytes()),
                "Free disk", Sizes.brief(schedd.spoolFreeBytes()));
    }
}
