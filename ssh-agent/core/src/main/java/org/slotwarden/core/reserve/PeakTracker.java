package org.slotwarden.core.reserve;

import static org.slotwarden.protocol.text.Sizes.MIB;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** The peak of the memory held outside jobs, for each of the last seven days. */
public final class PeakTracker {
    private static final long DAY_MILLIS = 86_400_000;
    private static final int DAYS = 7;
    /** A reading must last this long: a job that ends between two file reads looks like service memory for one sample. */
    private static final long SUSTAINED_MILLIS = 3500;

    private static final long STEP_BYTES = 32 * MIB;

    private record Reading(long atMillis, long bytes) {}

    private final List<Outside> days;
    private @Nullable Outside candidate;
    private final Deque<Reading> recent = new ArrayDeque<>();

    public PeakTracker(List<Outside> stored) {
        days = new ArrayList<>(stored);
    }

    /** @param describe called only when the reading may be a new peak for the day */
    public void offer(long bytes, long epochMillis, long steadyMillis, LongFunction<Outside> describe) {
        if (recent.isEmpty() || steadyMillis - recent.getLast().atMillis() >= 500)
            recent.add(new Reading(steadyMillis, bytes));
        Reading oldest = null;
        while (steadyMillis - recent.getFirst().atMillis() >= SUSTAINED_MILLIS) oldest = recent.remove();
        if (oldest == null) return;
        long held = Math.min(bytes, oldest.bytes());
        for (Reading reading : recent) held = Math.min(held, reading.bytes());
        long rounded = (held + STEP_BYTES - 1) / STEP_BYTES * STEP_BYTES;
        if (exceedsItsDay(epochMillis, rounded) && (candidate == null || rounded > candidate.bytes()))
            candidate = describe.apply(rounded);
    }

    /**
     * Records the highest reading since the last survey if it is the day's new peak, and returns whether it is. Readings wait for
     * a survey because only a survey finds a job without a cgroup, whose memory would be mistaken for a service's.
     *
     * @param newStarter whether a new starter has appeared, whose job may be in a container or in the starter's cgroup
     * @param escape whether a job is outside its cgroup, where it grows unseen between surveys
     */
    public boolean settle(boolean newStarter, boolean escape, long epochMillis) {
        days.removeIf(day -> Math.abs(epochMillis - day.atMillis()) > DAYS * DAY_MILLIS);
        Outside seen = candidate == null || !newStarter ? candidate : candidate.withoutServicesThatMayHoldJobs();
        candidate = null;
        if (seen == null || escape || !exceedsItsDay(seen.atMillis(), seen.bytes())) return false;
        days.removeIf(day -> day.atMillis() / DAY_MILLIS == seen.atMillis() / DAY_MILLIS);
        return days.add(seen);
    }

    private boolean exceedsItsDay(long epochMillis, long bytes) {
        return days.stream()
                .noneMatch(day -> day.atMillis() / DAY_MILLIS == epochMillis / DAY_MILLIS && day.bytes() >= bytes);
    }

    /** @param capBytesByUnit the current caps; a service's past use above its cap is discounted, since that use cannot recur */
    public @Nullable Outside peak(Map<String, Long> capBytesByUnit) {
        return days.stream()
                .map(day -> day.within(capBytesByUnit))
                .max(Comparator.comparingLong(Outside::bytes))
                .orElse(null);
    }

    public List<Outside> days() {
        return List.copyOf(days);
    }
}
