package org.slotwarden.core.oom;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.condor.SlotNames;
import org.slotwarden.core.run.Run;
import org.slotwarden.core.sample.DockerCgroups;
import org.slotwarden.core.sample.SlotCgroup;
import org.slotwarden.core.sample.SlotStatus;
import org.slotwarden.protocol.model.Finding;

/**
 * Makes one finding of each OOM kill, from the kernel log where it has the kill and from counters where it has not.
 * It remembers ended runs for a while, because HTCondor removes a killed job's cgroup at once.
 */
public final class KillLedger {
    /** The counters rise before the log line is read; a kill is taken to have none only after this long. */
    private static final long LOG_WAIT_MILLIS = 4000;

    private static final long REMEMBER_MILLIS = 60_000;
    /** A run with more processes is not worth the memory that it would take to know them. */
    public static final int MAX_PIDS = 256;

    private static final class Entry {
        Run run;
        Run before;
        SlotStatus explained;
        Set<Integer> pids = Set.of();
        Set<Integer> earlierPids = Set.of();
        long firstSeenMillis = Long.MAX_VALUE;
        /** The larger of its last two samples with a job, since the later one may be from after a kill. */
        @Nullable
        Run lastAlive;

        long seenMillis;
        long seenSample;
        long loggedMillis = Long.MIN_VALUE;
        long counterRoseMillis = -1;

        Entry(Run run) {
            this.run = run;
            before = run;
            explained = run.status();
        }
    }

    private final int cgroupVersion;
    private final Map<String, Entry> entries = new HashMap<>();
    private @Nullable Long explainedKills;
    private long countedVictims;
    private long samples;
    private long unexplainedSinceMillis = -1;

    public KillLedger(int cgroupVersion) {
        this.cgroupVersion = cgroupVersion;
    }

    public void notePids(String runId, Set<Integer> pids) {
        Entry entry = entries.get(runId);
        if (entry == null || entry.pids.equals(pids)) return;
        entry.earlierPids = entry.pids;
        entry.pids = pids;
    }

    /**
     * The run of a kill that has just been logged, or null if that is not certain. Call {@link #update} first, with a
     * sample taken after the record arrived.
     */
    public @Nullable Run victimOf(OomKill kill, long nowMillis) {
        String path =
                kill.victimCgroup() == null ? null : SlotNames.CONDOR.slotPath(kill.victimCgroup(), cgroupVersion);
        if (kill.victimCgroup() != null && path == null) return inContainer(kill.victimCgroup(), nowMillis);
        Entry found = null;
        List<Entry> inSlot = new ArrayList<>();
        for (Entry entry : entries.values()) {
            SlotCgroup cgroup = entry.run.cgroup();
            // A run with no starter has no process in the slot, so any that was seen there was another's.
            if (cgroup == null
                    || (path != null
                            && (entry.run.starter() == null || !cgroup.path().equals(path)))) continue;
            // The kill lies between the last two samples. A run in the later one must have counted it.
            boolean there = entry.seenSample == samples
                    ? !Objects.equals(entry.run.status().oomKills(), 0L)
                    : entry.seenSample == samples - 1;
            if (entry.pids.contains(kill.pid()) && (found == null || entry.seenSample > found.seenSample))
                found = entry;
            if (there && path != null) inSlot.add(entry);
        }
        if (found != null && mayHaveLostItsId(found)) return null;
        if (found == null && inSlot.size() == 1) found = inSlot.get(0);
        return found == null ? null : logged(found, nowMillis);
    }

    /**
     * The run that a service's kill hit, or null if that is not certain.
     *
     * @param atMillis when it was logged, by the clock of {@link #update}
     */
    public @Nullable Run victimOf(UserspaceKill kill, long atMillis) {
        String path = kill.cgroup() == null
                ? null
                : requireNonNullElse(
                        kill.slotPath(), requireNonNullElse(DockerCgroups.containerPath(kill.cgroup()), ""));
        List<Entry> there = entries.values().stream()
                .filter(entry -> entry.firstSeenMillis <= atMillis && entry.seenMillis >= atMillis - LOG_WAIT_MILLIS)
                .filter(entry -> path == null
                        ? Stream.of(entry.pids, entry.earlierPids)
                                .anyMatch(pids -> pids.contains(requireNonNull(kill.pid())))
                        : entry.run.cgroup() != null
                                && entry.run.cgroup().path().equals(path)
                                && entry.lastAlive != null)
                .toList();
        return there.size() == 1 ? there.get(0).lastAlive : null;
    }

    /** The one run that has lately been seen with this process, or null. */
    public @Nullable Run runWith(int pid) {
        List<Entry> there = entries.values().stream()
                .filter(entry -> entry.pids.contains(pid))
                .toList();
        return there.size() == 1 ? there.get(0).lastAlive : null;
    }

    /** No other job ever has a container's cgroup. */
    private @Nullable Run inContainer(String victimCgroup, long nowMillis) {
        String path = DockerCgroups.containerPath(victimCgroup);
        for (Entry entry : entries.values()) {
            SlotCgroup cgroup = entry.run.cgroup();
            if (cgroup != null && cgroup.path().equals(path)) return logged(entry, nowMillis);
        }
        return null;
    }

    private Run logged(Entry found, long nowMillis) {
        found.loggedMillis = nowMillis;
        // A sample from after the kill no longer has the victim's memory.
        return found.seenSample == samples && found.before.job() != null ? found.before : found.run;
    }

    /** Whether a later job in its slot, which has not been cleared by its counter, may have got the same process id. */
    private boolean mayHaveLostItsId(Entry entry) {
        return entries.values().stream()
                .anyMatch(later -> later.seenSample > entry.seenSample
                        && later.run.starter() != null
                        && later.run.slot().equals(entry.run.slot())
                        && !(later.seenSample == samples
                                && Objects.equals(later.run.status().oomKills(), 0L)));
    }

    /**
     * Takes in a sample, and gives the kills that the log has missed.
     *
     * @param loggedVictims {@link OomLogParser#victims()} of the records that came while the agent ran
     */
    public List<Finding> update(List<Run> runs, @Nullable Long nodeKills, long loggedVictims, long nowMillis) {
        samples++;
        for (Run run : runs) {
            Entry entry = entries.computeIfAbsent(run.id(), id -> new Entry(run));
            entry.before = entry.run;
            entry.run = run;
            entry.firstSeenMillis = Math.min(entry.firstSeenMillis, nowMillis);
            if (run.job() != null)
                entry.lastAlive =
                        entry.before.job() != null && usedBytes(entry.before) > usedBytes(run) ? entry.before : run;
            entry.seenMillis = nowMillis;
            entry.seenSample = samples;
            if (entry.counterRoseMillis < 0
                    && OomVerdict.rose(entry.explained.oomKills(), run.status().oomKills()))
                entry.counterRoseMillis = nowMillis;
        }
        entries.values().removeIf(entry -> nowMillis - entry.seenMillis > REMEMBER_MILLIS);
        if (explainedKills == null && nodeKills != null) explainedKills = nodeKills - loggedVictims;
        long missing = nodeKills == null || explainedKills == null
                ? 0
                : nodeKills - explainedKills - loggedVictims - countedVictims;
        if (missing <= 0) {
            unexplainedSinceMillis = -1;
            entries.values().forEach(KillLedger::explain);
            return List.of();
        }
        if (unexplainedSinceMillis < 0) unexplainedSinceMillis = nowMillis;
        if (nowMillis - unexplainedSinceMillis < LOG_WAIT_MILLIS) return List.of();
        List<Finding> findings = new ArrayList<>();
        for (Entry entry : entries.values()) {
            if (entry.counterRoseMillis >= 0 && entry.loggedMillis < entry.counterRoseMillis - LOG_WAIT_MILLIS) {
                findings.add(CounterVerdict.of(entry.run, entry.explained));
            }
            explain(entry);
        }
        countedVictims += missing;
        unexplainedSinceMillis = -1;
        return findings.isEmpty() ? List.of(CounterVerdict.uncounted(missing)) : findings;
    }

    private static void explain(Entry entry) {
        if (entry.counterRoseMillis >= 0 || entry.explained.oomKills() == null) entry.explained = entry.run.status();
        entry.counterRoseMillis = -1;
    }

    private static long usedBytes(Run run) {
        return requireNonNullElse(run.shownMemory().usedBytes(), 0L);
    }
}
