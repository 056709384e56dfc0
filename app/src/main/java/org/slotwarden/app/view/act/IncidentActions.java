package org.slotwarden.app.view.act;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import javafx.stage.Window;
import org.slotwarden.app.connect.NodeLink;
import org.slotwarden.app.fleet.Fleet;
import org.slotwarden.app.fleet.NodeNames;
import org.slotwarden.app.incident.Silences;
import org.slotwarden.app.past.FleetQuery;
import org.slotwarden.app.view.common.Kinds;
import org.slotwarden.app.view.common.Offer;
import org.slotwarden.app.view.common.Widgets;
import org.slotwarden.protocol.text.BadInputException;
import org.slotwarden.protocol.text.DurationInput;
import org.slotwarden.protocol.text.Printable;
import org.slotwarden.protocol.wire.Request;

/** Carries out what a card offers to do about an incident. */
public record IncidentActions(
        Fleet fleet, Silences silences, String operator, Window owner, Consumer<String> status, Runnable fixTried) {

    public void take(Offer offer) {
        if (offer instanceof Offer.Fixing fixing)
            new FixDialog(fleet, operator, owner, fixing.nodes(), fixing.fix(), status)
                    .afterwards(fixTried)
                    .show();
        else if (offer instanceof Offer.HeldList held)
            new HeldJobsDialog(fleet, operator, owner, held.node(), status).show();
        else if (offer instanceof Offer.Acknowledging seen) acknowledge(seen);
        else if (offer instanceof Offer.Silencing silencing) silence(silencing);
        else if (offer instanceof Offer.Reconnecting lost) fleet.connect(lost.node());
        else if (offer instanceof Offer.OwnerNote note) {
            Widgets.copy(Printable.of(note.text()));
            status.accept("Copied: " + note.text());
        }
    }

    private void acknowledge(Offer.Acknowledging offer) {
        Map<String, List<Offer.Numbered>> byNode =
                offer.incidents().stream().collect(groupingBy(Offer.Numbered::node, TreeMap::new, Collectors.toList()));
        String what = "“" + offer.title() + "” on " + NodeNames.of(List.copyOf(byNode.keySet()));
        ConfirmDialog.show(
                owner,
                offer.again() ? "Add the note" : "Acknowledge",
                (offer.again() ? "Add a note to " : "Acknowledge ") + what + "?",
                offer.again() ? "The earlier notes stay." : "An incident stays open until its cause has gone.",
                "A note for other operators",
                "",
                note -> offer.again() && note.isBlank()
                        ? CompletableFuture.failedFuture(new BadInputException("the note is empty"))
                        : new FleetQuery<>(
                                        List.copyOf(byNode.keySet()),
                                        node -> acknowledgeInTurn(node, requireNonNull(byNode.get(node)), note))
                                .result()
                                .thenAccept(result -> {
                                    byNode.keySet().removeAll(result.answers().keySet());
                                    NodeNames.byValue(result.problems()).forEach((cause, nodes) -> {
                                        throw new BadInputException(
                                                "Not acknowledged on " + NodeNames.of(nodes) + ": " + cause);
                                    });
                                }),
                () -> status.accept((offer.again() ? "Added a note to " : "Acknowledged ") + what + "."));
    }

    /** An agent drops a client that sends many requests without waiting. */
    private CompletableFuture<NodeLink> acknowledgeInTurn(String node, List<Offer.Numbered> incidents, String note) {
        CompletableFuture<NodeLink> chain = fleet.toChange(node);
        for (Offer.Numbered one : incidents)
            chain = chain.thenCompose(
                    link -> link.tell(id -> new Request.Acknowledge(id, one.incident(), note, operator))
                            .thenApply(reply -> link));
        return chain;
    }

    private void silence(Offer.Silencing offer) {
        Silences.Scope scope = offer.scope();
        String what = "“" + Kinds.title(scope.cause().kind()) + "”"
                + (scope.cause().shared() ? " of " + scope.cause().source() : "")
                + " on " + (scope.node().isEmpty() ? "every node" : scope.node());
        if (!offer.on()) {
            silences.end(scope);
            status.accept("No longer silenced: " + what + ".");
            return;
        }
        ConfirmDialog.show(
                owner,
                "Silence",
                "Silence " + what + "?",
                "It stays in the feed, but is not counted and raises no notification. Other consoles are not affected.",
                "For how long, such as 30 min, 8 h or 2 days",
                "2 h",
                typed -> {
                    silences.begin(scope, Duration.ofSeconds(DurationInput.seconds("the time", typed, 365)));
                    return CompletableFuture.completedFuture(scope);
                },
                () -> status.accept("Silenced " + what + "."));
    }
}
