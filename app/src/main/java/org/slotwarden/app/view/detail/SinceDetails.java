package org.slotwarden.app.view.detail;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.slotwarden.app.filter.Field;
import org.slotwarden.app.filter.Filter;
import org.slotwarden.app.fleet.Fleet;
import org.slotwarden.app.fleet.NodeNames;
import org.slotwarden.app.fleet.NodeState;
import org.slotwarden.app.incident.FeedEntry;
import org.slotwarden.app.incident.IncidentLog;
import org.slotwarden.app.report.Handover;
import org.slotwarden.app.rollout.Rollout;
import org.slotwarden.app.rollout.Rollouts;
import org.slotwarden.app.view.common.Kinds;
import org.slotwarden.app.view.common.Offer;
import org.slotwarden.app.view.common.Times;
import org.slotwarden.app.view.common.Widgets;
import org.slotwarden.protocol.model.Incident;
import org.slotwarden.protocol.text.Amounts;
import org.slotwarden.styles.Tone;

/** The "Since you last looked" pane: open causes, then who did what, then resolved causes. */
public record SinceDetails(Fleet fleet, IncidentLog incidents, Rollouts rollouts) {
    private static final int MAX_EACH = 20;

    /** @param silent by node, why the node did not answer */
    public Supplier<Details> of(Handover handover, Map<String, String> silent) {
        return () -> {
            long now = handover.nowMillis();
            List<Handover.Trouble> open = handover.troubles(true);
            List<Handover.Trouble> over = handover.troubles(false);
            List<Handover.Deed> deeds = handover.deeds();
            List<Card> cards = new ArrayList<>();
            addUnfinished(cards, now);
            add(cards, open, trouble -> card(trouble, now), "open causes", "The Overview ranks them all.");
            if (!silent.isEmpty())
                cards.add(Card.plain(
                        Tone.WARNING,
                        "No answer from " + NodeNames.of(List.copyOf(silent.keySet())),
                        "What happened there is not known."));
            add(cards, deeds, deed -> card(deed, now), "changes", "The Audit tab of the Policy page has them all.");
            add(cards, over, trouble -> card(trouble, now), "causes that are over", "The Incidents page has them all.");
            return Details.ofCards(
                    "Since " + Times.brief(handover.sinceMillis(), now),
                    Amounts.count(open.size(), "cause") + " still open, " + Amounts.count(deeds.size(), "thing")
                            + " done, and " + Amounts.count(over.size(), "cause") + " over.",
                    cards);
        };
    }

    private static <T> void add(List<Card> cards, List<T> all, Function<T, Card> card, String plural, String where) {
        all.stream().limit(MAX_EACH).map(card).forEach(cards::add);
        if (all.size() > MAX_EACH)
            cards.add(Card.plain(Tone.PLAIN, "And " + (all.size() - MAX_EACH) + " more " + plural, where));
    }

    private void addUnfinished(List<Card> cards, long now) {
        for (Rollout rollout : rollouts.all())
            if (!rollout.settled())
                cards.add(Card.plain(
                                rollout.phase() == Rollout.Phase.HALTED ? Tone.CRITICAL : Tone.PLAIN,
                                "Unfinished rollout, from " + Times.brief(rollout.startedMillis(), now),
                                rollout.title() + ". " + rollout.describe(now) + ".")
                        .offering(new Offer.OpeningRollouts()));
        Map.of("closed", (Predicate<NodeState>) NodeState::closed, "draining", NodeState::draining).entrySet().stream()
                .sorted(Map.Entry.comparingByKey())
                .forEach(state -> {
                    List<String> nodes = fleet.nodes().stream()
                            .filter(state.getValue())
                            .map(NodeState::name)
                            .toList();
                    if (!nodes.isEmpty())
                        cards.add(Card.plain(Tone.PLAIN, "Still " + state.getKey(), NodeNames.of(nodes) + ".")
                                .offering(new Offer.Filtering("Show them", Filter.term(Field.STATE, state.getKey()))));
                });
    }

    private Card card(Handover.Trouble trouble, long now) {
        Incident latest = trouble.latest();
        FeedEntry.Id id = FeedEntry.of(trouble.latestNode(), latest).id();
        String when = trouble.open()
                ? "Open since " + Times.brief(trouble.firstMillis(), now)
                : "From " + Times.brief(trouble.firstMillis(), now) + " to "
                        + Times.brief(requireNonNull(latest.resolvedMillis()), now);
        Card card = Card.plain(
                        trouble.open() ? Widgets.tone(trouble.severity()) : Tone.PLAIN,
                        (trouble.open() ? "" : "Over: ")
                                + Kinds.title(latest.finding().kind()) + " · " + NodeNames.of(trouble.nodes()),
                        latest.finding().summary())
                .leading(when + (trouble.count() > 1 ? ", " + trouble.count() + " incidents." : "."))
                .offering(
                        incidents.get(id).isPresent()
                                ? new Offer.Opening(id)
                                : new Offer.Revealing(trouble.latestNode(), null, null));
        return latest.acknowledged() == null
                ? card
                : card.noting(Card.describe(List.of(latest.acknowledged())).get(0));
    }

    private static Card card(Handover.Deed deed, long now) {
        Card card = Card.plain(
                        Tone.PLAIN,
                        Times.brief(deed.lastMillis(), now) + " · " + deed.who() + " · " + NodeNames.of(deed.nodes()),
                        deed.what())
                .offering(
                        deed.nodes().size() == 1
                                ? new Offer.Revealing(deed.nodes().get(0), null, null)
                                : new Offer.Filtering(
                                        "Show the nodes",
                                        Filter.term(
                                                Field.NODE,
                                                deed.nodes().stream().limit(40).collect(joining(",")))));
        return deed.note() == null ? card : card.noting("“" + deed.note() + "”");
    }
}
