package org.slotwarden.daemon.watch;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
import org.slotwarden.core.run.Run;

/** Keeps each slot's largest run of the last few seconds, since a kill's victim is gone by the time of the verdict. */
final class RecentRuns {
    private static final long WINDOW_MILLIS = 5000;
    private static final int MAX_SAMPLES = 16;

    private record Sample(long atMillis, List<Run> runs) {}

    private final Deque<Sample> samples = new ArrayDeque<>();

    /** A node that is out of memory may have stalled us, so the sample before a gap is kept however old it is. */
    void add(List<Run> runs, long nowMillis) {
        long before = samples.isEmpty() ? nowMillis : samples.getLast().atMillis();
        samples.add(new Sample(nowMillis, runs));
        while (samples.size() > MAX_SAMPLES || before - samples.getFirst().atMillis() > WINDOW_MILLIS) samples.remove();
    }

    List<Run> largest() {
        Map<String, Run> bySlot = new HashMap<>();
        BinaryOperator<Run> larger = BinaryOperator.maxBy(Comparator.comparingLong(
                run -> requireNonNullElse(run.shownMemory().usedBytes(), 0L)));
        samples.forEach(sample -> sample.runs()
                .forEach(run -> bySlot.merge(run.slot(), run, (earlier, later) -> larger.apply(later, earlier))));
        return List.copyOf(bySlot.values());
    }
}
