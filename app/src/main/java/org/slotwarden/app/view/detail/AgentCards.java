package org.slotwarden.app.view.detail;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import org.slotwarden.app.fleet.AgentKind;
import org.slotwarden.app.fleet.Hint;
import org.slotwarden.app.fleet.NodeNames;
import org.slotwarden.app.fleet.NodeState;
import org.slotwarden.app.view.common.Offer;
import org.slotwarden.app.view.tree.Rows;
import org.slotwarden.protocol.text.Amounts;
import org.slotwarden.protocol.text.Sizes;
import org.slotwarden.protocol.wire.Wire;
import org.slotwarden.styles.Tone;

/** Cards about a node's connection and agent, or about a node that is known only from the collector. */
final class AgentCards {
    private AgentCards() {}

    static List<Card> of(NodeState node, long nowMillis) {
        List<Card> cards = new ArrayList<>();
        AgentKind agent = node.agent();
        Offer install = new Offer.Installing(List.of(node.name()), false);
        if (node.origin() == NodeState.Origin.COLLECTOR) {
            cards.add(Card.plain(Tone.PLAIN, "From the collector", "The console has not logged in here yet."));
        } else if (node.problem() != null) {
            Card lost = Card.plain(
                    Tone.WARNING,
                    agent.missing() && node.heardMillis() == 0
                            ? "No agent"
                            : node.heardMillis() == 0 ? "Not connected" : "These figures are stale",
                    agent.missing() && node.heardMillis() == 0 ? node.problem() + "." : Rows.offline(node, nowMillis));
            if (agent.presence() == AgentKind.Presence.NO_JAVA)
                lost = lost.offering(new Offer.BringingJava(List.of(node.name())));
            cards.add((agent.missing() ? lost.offering(install) : lost).offering(new Offer.Reconnecting(node.name())));
        } else if (agent.missing()) {
            cards.add(Card.plain(
                            Tone.PLAIN,
                            "No agent is installed",
                            "You are only looking. Install it to enforce limits, make fixes and keep a history.")
                    .offering(install));
        } else if (agent.outdated()) {
            cards.add(Card.plain(
                            Tone.ADVICE,
                            "An older agent",
                            "It is " + agent.version() + ", and this console is " + Wire.RELEASE
                                    + ". You can watch the node. To change it or look into its history, upgrade its agent.")
                    .offering(new Offer.Installing(List.of(node.name()), true)));
        }
        return cards;
    }

    static List<Card> of(List<NodeState> nodes) {
        List<Card> cards = new ArrayList<>();
        List<Hint> hints =
                nodes.stream().map(NodeState::hint).filter(Objects::nonNull).toList();
        long troubled = hints.stream().filter(hint -> hint.trouble() != null).count();
        long withoutHealth = hints.stream()
                .filter(hint -> hint.mode() == null && !hint.gone())
                .count();
        if (!hints.isEmpty())
            cards.add(Card.plain(
                    troubled > 0 ? Tone.WARNING : Tone.PLAIN,
                    Amounts.count(hints.size(), "node") + " known from the collector alone",
                    (troubled == 0
                                    ? "None of them reports trouble."
                                    : Sizes.count(troubled)
                                            + " of them report trouble, which is more than the console connects to by itself.")
                            + (withoutHealth == 0
                                    ? ""
                                    : " " + Sizes.count(withoutHealth)
                                            + " publish no health: set PUBLISH_HEALTH in their policy.")
                            + " Select one to connect to it."));
        offerInstall(nodes, AgentKind::missing, " with no agent", "agent:missing", cards);
        offerInstall(nodes, AgentKind::outdated, " with an older agent", "agent:outdated", cards);
        return cards;
    }

    private static void offerInstall(
            List<NodeState> nodes, Predicate<AgentKind> wanted, String title, String term, List<Card> cards) {
        List<String> names = nodes.stream()
                .filter(node -> node.origin() == NodeState.Origin.LIVE && wanted.test(node.agent()))
                .map(NodeState::name)
                .toList();
        if (!names.isEmpty())
            cards.add(Card.plain(
                            Tone.ADVICE,
                            Amounts.count(names.size(), "node") + title,
                            NodeNames.of(names) + ". The filter " + term + " lists them.")
                    .offering(new Offer.Installing(names, term.equals("agent:outdated"))));
    }
}
