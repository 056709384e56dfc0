package org.slotwarden.app.view.detail;

import static java.util.Objects.requireNonNullElse;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.fleet.FeedEntry;
import org.slotwarden.app.fleet.NodeState;
import org.slotwarden.app.view.common.Bar;
import org.slotwarden.app.view.common.HealthText;
import org.slotwarden.app.view.common.Kinds;
import org.slotwarden.app.view.common.Offer;
import org.slotwarden.app.view.common.Widgets;
import org.slotwarden.app.view.tree.Rows;
import org.slotwarden.protocol.model.Event;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.Limit;
import org.slotwarden.protocol.model.NodeHealth;
import org.slotwarden.protocol.model.NodeMemory;
import org.slotwarden.protocol.model.NodeReport;
import org.slotwarden.protocol.model.NodeSummary;
import org.slotwarden.protocol.model.ReserveReport;
import org.slotwarden.protocol.model.RunSummary;
import org.slotwarden.protocol.model.ScheddReport;
import org.slotwarden.protocol.model.Severity;
import org.slotwarden.protocol.model.SlotReport;
import org.slotwarden.protocol.text.Sizes;
import org.slotwarden.styles.Tone;

/**
 * What the detail pane shows: the verdicts first, then the figures.
 *
 * @param sections by title, each of label and value
 */
record Details(
        String heading,
        String subheading,
        List<Card> cards,
        @Nullable Bar bar,
        Map<String, Map<String, String>> sections) {

    private static final int MAX_CARDS = 12;

    static Details ofFleet(List<NodeState> nodes) {
        List<Card> cards = nodes.stream()
                .filter(NodeState::connected)
                .flatMap(node -> node.findings(null).stream().map(finding -> Map.entry(node.name(), finding)))
                .filter(entry -> entry.getValue().severity() != Severity.ADVICE)
                .sorted(Map.Entry.comparingByValue(
                        Comparator.comparing(Finding::severity).reversed()))
                .limit(MAX_CARDS)
                .map(entry -> Card.plain(
                        Widgets.tone(entry.getValue().severity()),
                        entry.getKey() + " · " + Kinds.title(entry.getValue().kind()),
                        entry.getValue().summary()))
                .toList();
        long silent = nodes.stream().filter(node -> !node.connected()).count();
        return new Details(
                !cards.isEmpty()
                        ? "Needs attention"
                        : silent > 0 ? "Not every node is connected" : "Nothing needs attention",
                "Select a node or a slot to see where its memory goes.",
                cards,
                null,
                Map.of());
    }

    static Details ofNode(NodeState node, List<NodeState> fleet, long nowMillis) {
        List<Card> cards = connection(node, nowMillis);
        // Advice about one job is for that job's pane.
        node.findings(null).stream()
                .filter(finding -> finding.runId() == null || finding.severity() != Severity.ADVICE)
                .limit(MAX_CARDS)
                .forEach(finding -> cards.add(Card.of(node, finding, fleet)));
        NodeHealth health = node.roster().health();
        if (health.schedd() != null
                && cards.stream().noneMatch(card -> card.offers().contains(new Offer.HeldList(node.name()))))
            cards.add(new Card(
                    Tone.PLAIN,
                    "Held jobs",
                    health.cleanup() != null
                            ? HealthText.of(health.cleanup())
                            : Sizes.count(health.schedd().heldJobs()) + " are held.",
                    null,
                    List.of(),
                    List.of(new Offer.HeldList(node.name())),
                    node.whyReadOnly()));
        NodeSummary summary = node.roster().node();
        if (summary == null) return new Details(node.name(), "", cards, null, Map.of());
        summary.notes().forEach(note -> cards.add(Card.plain(Tone.ADVICE, "Not everything is known", note)));
        Map<String, Map<String, String>> sections = new LinkedHashMap<>();
        ScheddReport schedd = health.schedd();
        if (schedd != null)
            sections.put(
                    "Schedd (change in 15 min)",
                    pairs(
                            "Held",
                            HealthText.jobs(schedd.heldJobs(), schedd.heldGrowthJobs()),
                            "Idle",
                            HealthText.jobs(schedd.idleJobs(), schedd.idleGrowthJobs()),
                            "Running",
                            HealthText.jobs(schedd.runningJobs(), schedd.runningGrowthJobs()),
                            "Memory",
                            Sizes.brief(schedd.residentBytes()),
                            "Query workers",
                            schedd.workers() + ", " + Sizes.brief(schedd.workersPrivateBytes()),
                            "Queue log",
                            Sizes.brief(schedd.queueLogBytes()),
                            "Free disk",
                            Sizes.brief(schedd.spoolFreeBytes())));
        ReserveReport reserve = health.reserve();
        if (reserve != null)
            sections.put(
                    "Reserve",
                    pairs(
                            "Physical",
                            Sizes.brief(reserve.physicalBytes()),
                            "HTCondor hands out",
                            Sizes.brief(reserve.advertisedBytes()) + " ("
                                    + reserve.advertisedBytes() * 100 / Math.max(1, reserve.physicalBytes()) + " %)",
                            "Peak outside jobs",
                            Sizes.brief(reserve.peakOutsideBytes())));
        NodeReport report = node.detail();
        if (report != null) {
            NodeMemory memory = report.memory();
            sections.put(
                    "Memory",
                    pairs(
                            "Total",
                            Sizes.brief(memory.totalBytes()),
                            "Available",
                            Sizes.brief(memory.availableBytes()),
                            "Given to jobs",
                            Sizes.brief(report.slots().stream()
                                    .mapToLong(slot -> requireNonNullElse(slot.provisionedBytes(), 0L))
                                    .sum()),
                            "Cache",
                            Sizes.brief(memory.cacheBytes()),
                            "Huge pages",
                            Sizes.brief(memory.hugePageBytes()),
                            "Swap used",
                            Sizes.brief(memory.swapUsedBytes()),
                            "Pressure",
                            percent(memory.pressurePercent())));
            Map<String, String> services = new LinkedHashMap<>();
            report.services().stream()
                    .limit(8)
                    .forEach(service -> services.put(service.name(), Sizes.brief(service.usedBytes())));
            sections.put("Outside jobs", services);
        }
        return new Details(
                node.name(),
                "Slotwarden mode " + summary.mode() + " · cgroup "
                        + (summary.cgroupVersion() == null ? "unknown" : "v" + summary.cgroupVersion()),
                cards,
                Rows.node(node, nowMillis).bar(),
                sections);
    }

    static Details ofRun(NodeState node, RunSummary run, long nowMillis) {
        List<Card> cards = connection(node, nowMillis);
        node.findings(run.runId()).stream()
                .limit(MAX_CARDS)
                .forEach(finding -> cards.add(Card.of(node, finding, List.of())));
        SlotReport slot = node.slotDetail(run.runId()).orElse(null);
        Map<String, Map<String, String>> sections = new LinkedHashMap<>();
        if (slot != null) {
            sections.put(
                    Boolean.TRUE.equals(slot.approximate())
                            ? "By its processes (approximate)"
                            : "Counts against the limit",
                    pairs(
                            "Private",
                            Sizes.brief(slot.privateBytes()),
                            "Shared",
                            Sizes.brief(slot.sharedBytes()),
                            "Swap",
                            Sizes.brief(slot.swapBytes())));
            sections.put(
                    "Does not count",
                    pairs(
                            "Cache",
                            Sizes.brief(slot.cacheBytes()),
                            "Of which dirty",
                            Sizes.brief(slot.dirtyBytes()),
                            "Kernel",
                            Sizes.brief(slot.kernelBytes())));
            Limit kernel = slot.kernelLimits().memory();
            sections.put(
                    "Limits",
                    pairs(
                            "Provisioned",
                            Sizes.brief(slot.provisionedBytes()),
                            "Slotwarden's limit",
                            Sizes.brief(slot.limitBytes()),
                            "Kernel limit",
                            kernel == null ? "?" : kernel.finite() ? Sizes.brief(kernel.bytes()) : "unlimited",
                            "Peak, with cache",
                            Sizes.brief(slot.peakBytes()),
                            "Pressure",
                            percent(slot.pressurePercent())));
        }
        return new Details(
                run.slot() + " on " + node.name(),
                run.jobId() == null
                        ? "The startd has not named this job."
                        : "Job " + run.jobId() + " · " + requireNonNullElse(run.owner(), "owner unknown"),
                cards,
                Rows.slot(node, run, slot).bar(),
                sections);
    }

    /** An event's run may be long gone. Only an incident that is still open is shown as it is now. */
    static Details ofEvent(FeedEntry entry, @Nullable NodeState node, List<NodeState> fleet) {
        Event event = entry.event();
        Finding finding = event.finding();
        Card card = new Card(
                Widgets.tone(finding.severity()),
                Kinds.title(finding.kind()),
                finding.summary(),
                finding.remedy(),
                Stream.of(event.actor() == null ? null : "By " + event.actor().describe() + ".", event.note())
                        .filter(Objects::nonNull)
                        .toList(),
                finding.ownerNote() == null ? List.of() : List.of(new Offer.OwnerNote(finding.ownerNote())),
                null);
        for (Finding open :
                node == null || event.type().equals(Event.ACTION) ? List.<Finding>of() : node.findings(null)) {
            if (node != null && open.incident() != null && open.incident().equals(event.incident()))
                card = Card.of(node, open, fleet);
        }
        Map<String, String> evidence = new LinkedHashMap<>();
        finding.evidence().forEach((name, value) -> {
            String words = name.replaceFirst("(Bytes|Millis)$", "")
                    .replaceAll("([A-Z])", " $1")
                    .toLowerCase(Locale.ROOT);
            evidence.put(
                    words,
                    value instanceof Long number && name.endsWith("Bytes")
                            ? Sizes.brief(number)
                            : value instanceof Long millis && name.endsWith("Millis")
                                    ? Instant.ofEpochSecond(millis / 1000).toString()
                                    : value.toString());
        });
        return new Details(
                (finding.slot() == null ? "" : finding.slot() + " on ") + entry.node(),
                finding.jobId() == null
                        ? ""
                        : "Job " + finding.jobId() + " · " + requireNonNullElse(finding.owner(), "owner unknown"),
                List.of(card),
                null,
                Map.of("Evidence", evidence));
    }

    private static List<Card> connection(NodeState node, long nowMillis) {
        List<Card> cards = new ArrayList<>();
        if (node.problem() != null)
            cards.add(Card.plain(
                    Tone.WARNING,
                    node.heardMillis() == 0 ? "Not connected" : "These figures are stale",
                    Rows.offline(node, nowMillis)));
        return cards;
    }

    private static String percent(@Nullable Double value) {
        return value == null ? "?" : String.format(Locale.ROOT, "%.1f %%", value);
    }

    private static Map<String, String> pairs(String... labelsAndValues) {
        Map<String, String> pairs = new LinkedHashMap<>();
        for (int i = 0; i < labelsAndValues.length; i += 2) pairs.put(labelsAndValues[i], labelsAndValues[i + 1]);
        return pairs;
    }
}
