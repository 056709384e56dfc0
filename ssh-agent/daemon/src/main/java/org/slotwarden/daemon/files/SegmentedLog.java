package org.slotwarden.daemon.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slotwarden.protocol.wire.LineSplitter;
import org.slotwarden.protocol.wire.Wire;

/**
 * JSON Lines in a bounded series of files; the oldest is deleted. A file is named NAME-NUMBER-MILLIS.jsonl, by the time of its
 * first line. If the clock goes back, a new file starts and one number is skipped. Not thread-safe: use from one lane.
 */
public final class SegmentedLog<T> {
    public static final int SEGMENT_BYTES = 1 << 20;
    /** The least disk space that a file takes. */
    private static final int BLOCK_BYTES = 4096;

    private static final byte[] HEADER = "{\"format\":1}\n".getBytes(UTF_8);

    private record Segment(long number, long firstMillis, String file) {}

    private final FileStore store;
    private final String name;
    private final long maxBytes;
    private final Class<T> type;
    private final ToLongFunction<T> millisOf;
    private final ByteArrayOutputStream waiting = new ByteArrayOutputStream();
    private @Nullable List<Segment> segments;
    private long lastBytes;
    private long lastMillis;

    /** @param millisOf the time by which readers select a record */
    public SegmentedLog(FileStore store, String name, int maxMiB, Class<T> type, ToLongFunction<T> millisOf) {
        this.type = type;
        this.millisOf = millisOf;
        this.store = store;
        this.name = name;
        maxBytes = (long) maxMiB * SEGMENT_BYTES;
    }

    private List<Segment> segments() throws IOException {
        if (segments != null) return segments;
        Pattern names = Pattern.compile(name + "-(\\d{1,18})-(\\d{1,18})\\.jsonl");
        List<Segment> found = new ArrayList<>();
        for (String file : store.names()) {
            Matcher match = names.matcher(file);
            if (match.matches())
                found.add(new Segment(Long.parseLong(match.group(1)), Long.parseLong(match.group(2)), file));
        }
        found.sort(Comparator.comparingLong(Segment::number));
        if (!found.isEmpty()) {
            Segment last = found.get(found.size() - 1);
            lastBytes = store.sizeBytes(last.file());
            // The clock may have gone back while the agent was down.
            lastMillis = last.firstMillis();
            read(last, record -> {
                lastMillis = Math.max(lastMillis, millisOf.applyAsLong(record));
                return true;
            });
        }
        segments = found;
        return found;
    }

    /** The record is on disk after the next {@link #flush}. */
    public void add(long atMillis, T record) throws IOException {
        byte[] line = Wire.line(record);
        List<Segment> all = segments();
        if (all.isEmpty() || atMillis < lastMillis || lastBytes + waiting.size() + line.length > SEGMENT_BYTES) {
            flush();
            long number = all.isEmpty() ? 1 : all.get(all.size() - 1).number() + (atMillis < lastMillis ? 2 : 1);
            makeRoom(all);
            Segment next = new Segment(number, atMillis, name + "-" + number + "-" + Math.max(0, atMillis) + ".jsonl");
            store.replace(next.file(), HEADER);
            all.add(next);
            lastBytes = HEADER.length;
        }
        // Start with a newline, in case a crash or a full disk left the previous line incomplete.
        if (waiting.size() == 0) waiting.write('\n');
        waiting.writeBytes(line);
        lastMillis = atMillis;
    }

    private void makeRoom(List<Segment> all) throws IOException {
        long bytes = SEGMENT_BYTES;
        int kept = 0;
        while (kept < all.size()
                && (bytes += Math.max(
                                BLOCK_BYTES,
                                store.sizeBytes(all.get(all.size() - 1 - kept).file())))
                        <= maxBytes) kept++;
        while (all.size() > kept) store.delete(all.remove(0).file());
    }

    /** If the write fails, the buffered lines are dropped. */
    public void flush() throws IOException {
        if (waiting.size() == 0) return;
        byte[] bytes = waiting.toByteArray();
        waiting.reset();
        store.append(segments().get(segments().size() - 1).file(), bytes);
        lastBytes += bytes.length;
    }

    /** Passes {@code more} the records of every file that may overlap this time span, oldest first. Skips damaged records. */
    public void read(long fromMillis, long toMillis, Predicate<T> more) throws IOException {
        List<Segment> all = segments();
        for (int i = 0; i < all.size(); i++) {
            long first = all.get(i).firstMillis();
            boolean followed =
                    i + 1 < all.size() && all.get(i + 1).number() == all.get(i).number() + 1;
            long next = followed ? all.get(i + 1).firstMillis() : Long.MAX_VALUE;
            if (first <= toMillis && (next >= fromMillis || next < first) && !read(all.get(i), more)) return;
        }
    }

    public void readLast(Predicate<T> more) throws IOException {
        if (!segments().isEmpty()) read(segments().get(segments().size() - 1), more);
    }

    private boolean read(Segment segment, Predicate<T> more) throws IOException {
        byte[] file = store.read(segment.file()).orElse(HEADER);
        if (!Arrays.equals(file, 0, Math.min(file.length, HEADER.length), HEADER, 0, HEADER.length)) return true;
        for (byte[] line : new LineSplitter(Integer.MAX_VALUE).feed(file, HEADER.length, file.length - HEADER.length)) {
            T record;
            try {
                record = Wire.read(line, type);
            } catch (IOException torn) {
                continue;
            }
            if (!more.test(record)) return false;
        }
        return true;
    }
}
