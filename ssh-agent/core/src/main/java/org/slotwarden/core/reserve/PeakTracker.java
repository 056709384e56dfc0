package org.slotwarden.core.reserve;

import static org.slotwarden.protocol.text.Sizes.MIB;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.function.LongFunction;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The most that has been held outside jobs, on each of the last seven days. */
public final class PeakTracker {
    private static final long DAY_MILLIS = 86_400_000;
    private static final int DAYS = 7;
    /** Files are not read at one instant, so a job that ends between two reads looks like a service for one sample. */
    private static final long SUSTAINED_MILLIS = 3500;

    private static final long STEP_BYTES = 32 * MIB;

    private record Reading(long atMillis, long bytes) {}

    private final List<Outside> days;
    private final Deque<Reading> recent = new ArrayDeque<>();

    public PeakTracker(List<Outside> stored) {
        days = new ArrayList<>(stored);
    }

    /**
     * Takes a reading, and tells whether that set a new peak for the day.
     *
     * @param describe asked only then, with the new peak
     */
    public boolean offer(long bytes, long epochMillis, long steadyMillis, LongFunction<Outside> describe) {
        if (recent.isEmpty() || steadyMillis - recent.getLast().atMillis() >= 500)
            recent.add(new Reading(steadyMillis, bytes));
        Reading oldest = null;
        while (steadyMillis - recent.getFirst().atMillis() >= SUSTAINED_MILLIS) oldest = recent.remove();
        if (oldest == null) return false;
        long held = Math.min(bytes, oldest.bytes());
        for (Reading reading : recent) held = Math.min(held, reading.bytes());
        long rounded = (held + STEP_BYTES - 1) / STEP_BYTES * STEP_BYTES;
        days.removeIf(day -> Math.abs(epochMillis - day.atMillis()) > DAYS * DAY_MILLIS);
        Predicate<Outside> today = day -> day.atMillis() / DAY_MILLIS == epochMillis / DAY_MILLIS;
        if (days.stream().anyMatch(today.and(day -> day.bytes() >= rounded))) return false;
        days.removeIf(today);
        days.add(describe.apply(rounded));
        return true;
    }

    public @Nullable Outside peak() {
        return days.stream().max(Comparator.comparingLong(Outside::bytes)).orElse(null);
    }

    public List<Outside> days() {
        return List.copyOf(days);
    }
}
