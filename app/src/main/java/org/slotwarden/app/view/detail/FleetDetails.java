package org.slotwarden.app.view.detail;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toCollection;

import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.stream.Collectors;
import org.slotwarden.app.fleet.NodeState;
import org.slotwarden.app.incident.Silences;
import org.slotwarden.app.rollout.Rollout;
import org.slotwarden.app.rollout.Rollouts;
import org.slotwarden.app.view.common.Headlines;
import org.slotwarden.app.view.common.Kinds;
import org.slotwarden.app.view.common.Offer;
import org.slotwarden.app.view.common.Widgets;
import org.slotwarden.app.view.tree.Rows;
import org.slotwarden.protocol.model.Cause;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.text.Amounts;
import org.slotwarden.styles.Tone;

/** The pane for many nodes: what needs attention among them. */
public record FleetDetails(Rollouts rollouts, Silences silences, InstantSource clock) {
    private record Trouble(NodeState node, Finding finding) {}

    /** @param name the group's name, or empty for the whole fleet */
    public Details of(String name, List<NodeState> nodes, BiPredicate<NodeState, Finding> covered) {
        long nowMillis = clock.millis();
        int silenced = 0;
        Map<Cause, List<Trouble>> byCause = new LinkedHashMap<>();
        for (NodeState node : nodes) {
            if (node.stale()) continue;
            for (Finding finding : node.troubles()) {
                if (!covered.test(node, finding)) continue;
                Cause cause = Cause.of(node.name(), finding);
                if (silences.of(cause, node.name()).isPresent()) silenced++;
                else byCause.computeIfAbsent(cause, unused -> new ArrayList<>()).add(new Trouble(node, finding));
            }
        }
        byCause.values()
                .forEach(same -> same.sort(
                        Comparator.comparing((Trouble one) -> one.finding().severity())
                                .thenComparingLong(FleetDetails::recency)
                                .reversed()));
        List<Card> cards = byCause.values().stream()
                .sorted(Comparator.comparing(
                                (List<Trouble> same) -> same.get(0).finding().severity())
                        .reversed())
                .limit(Details.MAX_CARDS)
                .map(FleetDetails::card)
                .collect(toCollection(ArrayList::new));
        List<NodeState> lost = nodes.stream()
                .filter(node -> node.problem() != null && !(node.agent().missing() && node.heardMillis() == 0))
                .toList();
        if (!lost.isEmpty())
            cards.add(
                    0,
                    Card.plain(
                                    Tone.WARNING,
                                    Amounts.count(lost.size(), "node") + " not connected",
                                    lost.get(0).name() + ". " + Rows.offline(lost.get(0), nowMillis))
                            .offering(new Offer.Revealing(lost.get(0).name(), null, null)));
        Set<String> names = nodes.stream().map(NodeState::name).collect(Collectors.toSet());
        for (Rollout rollout : rollouts.all())
            if (rollout.phase() == Rollout.Phase.HALTED
                    && rollout.steps().stream().anyMatch(step -> names.contains(step.node())))
                cards.add(
                        0,
                        Card.plain(
                                        Tone.CRITICAL,
                                        "A rollout has halted",
                                        rollout.title() + ". " + rollout.describe(nowMillis))
                                .offering(new Offer.OpeningRollouts()));
        List<Card> agents = AgentCards.of(nodes);
        String verdict = !cards.isEmpty() || agents.stream().anyMatch(card -> card.tone() == Tone.WARNING)
                ? "Needs attention"
                : nodes.isEmpty()
                        ? "No nodes"
                        : nodes.stream().anyMatch(node -> node.stale() && node.problem() == null)
                                ? "Connecting…"
                                : nodes.stream().anyMatch(node -> node.stale() || node.hint() != null)
                                        ? "No trouble is known"
                                        : "Nothing needs attention";
        cards.addAll(0, agents.stream().filter(card -> card.offers().isEmpty()).toList());
        cards.addAll(agents.stream().filter(card -> !card.offers().isEmpty()).toList());
        if (silenced > 0)
            cards.add(Card.plain(Tone.PLAIN, Amounts.count(silenced, "incident") + " silenced", "The feed has them."));
        return Details.ofCards(
                name.isEmpty() ? verdict : name,
                !name.isEmpty()
                        ? verdict + " on its " + Amounts.count(nodes.size(), "node") + "."
                        : byCause.size() > Details.MAX_CARDS
                                ? "The worst " + Details.MAX_CARDS + " of " + byCause.size()
                                        + " causes. The feed has them all."
                                : "Select a node or a slot to see where its memory goes.",
                cards);
    }

    /** Higher for later findings: a kill's time, or else the incident's number on its node. */
    private static long recency(Trouble one) {
        return one.finding().evidence().get("killedMillis") instanceof Long millis
                ? millis
                : requireNonNullElse(one.finding().incident(), 0L);
    }

    private static Card card(List<Trouble> same) {
        Trouble first = same.get(0);
        long others =
                same.stream().map(trouble -> trouble.node().name()).distinct().count() - 1;
        String headline = Headlines.of(first.finding());
        return Card.plain(
                        Widgets.tone(first.finding().severity()),
                        Kinds.title(first.finding().kind()) + " · "
                                + first.node().name() + (others > 0 ? " and " + others + " more" : ""),
                        (same.size() > others + 1 ? "There are " + same.size() + " of these. The latest: " : "")
                                + first.finding().summary())
                .leading(headline.isEmpty() ? Card.firstSentence(first.finding().summary()) : headline)
                .offering(
                        new Offer.Revealing(first.node().name(), first.finding().runId(), null));
    }
}
