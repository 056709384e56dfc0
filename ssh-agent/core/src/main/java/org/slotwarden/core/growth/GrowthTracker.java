package org.slotwarden.core.growth;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.run.Growth;
import org.slotwarden.core.run.Run;

/** Tracks each job's growth, over 20 minutes for a fast leak and up to 160 for a slow one. Not thread-safe. */
public final class GrowthTracker {
    private static final long[] PERIODS_MILLIS = {150_000, 300_000, 600_000, 1_200_000};

    private final Map<String, List<GrowthWindow>> windows = new HashMap<>();
    private Map<String, Growth> growing = Map.of();

    /** Takes a sample, and returns the growth of each growing run, by run id. */
    public Map<String, Growth> update(List<Run> runs, long nowMillis) {
        Set<String> periodEnded = new HashSet<>();
        int measured = 0;
        for (Run run : runs) {
            Long bytes = run.judgedBytes();
            if (bytes == null) continue;
            measured++;
            List<GrowthWindow> ofRun = windows.computeIfAbsent(
                    run.id(),
                    id -> LongStream.of(PERIODS_MILLIS)
                            .mapToObj(period -> new GrowthWindow(period, nowMillis))
                            .toList());
            for (GrowthWindow window : ofRun) if (window.add(bytes, nowMillis)) periodEnded.add(run.id());
        }
        if (periodEnded.isEmpty() && measured == windows.size()) return growing;
        windows.keySet().retainAll(runs.stream().map(Run::id).collect(toSet()));
        Map<String, Growth> next = new HashMap<>(growing);
        next.keySet().retainAll(windows.keySet());
        for (String id : periodEnded) next.compute(id, (unused, before) -> growth(requireNonNull(windows.get(id))));
        growing = Map.copyOf(next);
        return growing;
    }

    private static @Nullable Growth growth(List<GrowthWindow> windows) {
        return windows.stream()
                .map(GrowthWindow::steady)
                .filter(Objects::nonNull)
                .reduce((shorter, longer) -> longer)
                .orElse(windows.get(0).recent());
    }
}
