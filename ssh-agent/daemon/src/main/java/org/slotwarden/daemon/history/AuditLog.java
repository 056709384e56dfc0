package org.slotwarden.daemon.history;

import java.io.IOException;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slotwarden.daemon.files.FileStore;
import org.slotwarden.daemon.files.SegmentedLog;
import org.slotwarden.daemon.journal.Journal;
import org.slotwarden.protocol.model.Event;

/** Copies changes and actions out of the journal, where a storm of incidents could evict them. Use from the history lane. */
final class AuditLog {
    static final int MAX_MIB = 4;
    private static final int MAX_PER_REPLY = 2000;

    private final Journal journal;
    private final SegmentedLog<Event> file;
    private long copiedSeq = -1;

    AuditLog(FileStore store, Journal journal) {
        this.journal = journal;
        file = new SegmentedLog<>(store, "audit", MAX_MIB, Event.class, Event::atMillis);
    }

    static boolean belongs(Event event) {
        return !event.type().equals(Event.OPENED) && !event.type().equals(Event.RESOLVED);
    }

    void catchUp() throws IOException {
        if (copiedSeq < 0) {
            AtomicReference<Event.@Nullable Cursor> last = new AtomicReference<>();
            file.readLast(event -> {
                last.set(event.cursor());
                return true;
            });
            copiedSeq = journal.resumeAfter(last.get());
        }
        long upTo = copiedSeq;
        for (Event event : (Iterable<Event>) journal.eventsAfter(copiedSeq)::iterator) {
            if (belongs(event)) file.add(event.atMillis(), event);
            upTo = event.seq();
        }
        file.flush();
        copiedSeq = upTo;
    }

    /** The first MAX_PER_REPLY events from the given time. Events that a full disk kept out of the file come from the journal. */
    List<Event> read(long fromMillis, Predicate<Event> wanted) throws IOException {
        Map<Event.Cursor, Event> found = new LinkedHashMap<>();
        Predicate<Event> take = event -> {
            if (event.atMillis() >= fromMillis && belongs(event) && wanted.test(event))
                found.putIfAbsent(event.cursor(), event);
            return found.size() < MAX_PER_REPLY;
        };
        file.read(fromMillis, Long.MAX_VALUE, take);
        Iterator<Event> rest = journal.eventsAfter(Math.max(0, copiedSeq)).iterator();
        for (boolean room = found.size() < MAX_PER_REPLY; room && rest.hasNext(); ) room = take.test(rest.next());
        return List.copyOf(found.values());
    }
}
