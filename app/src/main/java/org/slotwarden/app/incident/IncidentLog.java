package org.slotwarden.app.incident;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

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
import org.slotwarden.protocol.model.Event;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.Severity;
import org.slotwarden.protocol.wire.Wire;

/** The incidents and actions of all nodes, kept across restarts. Safe for any thread. */
public final class IncidentLog implements Fleet.Events {
    public static final int MAX_ENTRIES = 50_000;
    /** An incident is up to three events. */
    private static final int MAX_STORED_EVENTS = 150_000;

    private record Numbered(String node, long seq) {}

    private final Database database;
    private final NavigableMap<FeedEntry.Id, FeedEntry> entries =
            new ConcurrentSkipListMap<>(Comparator.reverseOrder());
    private final Map<Numbered, FeedEntry.Id> incidents = new HashMap<>();
    private final Map<String, Event.Cursor> cursors = new ConcurrentHashMap<>();
    private final List<Consumer<FeedEntry>> listeners = new CopyOnWriteArrayList<>();
    private final AtomicLong version = new AtomicLong();
    private final AtomicLong stored = new AtomicLong();
    private int size;

    /** Reads what earlier consoles have seen, which blocks. */
    public IncidentLog(Database database) {
        this.database = database;
        // Cursors first: another console may be adding to both.
        database.read(
                "SELECT node, seq, at_millis FROM cursors",
                row -> cursors.put(row.getString(1), new Event.Cursor(row.getLong(2), row.getLong(3))));
        database.read(
                "SELECT node, json FROM events ORDER BY rowid",
                row -> apply(row.getString(1), Wire.read(row.getBytes(2), Event.class)));
    }

    /** @param listener told of each new entry, on a link's thread */
    public void onNew(Consumer<FeedEntry> listener) {
        listeners.add(listener);
    }

    @Override
    public Event.@Nullable Cursor last(String node) {
        return cursors.get(node);
    }

    @Override
    public void accept(String node, Event event) {
        if (news(event)) {
            FeedEntry added = apply(node, event);
            if (added != null) listeners.forEach(listener -> listener.accept(added));
            database.awaitRoom();
            database.write(
                    "INSERT OR IGNORE INTO events VALUES (?, ?, ?, ?)",
                    event.atMillis(),
                    node,
                    event.seq(),
                    new String(Wire.line(event), UTF_8).strip());
            if (stored.getAndIncrement() % 1000 == 0)
                database.write(
                        "DELETE FROM events WHERE rowid <= (SELECT max(rowid) FROM events) - ?", MAX_STORED_EVENTS);
        }
        if (event.type().equals(Fleet.GAP)) return;
        cursors.put(node, event.cursor());
        database.write("INSERT OR REPLACE INTO cursors VALUES (?, ?, ?)", node, event.seq(), event.atMillis());
    }

    /** Shows a capture's findings, and does not keep them. */
    public void addCaptured(NodeState capture) {
        for (Finding finding : capture.roster().findings()) {
            long number = requireNonNull(finding.incident());
            Event event = new Event(number, capture.heardMillis(), Event.OPENED, number, "", finding, null, null);
            if (news(event)) apply(capture.name(), event);
        }
    }

    /** Standing advice is no news: every node has some from its start, and its pane shows it. */
    private static boolean news(Event event) {
        Finding finding = event.finding();
        return event.key() == null
                || finding.severity() != Severity.ADVICE
                || finding.kind().startsWith("oom.")
                || finding.kind().equals("job.over-limit");
    }

    /** Gives the entry, if the event makes a new one. */
    private synchronized @Nullable FeedEntry apply(String node, Event event) {
        boolean resolves = event.type().equals(Event.RESOLVED);
        if (resolves || event.type().equals(Event.ACKNOWLEDGED)) {
            FeedEntry.Id id = incidents.get(new Numbered(node, requireNonNullElse(event.incident(), 0L)));
            if (id != null)
                entries.computeIfPresent(
                        id,
                        (unused, was) -> new FeedEntry(
                                id,
                                was.event(),
                                was.cause(),
                                resolves ? (Long) event.atMillis() : was.resolvedMillis(),
                                resolves || event.actor() == null
                                        ? was.acknowledged()
                                        : new Acknowledgement(event.atMillis(), event.actor(), event.note())));
            version.incrementAndGet();
            return null;
        }
        FeedEntry entry = FeedEntry.of(node, event);
        if (entries.putIfAbsent(entry.id(), entry) != null) return null;
        if (entry.incident()) incidents.put(new Numbered(node, event.seq()), entry.id());
        if (++size > MAX_ENTRIES) {
            FeedEntry.Id oldest = entries.pollLastEntry().getKey();
            incidents.remove(new Numbered(oldest.node(), oldest.seq()), oldest);
            size--;
        }
        version.incrementAndGet();
        return entry;
    }

    /** Newest first. It is a view that follows changes. */
    public Collection<FeedEntry> entries() {
        return Collections.unmodifiableCollection(entries.values());
    }

    /** One node's, newest first. */
    public List<FeedEntry> of(String node) {
        return entries.values().stream()
                .filter(entry -> entry.node().equals(node))
                .toList();
    }

    public Optional<FeedEntry> get(FeedEntry.Id id) {
        return Optional.ofNullable(entries.get(id));
    }

    /** It rises with every change. */
    public long version() {
        return version.get();
    }
}
