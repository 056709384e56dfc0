package org.slotwarden.app.incident;

import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.fleet.NodeState;
import org.slotwarden.protocol.model.Acknowledgement;
import org.slotwarden.protocol.model.Cause;
import org.slotwarden.protocol.model.Event;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.Incident;

/**
 * An incident with its history so far, or an action.
 *
 * @param event the event that opened the entry
 * @param acknowledgements oldest first, each with its note
 * @param forgotten whether the node has since begun a new journal, in which this entry's number means something else
 */
@RecordBuilder
public record FeedEntry(
        Id id,
        Event event,
        Cause cause,
        @Nullable Long resolvedMillis,
        List<Acknowledgement> acknowledgements,
        boolean forgotten)
        implements FeedEntryBuilder.With {
    /** Earlier acknowledgements remain in the node's journal. */
    private static final int MAX_ACKNOWLEDGEMENTS = 50;
    /** Longer than a node waits before resolving an incident whose finding has gone. */
    private static final long SETTLED_MILLIS = 360_000;

    /** Includes the time, because a node's journal can be replaced and numbered from one again. */
    public record Id(long atMillis, String node, long seq) implements Comparable<Id> {
        private static final Comparator<Id> ORDER =
                Comparator.comparingLong(Id::atMillis).thenComparing(Id::node).thenComparingLong(Id::seq);

        @Override
        public int compareTo(Id other) {
            return ORDER.compare(this, other);
        }
    }

    public enum State {
        OPEN,
        ACKNOWLEDGED,
        /** The incident was open when the node was last heard from. */
        UNKNOWN,
        RESOLVED,
        /** An action, which is never open or resolved. */
        DONE;

        public boolean open() {
            return this != RESOLVED && this != DONE;
        }
    }

    public static FeedEntry of(String node, Event event) {
        return new FeedEntry(
                new Id(event.atMillis(), node, event.seq()),
                event,
                Cause.of(node, event.finding()),
                null,
                List.of(),
                false);
    }

    /** An entry for an incident fetched from a node. The id is the same as {@link IncidentLog} gives that incident. */
    public static FeedEntry of(String node, Incident incident) {
        FeedEntry opened = of(
                        node,
                        new Event(
                                incident.id(),
                                incident.openedMillis(),
                                Event.OPENED,
                                incident.id(),
                                null,
                                incident.finding(),
                                null,
                                null))
                .seen(incident.acknowledged());
        return incident.resolvedMillis() == null ? opened : opened.resolved(incident.resolvedMillis());
    }

    FeedEntry resolved(long atMillis) {
        return withResolvedMillis(atMillis);
    }

    public FeedEntry seen(@Nullable Acknowledgement by) {
        if (by == null || acknowledgements.contains(by)) return this;
        List<Acknowledgement> all = Stream.concat(acknowledgements.stream(), Stream.of(by))
                .skip(acknowledgements.size() < MAX_ACKNOWLEDGEMENTS ? 0 : 1)
                .toList();
        return new FeedEntry(id, event, cause, resolvedMillis, all, forgotten);
    }

    /** The latest acknowledgement, or null. */
    public @Nullable Acknowledgement acknowledged() {
        return acknowledgements.isEmpty() ? null : acknowledgements.get(acknowledgements.size() - 1);
    }

    FeedEntry showing(Event later) {
        return withEvent(later);
    }

    FeedEntry forgottenByNode() {
        return withForgotten(true);
    }

    public String node() {
        return id.node();
    }

    public Finding finding() {
        return event.finding();
    }

    public boolean incident() {
        return event.type().equals(Event.OPENED);
    }

    /** For a kill, the time of the kill, which can be earlier than the event's time. */
    public long happenedMillis() {
        return finding().evidence().get("killedMillis") instanceof Long killed ? killed : event.atMillis();
    }

    /** The node's current version of the finding, if the incident is still open there. */
    public Optional<Finding> current(NodeState node) {
        if (!incident() || forgotten || resolvedMillis != null) return Optional.empty();
        for (Finding open : node.roster().findings())
            if (Objects.equals(open.incident(), id.seq())
                    && open.kind().equals(finding().kind())) return Optional.of(open);
        return Optional.empty();
    }

    /** @param node null if the node has left the fleet */
    public State state(@Nullable NodeState node, long nowMillis) {
        if (!incident()) return State.DONE;
        if (resolvedMillis != null || forgotten) return State.RESOLVED;
        if (node == null || node.stale() || node.hint() != null || node.roster().node() == null) return State.UNKNOWN;
        // The "resolved" event can be lost in a gap in the journal.
        if (nowMillis - id.atMillis() > SETTLED_MILLIS && current(node).isEmpty()) return State.RESOLVED;
        return acknowledgements.isEmpty() ? State.OPEN : State.ACKNOWLEDGED;
    }
}
