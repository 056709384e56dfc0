package org.slotwarden.app.view.detail;

import static java.util.stream.Collectors.joining;

import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.fleet.NodeState;
import org.slotwarden.app.incident.Remedy;
import org.slotwarden.app.view.common.Headlines;
import org.slotwarden.app.view.common.Kinds;
import org.slotwarden.app.view.common.Offer;
import org.slotwarden.app.view.common.Times;
import org.slotwarden.app.view.common.Widgets;
import org.slotwarden.protocol.model.Acknowledgement;
import org.slotwarden.protocol.model.Closure;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.model.Fix;
import org.slotwarden.protocol.model.Severity;
import org.slotwarden.protocol.text.Sizes;
import org.slotwarden.styles.Tone;

/**
 * A verdict, and what can be done about it.
 *
 * @param headline shown above the summary; may be empty
 * @param figures one line of key figures; may be empty
 * @param whyOff why the offers that change something are disabled, or null if they are enabled
 */
@RecordBuilder
public record Card(
        Tone tone,
        String title,
        String headline,
        String summary,
        @Nullable String remedy,
        List<String> notes,
        List<Offer> offers,
        @Nullable String whyOff,
        String figures)
        implements CardBuilder.With {
    private static final int MAX_FIGURES = 3;

    /** Labels for the evidence that can appear in the line of figures, by evidence key. */
    private static final Map<String, String> FIGURES = Details.pairs(
            "usedBytes", "Used",
            "limitBytes", "Limit",
            "provisionedBytes", "Requested",
            "cacheBytes", "Cache",
            "availableBytes", "Available",
            "advertisedBytes", "Handed out",
            "peakOutsideBytes", "Outside jobs",
            "physicalBytes", "Node",
            "nextBytes", "After a restart",
            "capBytes", "Cap");

    Card(
            Tone tone,
            String title,
            String headline,
            String summary,
            @Nullable String remedy,
            List<String> notes,
            List<Offer> offers,
            @Nullable String whyOff) {
        this(tone, title, headline, summary, remedy, notes, offers, whyOff, "");
    }

    Card(
            Tone tone,
            String title,
            String summary,
            @Nullable String remedy,
            List<String> notes,
            List<Offer> offers,
            @Nullable String whyOff) {
        this(tone, title, "", summary, remedy, notes, offers, whyOff);
    }

    /** A card titled with the finding's kind. */
    static Card of(Finding finding, List<String> notes, List<Offer> offers, @Nullable String whyOff) {
        return new Card(
                Widgets.tone(finding.severity()),
                Kinds.title(finding.kind()),
                Headlines.of(finding),
                finding.summary(),
                finding.remedy(),
                notes,
                offers,
                whyOff,
                figures(finding));
    }

    static String figures(Finding finding) {
        return FIGURES.entrySet().stream()
                .filter(figure -> finding.evidence().get(figure.getKey()) instanceof Long)
                .limit(MAX_FIGURES)
                .map(figure -> figure.getValue() + " "
                        + Sizes.brief((Long) finding.evidence().get(figure.getKey())))
                .collect(joining("  ·  "));
    }

    /** The text of a folded card: the headline, or else the summary, cut to its first sentence if the card has a remedy. */
    String lead() {
        if (!headline.isEmpty()) return headline;
        return remedy == null ? summary : firstSentence(summary);
    }

    static String firstSentence(String text) {
        return text.replaceFirst("(?s)(?<=[.]) (?=\\p{Lu}).*", "");
    }

    /** The part of the summary that is hidden while the card is folded. */
    String rest() {
        return headline.isEmpty() ? summary.substring(lead().length()).strip() : summary;
    }

    Card toned(Tone other) {
        return withTone(other);
    }

    Card leading(String first) {
        return withHeadline(first);
    }

    static Card plain(Tone tone, String title, String summary) {
        return new Card(tone, title, summary, null, List.of(), List.of(), null);
    }

    Card offering(Offer offer) {
        return withOffers(Stream.concat(offers.stream(), Stream.of(offer)).toList());
    }

    Card noting(String note) {
        return withNotes(Stream.concat(notes.stream(), Stream.of(note)).toList());
    }

    private static String describe(Acknowledgement seen, boolean first) {
        return Times.full(seen.atMillis())
                + (first ? " · Acknowledged by " : " · Note by ")
                + seen.actor().describe()
                + (seen.note() == null ? "." : ": " + seen.note());
    }

    static List<String> describe(List<Acknowledgement> all) {
        return IntStream.range(0, all.size())
                .mapToObj(i -> describe(all.get(i), i == 0))
                .toList();
    }

    /** @param fleet to compare the node with */
    static Card of(NodeState node, Finding finding, List<NodeState> fleet) {
        return of(
                node, finding, fleet, Stream.ofNullable(finding.acknowledged()).toList());
    }

    /** @param seen all acknowledgements; the finding carries only the last */
    static Card of(NodeState node, Finding finding, List<NodeState> fleet, List<Acknowledgement> seen) {
        List<Offer> offers = new ArrayList<>();
        List<String> notes = new ArrayList<>();
        offers.addAll(fixOffers(node, finding, true));
        if (finding.is(FindingKind.SCHEDD_HELD_FLOOD)) offers.add(new Offer.HeldList(node.name()));
        if (finding.ownerNote() != null) offers.add(new Offer.OwnerNote(finding.ownerNote()));
        notes.addAll(describe(seen));
        Closure closure = node.roster().health().closed();
        if (closure != null && finding.fix() != null && finding.fix().closes()) {
            notes.add("The node is closed to new jobs.");
            offers.add(0, new Offer.Fixing(List.of(node.name()), Fix.of(Fix.REOPEN_NODE, "Reopen", null)));
        }
        if (node.draining() && finding.fix() != null && finding.fix().action().equals(Fix.RESTART_STARTD))
            notes.add("The node is draining already.");
        if (finding.incident() != null && finding.severity() != Severity.ADVICE)
            offers.add(new Offer.Acknowledging(
                    Kinds.title(finding.kind()) + (finding.slot() == null ? "" : " in " + finding.slot()),
                    List.of(new Offer.Numbered(node.name(), finding.incident())),
                    !seen.isEmpty()));
        if (finding.is(FindingKind.CONTAINMENT_NONE))
            compareWithHealthyNode(node, fleet).ifPresent(notes::add);
        return of(finding, notes, offers, node.whyReadOnly());
    }

    /** Offers to apply the fix on this node, and to find similar nodes. */
    static List<Offer> fixOffers(NodeState node, Finding finding, boolean open) {
        List<Offer> offers = new ArrayList<>();
        fix(node, finding, open).ifPresent(fix -> offers.add(new Offer.Fixing(List.of(node.name()), fix)));
        similar(node, finding, open).ifPresent(offers::add);
        return offers;
    }

    /** The offer to find similar nodes, made even if this node is already closed. */
    static Optional<Offer> similar(NodeState node, Finding finding, boolean open) {
        return fix(node, finding, open)
                .or(() -> Optional.ofNullable(open ? finding.fix() : null))
                .filter(fix -> node.present())
                .flatMap(fix -> Remedy.of(node, finding, fix))
                .map(Offer.FindingSimilar::new);
    }

    /**
     * The fix to offer, if any. For a node-wide OOM kill this can be the fix of the node's reserve finding, which is computed
     * afterwards from the peak and stays useful long after the kill.
     */
    static Optional<Fix> fix(NodeState node, Finding finding, boolean open) {
        Optional<Fix> fix = finding.is(FindingKind.OOM_NODE)
                        && !Set.of("overrun", "kernel")
                                .contains(finding.evidence().getOrDefault("cause", ""))
                ? node.findings(null).stream()
                        .filter(other -> other.is(FindingKind.NODE_RESERVE_TOO_SMALL))
                        .findFirst()
                        .map(Finding::fix)
                : Optional.ofNullable(open ? finding.fix() : null);
        return fix.filter(one -> !(one.closes() && node.roster().health().closed() != null)
                && !(one.action().equals(Fix.RESTART_STARTD) && node.draining()));
    }

    /** Compares the node's setup with that of the most similar node whose jobs are properly contained. */
    private static Optional<String> compareWithHealthyNode(NodeState node, List<NodeState> fleet) {
        Map<String, String> own = node.roster().health().setup();
        Function<NodeState, List<String>> differences = other -> own.entrySet().stream()
                .filter(setting -> other.roster().health().setup().containsKey(setting.getKey())
                        && !setting.getValue()
                                .equals(other.roster().health().setup().get(setting.getKey())))
                .map(setting -> setting.getKey() + " is \"" + setting.getValue() + "\" here and \""
                        + other.roster().health().setup().get(setting.getKey()) + "\" there")
                .toList();
        return fleet.stream()
                .filter(other -> other.connected()
                        && !other.roster().runs().isEmpty()
                        && !other.roster().health().setup().isEmpty()
                        && other.findings(null).stream()
                                .noneMatch(finding -> finding.is(FindingKind.CONTAINMENT_NONE)
                                        || finding.is(FindingKind.CONTAINMENT_ESCAPED)))
                .min(Comparator.comparingInt(other -> differences.apply(other).size()))
                .map(other -> "Compared with " + other.name() + ", which is healthy: "
                        + (differences.apply(other).isEmpty()
                                ? "these settings are the same"
                                : String.join("; ", differences.apply(other)))
                        + ".");
    }
}
