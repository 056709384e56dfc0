package org.slotwarden.app.incident;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.fleet.Fleet;
import org.slotwarden.app.fleet.NodeState;
import org.slotwarden.app.store.Database;
import org.slotwarden.protocol.model.Acknowledgement;
import org.slotwarden.protocol.model.Actor;
import org.slotwarden.protocol.model.Event;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.model.Severity;
import org.slotwarden.protocol.wire.Wire;

/** The incidents and actions of all nodes, kept across restarts. Thread-safe. */
public final class IncidentLog implements Fleet.Events {
    private static final int MAX_ENTRIES = 50_000;

    private record Keyed(String node, String key) {}

    private final EventStore store;
    private final Map<Keyed, FeedEntry.Id> byKey = new HashMap<>();
    private final NavigableMap<FeedEntry.Id, FeedEntry> entries =
            new ConcurrentSkipListMap<>(Comparator.reverseOrder());
    private final Map<String, NodeEntries> byNode = new HashMap<>();
    private final Map<String, Event.Cursor> cursors = new ConcurrentHashMap<>();
    private final List<Consumer<FeedEntry>> listeners = new CopyOnWriteArrayList<>();
    private final AtomicLong version = new AtomicLong();
    private int size;

    /** Loads the stored events. Blocks. */
    public IncidentLog(Database database) {
        store = new EventStore(database);
        // Read cursors before events: another console may be writing both.
        Map<String, Event.Cursor> stored = store.cursors();
        store.forEach(this::apply);
        cursors.putAll(stored);
    }

    /** @param listener called with each new entry, on a link's thread */
    public void onNew(Consumer<FeedEntry> listener) {
        listeners.add(listener);
    }

    @Override
    public Event.@Nullable Cursor last(String node) {
        return cursors.get(node);
    }

    @Override
    public void accept(String node, Event event) {
        EncodedEvent encoded = EncodedEvent.of(event);
        FeedEntry added = apply(node, encoded);
        if (added != null) listeners.forEach(listener -> listener.accept(added));
        if (belongsInFeed(encoded.event())) store.add(node, encoded);
        if (!event.type().equals(Fleet.GAP)) store.advance(node, event.cursor());
    }

    /** Adds a capture's findings without storing them. */
    public void addCaptured(NodeState capture) {
        for (Finding finding : capture.roster().findings()) {
            Event event = opening(finding, capture.heardMillis());
            if (belongsInFeed(event)) add(FeedEntry.of(capture.name(), event));
        }
    }

    private static Event opening(Finding finding, long atMillis) {
        long number = requireNonNull(finding.incident());
        return new Event(number, atMillis, Event.OPENED, number, "", finding, null, null);
    }

    /**
     * Updates the log from a node's open findings, for two cases that events miss: an incident has turned critical, or an open
     * incident's opening event is no longer in the journal.
     *
     * @return the entries that have turned critical
     */
    public synchronized List<FeedEntry> reconcile(NodeState node) {
        List<FeedEntry> worse = new ArrayList<>();
        Event.Cursor cursor = cursors.get(node.name());
        for (Finding open : node.roster().findings()) {
            // The roster arrives before the events, so skip incidents beyond the cursor.
            if (open.severity() == Severity.ADVICE
                    || open.incident() == null
                    || cursor == null
                    || open.incident() > cursor.seq()) continue;
            FeedEntry.Id id = entriesOf(node.name()).incidents.get(open.incident());
            FeedEntry known = id == null ? null : entries.get(id);
            if (known == null) {
                add(FeedEntry.of(node.name(), opening(open, node.heardMillis())).seen(open.acknowledged()));
            } else if (known.current(node).isPresent()
                    && open.severity().compareTo(known.finding().severity()) > 0) {
                FeedEntry now = known.showing(opening(open, known.id().atMillis()));
                entries.put(known.id(), now);
                worse.add(now);
                version.incrementAndGet();
            }
        }
        return worse;
    }

    /** Leaves out standing advice: every node has some from the start, and the node's pane shows it. */
    private static boolean belongsInFeed(Event event) {
        Finding finding = event.finding();
        return event.key() == null
                || finding.severity() != Severity.ADVICE
                || finding.is(FindingKind.Family.OOM)
                || finding.is(FindingKind.JOB_OVER_LIMIT);
    }

    /** Returns the new entry, or null if the event creates none. */
    private synchronized @Nullable FeedEntry apply(String node, EncodedEvent encoded) {
        Event event = encoded.event();
        Event.Cursor before = event.type().equals(Fleet.GAP) ? null : cursors.put(node, event.cursor());
        if (before != null && event.seq() <= before.seq() && event.atMillis() > before.atMillis()) forgetNumbers(node);
        if (!belongsInFeed(event)) return null;
        boolean resolves = event.type().equals(Event.RESOLVED);
        if (!resolves && !event.type().equals(Event.ACKNOWLEDGED))
            return addUnlessRepeat(FeedEntry.of(node, event), encoded.bytes());
        FeedEntry.Id id = entriesOf(node).incidents.get(requireNonNullElse(event.incident(), 0L));
        Actor actor = event.actor();
        if (id != null && resolves)
            entries.computeIfPresent(
                    id, (unused, was) -> was.resolvedMillis() == null ? was.resolved(event.atMillis()) : was);
        else if (id != null && actor != null)
            entries.computeIfPresent(
                    id, (unused, was) -> was.seen(new Acknowledgement(event.atMillis(), actor, event.note())));
        version.incrementAndGet();
        return null;
    }

    /**
     * Avoids duplicates: an agent with a new journal reports old kills and open findings again. A temporary agent has a new journal
     * on each connection.
     */
    private @Nullable FeedEntry addUnlessRepeat(FeedEntry entry, int bytes) {
        String key = entry.event().key();
        if (key == null) return add(entry, bytes);
        FeedEntry.Id earlier = byKey.get(new Keyed(entry.node(), key));
        FeedEntry previous = earlier == null ? null : entries.get(earlier);
        if (previous != null
                && previous.forgotten()
                && entry.finding().is(FindingKind.Family.OOM)
                && key.startsWith("instant:")) {
            Map<Long, FeedEntry.Id> numbers = entriesOf(entry.node()).incidents;
            if (numbers.size() < MAX_ENTRIES) numbers.put(entry.id().seq(), previous.id());
            return null;
        }
        byKey.put(new Keyed(entry.node(), key), entry.id());
        FeedEntry added = add(entry, bytes);
        if (previous == null || !previous.forgotten() || previous.resolvedMillis() != null || added == null)
            return added;
        remove(previous.id());
        return null;
    }

    /** The node's journal was replaced, so its old numbers now mean other incidents. */
    private void forgetNumbers(String node) {
        NodeEntries own = entriesOf(node);
        own.incidents.clear();
        own.remembered.forEach(id -> entries.computeIfPresent(id, (unused, entry) -> entry.forgottenByNode()));
        own.remembered.clear();
    }

    private NodeEntries entriesOf(String node) {
        return byNode.computeIfAbsent(node, unused -> new NodeEntries());
    }

    private void add(FeedEntry unstored) {
        add(unstored, Wire.line(unstored.event()).length);
    }

    private synchronized @Nullable FeedEntry add(FeedEntry entry, int bytes) {
        if (entries.putIfAbsent(entry.id(), entry) != null) return null;
        size++;
        NodeEntries own = entriesOf(entry.node());
        own.add(entry, bytes);
        for (FeedEntry.Id surplus; (surplus = own.surplus()) != null; ) remove(surplus);
        if (size > MAX_ENTRIES) remove(own.size() > MAX_ENTRIES / 10 ? own.oldest() : entries.lastKey());
        version.incrementAndGet();
        return entry;
    }

    private void remove(FeedEntry.Id id) {
        entriesOf(id.node()).remove(id);
        FeedEntry dropped = entries.remove(id);
        if (dropped == null) return;
        size--;
        if (dropped.event().key() != null)
            byKey.remove(new Keyed(id.node(), dropped.event().key()), id);
    }

    /** A live view, newest first. */
    public Collection<FeedEntry> entries() {
        return Collections.unmodifiableCollection(entries.values());
    }

    /** One node's entries, newest first. */
    public List<FeedEntry> of(String node) {
        return entries.values().stream()
                .filter(entry -> entry.node().equals(node))
                .toList();
    }

    public Optional<FeedEntry> get(FeedEntry.Id id) {
        return Optional.ofNullable(entries.get(id));
    }

    /** Increases with every change. */
    public long version() {
        return version.get();
    }
}
