package org.slotwarden.daemon.publish;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;
import static org.slotwarden.protocol.text.Sizes.MIB;

import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.slotwarden.core.condor.PeakCron;
import org.slotwarden.protocol.model.RunRecord;

/** Chooses which jobs' peaks the startd is told of. Not thread-safe: use from one lane. */
final class PeakFeed {
    /** After each update the startd tests every slot against every slot's figures. One test takes about this long. */
    private static final double TEST_MILLIS = 0.002;

    private static final double SHARE_OF_STARTD = 0.03;
    private static final double LEAST_RISE = 1.03;
    /** Younger jobs are skipped: most grow in their first moments, which would only cost more updates. */
    private static final long YOUNG_MILLIS = 4000;

    private static final long LEAST_SPACING_MILLIS = 4000;

    private record Told(long peakMiB, long atMillis) {}

    private final Map<String, Told> told = new HashMap<>();
    private final Set<String> ending = new HashSet<>();
    /** How many updates the startd could take now. */
    private double budget;

    private long lastMillis;

    /** Marks a run as ending, so that its final peak is sent at once, whatever the budget. */
    void ending(String runId) {
        ending.add(runId);
    }

    /** The ads to send now: one for every ending job, and then, within the budget, for the jobs whose peak has risen most. */
    String next(List<RunRecord> running, boolean enforcing, long epochMillis, long steadyMillis) {
        told.keySet().retainAll(running.stream().map(RunRecord::runId).collect(toSet()));
        double eachMillis = Math.max(1, (double) running.size() * running.size() * TEST_MILLIS) / SHARE_OF_STARTD;
        budget = Math.min(Math.max(1, 10_000 / eachMillis), budget + (steadyMillis - lastMillis) / eachMillis);
        lastMillis = steadyMillis;
        StringBuilder ads = new StringBuilder();
        List<RunRecord> risen = running.stream()
                .filter(run -> run.globalJobId() != null
                        && run.peakBytes() != null
                        && (run.seenInPart() == null || ending.contains(run.runId())))
                .filter(run -> ending.contains(run.runId()) || due(run, epochMillis, steadyMillis))
                .sorted(Comparator.comparingDouble(this::rise).reversed())
                .toList();
        for (RunRecord run : risen) {
            if (!ending.contains(run.runId()) && budget < 1) continue;
            budget--;
            told.put(run.runId(), new Told(peakMiB(run), steadyMillis));
            Long limit = enforcing && run.cacheBytes() == null ? run.limitBytes() : null;
            ads.append(PeakCron.ad(
                    run.slot(),
                    requireNonNull(run.globalJobId()),
                    run.startMillis() / 1000,
                    peakMiB(run),
                    limit == null ? null : limit / MIB));
        }
        ending.clear();
        return ads.toString();
    }

    private boolean due(RunRecord run, long epochMillis, long steadyMillis) {
        Told last = told.get(run.runId());
        return last == null
                ? epochMillis - run.startMillis() >= YOUNG_MILLIS
                : rise(run) >= LEAST_RISE && steadyMillis - last.atMillis() >= LEAST_SPACING_MILLIS;
    }

    private double rise(RunRecord run) {
        Told last = told.get(run.runId());
        return (double) peakMiB(run) / (last == null ? 1 : last.peakMiB());
    }

    private static long peakMiB(RunRecord run) {
        return Math.max(1, (requireNonNull(run.peakBytes()) + MIB - 1) / MIB);
    }
}
