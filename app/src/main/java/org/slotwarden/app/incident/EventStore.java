package org.slotwarden.app.incident;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import org.slotwarden.app.store.Database;
import org.slotwarden.protocol.model.Event;
import org.slotwarden.protocol.wire.Wire;

/** The events that the console has seen, and how far it has read each node's journal. */
final class EventStore {
    /** An incident takes up to three events. */
    private static final int MAX_EVENTS = 150_000;

    private static final long MAX_NODE_CHARS = 48 << 20;
    /** Overhead added to each event's length, so that one node cannot take up half of MAX_EVENTS. */
    private static final int ROW_CHARS = 512;

    private final Database database;
    private final Map<String, Long> charsSinceTrim = new ConcurrentHashMap<>();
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

    /** Oldest first. Reads a page at a time, because an open read blocks another console's writes. */
    void forEach(BiConsumer<String, EncodedEvent> taker) {
        AtomicLong last = new AtomicLong();
        for (long from = -1; last.get() > from; ) {
            from = last.get();
            database.read(
                    "SELECT rowid, node, json FROM events WHERE rowid > ? ORDER BY rowid LIMIT 2000",
                    row -> {
                        last.set(row.getLong(1));
                        byte[] json = row.getBytes(3);
                        taker.accept(
                                row.getString(2),
                                new EncodedEvent(Wire.read(json, Event.class), new String(json, UTF_8), json.length));
                    },
                    from);
        }
    }

    /** Blocks if the write queue is backed up. */
    void add(String node, EncodedEvent encoded) {
        database.awaitRoom();
        Event event = encoded.event();
        String json = encoded.json();
        database.write("INSERT OR IGNORE INTO events VALUES (?, ?, ?, ?)", event.atMillis(), node, event.seq(), json);
        // A node that floods loses its own oldest events before other nodes lose any.
        if (charsSinceTrim.merge(node, (long) json.length(), Long::sum) > MAX_NODE_CHARS / 32) {
            charsSinceTrim.remove(node);
            database.write(
                    "DELETE FROM events WHERE rowid IN (SELECT id FROM (SELECT rowid AS id, sum(length(json) + ?) OVER (ORDER BY rowid DESC) AS chars FROM events WHERE node = ?) WHERE chars > ?)",
                    ROW_CHARS,
                    node,
                    MAX_NODE_CHARS);
        }
        if (added.getAndIncrement() % 1000 == 0)
            database.write(
                    "DELETE FROM events WHERE rowid <= (SELECT rowid FROM events ORDER BY rowid DESC LIMIT 1 OFFSET ?)",
                    MAX_EVENTS);
    }

    void advance(String node, Event.Cursor cursor) {
        database.awaitRoom();
        database.write("INSERT OR REPLACE INTO cursors VALUES (?, ?, ?)", node, cursor.seq(), cursor.atMillis());
    }
}
