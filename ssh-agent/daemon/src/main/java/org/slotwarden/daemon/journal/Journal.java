package org.slotwarden.daemon.journal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slotwarden.daemon.files.FileStore;
import org.slotwarden.daemon.runtime.Lane;
import org.slotwarden.daemon.runtime.Scheduler;
import org.slotwarden.daemon.runtime.Trigger;
import org.slotwarden.protocol.model.Actor;
import org.slotwarden.protocol.model.Event;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.text.Causes;
import org.slotwarden.protocol.wire.AgentMessage;
import org.slotwarden.protocol.wire.LineSplitter;
import org.slotwarden.protocol.wire.Wire;

/**
 * The node's numbered events: the newest few thousand, in memory and in one file. Appending never waits for the disk,
 * and a full disk only delays the file. Safe for any thread.
 */
public final class Journal {
    static final String FILE = "journal.jsonl";
    static final int MAX_BYTES = 2 << 20;
    private static final byte[] HEADER = "{\"type\":\"journal\",\"format\":1}\n".getBytes(UTF_8);
    private static final long RETRY_MILLIS = 15_000;
    /** Clients hear of an event once it is on disk. They wait no longer than this for a disk that hangs. */
    private static final long DISK_MILLIS = 2000;

    private static final long SAVE_SECONDS = 10;

    /** An event's line as stored and as sent, with enough fields to find the event without decoding the line. */
    @SuppressWarnings("ArrayRecordComponent") // The bytes go to every client as they are; entries are never compared.
    public record Entry(
            Event.Cursor cursor,
            byte[] line,
            long steadyMillis,
            @Nullable FindingKind kind,
            @Nullable String key,
            long incident) {
        static Entry of(Event event, byte[] line, long steadyMillis) {
            return new Entry(
                    event.cursor(),
                    line,
                    steadyMillis,
                    FindingKind.find(event.finding().kind()).orElse(null),
                    event.key(),
                    requireNonNullElse(event.incident(), 0L));
        }
    }

    private record Header(int format) {}

    private final FileStore store;
    private final Scheduler clock;
    private final Lane lane;
    private final Trigger writer;
    private final NavigableMap<Long, Entry> entries = new TreeMap<>();
    private volatile Consumer<Event> listener = event -> {};
    private volatile Runnable written = () -> {};
    private volatile @Nullable String problem;
    private long heldBytes;

    private final Object writing = new Object();
    private volatile long writtenSeq;
    /** Whether the file could not be loaded, and so must be backed up before it is replaced. */
    private boolean unread;
    /** Negative when the file has to be written anew. */
    private long fileBytes = -1;

    public Journal(FileStore store, Scheduler scheduler) {
        this.store = store;
        clock = scheduler;
        lane = scheduler.lane("journal");
        writer = new Trigger(lane, this::flush);
        try {
            load(store.read(FILE).orElse(new byte[0]));
        } catch (IOException e) {
            unread = true;
            problem = Causes.of(e);
        }
    }

    private void load(byte[] file) throws IOException {
        boolean damaged = false;
        // A torn last record has no newline, so it never comes out of the splitter.
        for (byte[] line : new LineSplitter(Integer.MAX_VALUE).feed(file, 0, file.length)) {
            try {
                if (Wire.read(line, AgentMessage.class) instanceof AgentMessage.Journaled stored) {
                    byte[] whole = Arrays.copyOf(line, line.length + 1);
                    whole[line.length] = '\n';
                    keep(Entry.of(stored.event(), whole, 0));
                } else {
                    damaged |= Wire.read(line, Header.class).format() != 1;
                }
            } catch (IOException e) {
                damaged = true;
            }
        }
        writtenSeq = lastSeq();
        if (damaged) store.replace(FILE + ".damaged", file);
    }

    /**
     * @param listener called with each new event, on the thread that appended it
     * @param written called when {@link #next} has more
     */
    public void listen(Consumer<Event> listener, Runnable written) {
        this.listener = listener;
        this.written = written;
    }

    /** @param incident null for an event that opens an incident, or that belongs to none */
    public Event append(
            String type,
            @Nullable Long incident,
            @Nullable String key,
            Finding finding,
            @Nullable Actor actor,
            @Nullable String note) {
        Event event;
        synchronized (this) {
            long seq = lastSeq() + 1;
            event = new Event(
                    seq,
                    clock.epochMillis(),
                    type,
                    type.equals(Event.OPENED) ? Long.valueOf(seq) : incident,
                    key,
                    finding,
                    actor,
                    note);
            keep(Entry.of(event, Wire.line(new AgentMessage.Journaled(event)), clock.steadyMillis()));
        }
        writer.pull();
        listener.accept(event);
        return event;
    }

    public void action(Finding finding, @Nullable Actor actor) {
        append(Event.ACTION, null, null, finding, actor, null);
    }

    private synchronized void keep(Entry entry) {
        entries.put(entry.cursor().seq(), entry);
        heldBytes += entry.line().length;
        while (heldBytes > MAX_BYTES && entries.size() > 1)
            heldBytes -= entries.pollFirstEntry().getValue().line().length;
    }

    public synchronized long lastSeq() {
        return entries.isEmpty() ? 0 : entries.lastKey();
    }

    /** The next entry to send to a client, or null. Entries are held back until on disk, unless the disk is full or hangs. */
    public synchronized @Nullable Entry next(long afterSeq) {
        Map.Entry<Long, Entry> next = entries.higherEntry(afterSeq);
        return next != null
                        && (next.getKey() <= writtenSeq
                                || problem != null
                                || clock.steadyMillis() - next.getValue().steadyMillis() >= DISK_MILLIS)
                ? next.getValue()
                : null;
    }

    /** The sequence number after which to resume for a client whose last event is at this cursor. */
    public synchronized long resumeAfter(Event.@Nullable Cursor cursor) {
        long beforeFirst = entries.isEmpty() ? 0 : entries.firstKey() - 1;
        if (cursor == null) return beforeFirst;
        Entry same = entries.get(cursor.seq());
        if (cursor.seq() <= beforeFirst || (same != null && same.cursor().equals(cursor))) return cursor.seq();
        // The journal was replaced, or lost its end in a crash. Resume at the first event newer than the client's.
        for (Entry entry : entries.values())
            if (entry.cursor().atMillis() > cursor.atMillis())
                return entry.cursor().seq() - 1;
        return lastSeq();
    }

    /** Oldest first, decoded one at a time. */
    public Stream<Event> events() {
        return eventsAfter(0);
    }

    /** Decodes only the events of these kinds. */
    public Stream<Event> events(FindingKind first, FindingKind... more) {
        Set<FindingKind> kinds = EnumSet.of(first, more);
        return decode(after(0).stream().filter(entry -> kinds.contains(entry.kind())));
    }

    /** The events of each incident that no later event with the same key has resolved or replaced. */
    Stream<Event> eventsOfOpenIncidents() {
        List<Entry> all = after(0);
        Map<String, Entry> last = new HashMap<>();
        for (Entry entry : all) if (entry.key() != null) last.put(entry.key(), entry);
        Set<Long> open = last.values().stream()
                .filter(entry -> entry.incident() == entry.cursor().seq())
                .map(Entry::incident)
                .collect(Collectors.toSet());
        return decode(all.stream().filter(entry -> open.contains(entry.incident())));
    }

    Stream<String> keys() {
        return after(0).stream().map(Entry::key).filter(Objects::nonNull);
    }

    public Stream<Event> eventsAfter(long seq) {
        return decode(after(seq).stream());
    }

    private static Stream<Event> decode(Stream<Entry> wanted) {
        return wanted.map(entry -> {
            try {
                return Wire.read(entry.line(), AgentMessage.Journaled.class).event();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
    }

    /** Why events are not reaching the disk, or null. */
    public @Nullable String problem() {
        return problem;
    }

    /** Completes when all events so far are on disk, or with the reason why they are not. */
    public CompletableFuture<Optional<String>> saved() {
        return lane.supply(() -> {
                    flush();
                    return Optional.ofNullable(problem);
                })
                .completeOnTimeout(Optional.of("the disk does not answer"), SAVE_SECONDS, TimeUnit.SECONDS);
    }

    /** Writes what is waiting, on the caller's thread. */
    public void flush() {
        synchronized (writing) {
            boolean anew = fileBytes < 0 || fileBytes > 2L * MAX_BYTES;
            List<Entry> waiting = after(anew ? 0 : writtenSeq);
            if (waiting.isEmpty()) return;
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            if (anew) bytes.writeBytes(HEADER);
            waiting.forEach(entry -> bytes.writeBytes(entry.line()));
            try {
                if (unread) store.replace(FILE + ".damaged", store.read(FILE).orElse(new byte[0]));
                unread = false;
                if (anew) store.replace(FILE, bytes.toByteArray());
                else store.append(FILE, bytes.toByteArray());
                fileBytes = bytes.size() + (anew ? 0 : fileBytes);
                writtenSeq = waiting.get(waiting.size() - 1).cursor().seq();
                problem = null;
            } catch (IOException e) {
                fileBytes = -1;
                problem = Causes.of(e);
                writer.pullAfter(RETRY_MILLIS);
            }
        }
        written.run();
    }

    private synchronized List<Entry> after(long seq) {
        return List.copyOf(entries.tailMap(seq, false).values());
    }
}
