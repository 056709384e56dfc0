package org.slotwarden.app.policy;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.fleet.Fleet;
import org.slotwarden.app.fleet.NodeState;
import org.slotwarden.app.past.FleetQuery;
import org.slotwarden.protocol.model.Event;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.model.Severity;
import org.slotwarden.protocol.wire.Request;

/** A change or an action on a node. */
public record AuditEntry(String node, Event event) {
    private static final int PAGE_EVENTS = 2000;
    private static final int MAX_PAGES = 10;
    private static final int KEPT_PER_NODE = 500;

    /** Each node's audit events since the given time: the last few hundred, and every earlier one that was not automatic. */
    public static FleetQuery<List<Event>> since(Fleet fleet, long fromMillis) {
        return new FleetQuery<>(
                fleet.nodes().stream()
                        .filter(node -> node.present())
                        .map(NodeState::name)
                        .toList(),
                node -> of(fleet, node, fromMillis));
    }

    /** Like {@link #since}, for one node. */
    public static CompletableFuture<List<Event>> of(Fleet fleet, String node, long fromMillis) {
        return read(fleet, node, fromMillis, List.of(), MAX_PAGES);
    }

    private static CompletableFuture<List<Event>> read(
            Fleet fleet, String node, long fromMillis, List<Event> before, int pagesLeft) {
        return fleet.ask(node, id -> new Request.GetAudit(id, fromMillis), Event[].class)
                .thenCompose(page -> {
                    List<Event> all = Stream.concat(before.stream(), Stream.of(page))
                            .distinct()
                            .toList();
                    List<Event> kept = IntStream.range(0, all.size())
                            .filter(i -> i >= all.size() - KEPT_PER_NODE || !automatic(all.get(i)))
                            .mapToObj(all::get)
                            .toList();
                    return page.length < PAGE_EVENTS || pagesLeft == 1
                            ? CompletableFuture.completedFuture(kept)
                            : read(fleet, node, page[page.length - 1].atMillis(), kept, pagesLeft - 1);
                });
    }

    /** Whether the event is the agent's own enforcement action, not a policy change, a check or an operator's action. */
    public static boolean automatic(Event event) {
        return event.actor() == null
                && !event.type().equals(Event.POLICY)
                && !event.finding().is(FindingKind.ACTION_CHECKED);
    }

    public String key() {
        return node + " " + event.seq() + " " + event.atMillis();
    }

    public String who() {
        return event.actor() == null ? "The agent" : event.actor().describe();
    }

    /** The reason that was given, without the id by which a rollout finds its own changes. */
    public @Nullable String note() {
        String note = requireNonNullElse(event.note(), "").replaceFirst("\\s*\\(rollout [\\w-]+\\)$", "");
        return note.isEmpty() ? null : note;
    }

    /** The event's summary, without the actor's name that a policy change begins with. */
    public String what() {
        String summary = event.finding().summary();
        if (event.type().equals(Event.ACKNOWLEDGED)) return "Acknowledged: " + summary;
        return summary.startsWith(who() + " changed ")
                ? "Changed " + summary.substring((who() + " changed ").length())
                : summary;
    }

    public String result() {
        Finding finding = event.finding();
        FindingKind kind = FindingKind.find(finding.kind()).orElse(null);
        if (kind == null) return "done";
        return switch (kind) {
            case ACTION_POLICY_REFUSED -> "refused";
            case ACTION_FAILED, ACTION_ABANDONED -> "failed";
            case ACTION_WOULD_HOLD -> "dry run";
            case ACTION_HOLD, ACTION_REQUEUE -> "begun";
            case ACTION_CHECKED -> finding.severity() == Severity.ADVICE ? "it helped" : "no help";
            case POLICY_CHANGED -> "revision " + finding.evidence().get("revision");
            default -> "done";
        };
    }

    public boolean wentWrong() {
        return Set.of("refused", "failed", "no help").contains(result());
    }
}
