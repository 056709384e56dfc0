package org.slotwarden.app.past;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.fleet.Runs;
import org.slotwarden.app.incident.FeedEntry;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.model.RunRecord;

/**
 * One run of a job, and its outcome.
 *
 * @param run null if only the console's own entries remain, which do not name the schedd
 * @param entries the run's incidents and actions, newest first
 */
public record Attempt(String node, @Nullable RunRecord run, List<FeedEntry> entries) {

    /** Newest first. */
    public static List<Attempt> of(String job, Map<String, JobTrace> answers, Collection<FeedEntry> log) {
        String jobId = Runs.jobId(job);
        Map<FeedEntry.Id, FeedEntry> entriesById = new TreeMap<>(Comparator.reverseOrder());
        answers.forEach((node, trace) -> trace.entries(node).forEach(entry -> entriesById.put(entry.id(), entry)));
        for (FeedEntry entry : log) if (jobId.equals(entry.finding().jobId())) entriesById.put(entry.id(), entry);
        Map<List<String>, List<FeedEntry>> byRun = entriesById.values().stream()
                .collect(groupingBy(
                        entry -> List.of(
                                entry.node(), requireNonNullElse(entry.finding().runId(), "")),
                        HashMap::new,
                        Collectors.toList()));
        List<Attempt> attempts = new ArrayList<>();
        answers.forEach((node, trace) -> {
            for (RunRecord run : trace.runs())
                attempts.add(new Attempt(
                        node,
                        run,
                        new ArrayList<>(requireNonNullElse(byRun.remove(List.of(node, run.runId())), List.of()))));
        });
        byRun.forEach((key, entries) -> {
            // A job that was moved back into its cgroup goes on under another run id.
            for (Attempt known : attempts) {
                if (known.sameRunAs(entries.get(0))) {
                    known.entries.addAll(entries);
                    known.entries.sort(Comparator.comparing(FeedEntry::id).reversed());
                    return;
                }
            }
            // If a node answered a GlobalJobId query without this run, the run belongs to another schedd's job.
            if (job.equals(jobId) || !answers.containsKey(key.get(0)))
                attempts.add(new Attempt(key.get(0), null, entries));
        });
        attempts.sort(Comparator.comparingLong(Attempt::lastMillis).reversed());
        return attempts;
    }

    private boolean sameRunAs(FeedEntry entry) {
        return run != null
                && node.equals(entry.node())
                && run.slot().equals(entry.finding().slot())
                && entry.happenedMillis() >= run.startMillis()
                && entry.happenedMillis() <= run.lastSeenMillis();
    }

    public long lastMillis() {
        return run != null ? run.lastSeenMillis() : entries.get(0).happenedMillis();
    }

    /** The entry that says why the run ended. A job can survive a kill, so the entry must agree with the node's run record. */
    public Optional<FeedEntry> ending() {
        return entries.stream()
                .filter(entry -> entry.finding().isAny(this::endedBy))
                .findFirst();
    }

    /** The run's incidents other than {@link #ending}, grouped by kind, newest first. */
    public List<List<FeedEntry>> otherVerdicts() {
        FeedEntry ending = ending().orElse(null);
        return List.copyOf(entries.stream()
                .filter(entry -> entry.incident() && !entry.equals(ending))
                .collect(groupingBy(entry -> entry.finding().kind(), LinkedHashMap::new, Collectors.toList()))
                .values());
    }

    private boolean endedBy(FindingKind kind) {
        String end = kind.killsJob()
                ? "oom-killed"
                : kind == FindingKind.ACTION_HOLD ? "held" : kind == FindingKind.ACTION_REQUEUE ? "requeued" : null;
        return end != null && (run == null || end.equals(run.end()));
    }
}
