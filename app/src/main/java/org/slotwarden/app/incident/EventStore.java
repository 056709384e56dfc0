package org.slotwarden.app.incident;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import org.slotwarden.app.store.Database;
import org.slotwarden.protocol.model.Event;
import org.slotwarden.protocol.wire.Wire;

/** The events that the console has seen, and how far it has read each node's journal. */
final class EventStore {
    /** An incident is up to three. */
    private static final int MAX_EVENTS = 150_000;

    private final Database database;
    private final AtomicLong added = new AtomicLong();

    EventStore(Database database) {
        this.database = database;
    }

    Map<String, Event.Cursor> cursors() {
        Map<String, Event.Cursor> cursors = new HashMap<>();
        database.read(
                "SELECT node, seq, at_millis FROM cursors",
                row -> cursors.put(row.getString(1), new Event.Cursor(row.getLong(2), row.getLong(3))));
        return cursors;
    }

    /** Oldest first, a page at a time: a reader keeps another console from writing. */
    void forEach(BiConsumer<String, Event> taker) {
        AtomicLong last = new AtomicLong();
        for (long from = -1; last.get() > from; ) {
            from = last.get();
            database.read(
                    "SELECT rowid, node, json FROM events WHERE rowid > ? ORDER BY rowid LIMIT 2000",
                    row -> {
                        last.set(row.getLong(1));
                        taker.accept(row.getString(2), Wire.read(row.getBytes(3), Event.class));
                    },
                    from);
        }
    }

    /** It waits if the disk is behind. */
    void add(String node, Event event) {
        database.awaitRoom();
        database.write(
                "INSERT OR IGNORE INTO events VALUES (?, ?, ?, ?)",
                event.atMillis(),
                node,
                event.seq(),
                new String(Wire.line(event), UTF_8).strip());
        if (added.getAndIncrement() % 1000 == 0)
            database.write("DELETE FROM events WHERE rowid <= (SELECT max(rowid) FROM events) - ?", MAX_EVENTS);
    }

    void advance(String node, Event.Cursor cursor) {
        database.awaitRoom();
        database.write("INSERT OR REPLACE INTO cursors VALUES (?, ?, ?)", node, cursor.seq(), cursor.atMillis());
    }
}
