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
 * Makes one finding for each OOM kill: from the kernel log if the kill was logged, and otherwise from counters.
 * Remembers ended runs for a while, because HTCondor removes a killed job's cgroup at once.
 */
public final class KillLedger {
    /** Counters rise before the log line is read, so wait this long before treating a kill as unlogged. */
    private static final long LOG_WAIT_MILLIS = 4000;

    private static final long REMEMBER_MILLIS = 60_000;
    /** The pids of a run with more processes are not tracked, to save memory. */
    public static final int MAX_PIDS = 256;

    private static final class Entry {
        Run run;
        Run before;
        SlotStatus explained;
        Set<Integer> pids = Set.of();
        Set<Integer> earlierPids = Set.of();
        long firstSeenMillis = Long.MAX_VALUE;
        /** Of the run's last two samples with a job, the one that used more memory: the later sample may be from after a kill. */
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
            // A run with no starter has no process in the slot, so any process seen there belonged to another run.
            if (cgroup == null
                    || (path != null
                            && (entry.run.starter() == null || !cgroup.path().equals(path)))) continue;
            // The kill happened between the last two samples. A run in the later sample must have counted the kill.
            boolean there = entry.seenSample == samples
                    ? !Objects.equals(entry.run.status().oomKills(), 0L)
                    : entry.seenSample == samples - 1;
            if (entry.pids.contains(kill.pid()) && (found == null || entry.seenSample > found.seenSample))
                found = entry;
            if (there && path != null) inSlot.add(entry);
        }
        if (found != null && pidMayBeReused(found)) return null;
        if (found == null && inSlot.size() == 1) found = inSlot.get(0);
        return found == null ? null : markLogged(found, nowMillis);
    }

    /**
     * The run that a userspace OOM killer hit; null if uncertain.
     *
     * @param atMillis when the kill was logged, by the clock of {@link #update}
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

    /** The run recently seen with this process; null unless there is exactly one. */
    public @Nullable Run runWith(int pid) {
        List<Entry> there = entries.values().stream()
                .filter(entry -> entry.pids.contains(pid))
                .toList();
        return there.size() == 1 ? there.get(0).lastAlive : null;
    }

    /** A container's cgroup is never reused, so its path identifies the run. */
    private @Nullable Run inContainer(String victimCgroup, long nowMillis) {
        String path = DockerCgroups.containerPath(victimCgroup);
        for (Entry entry : entries.values()) {
            SlotCgroup cgroup = entry.run.cgroup();
            if (cgroup != null && cgroup.path().equals(path)) return markLogged(entry, nowMillis);
        }
        return null;
    }

    private Run markLogged(Entry found, long nowMillis) {
        found.loggedMillis = nowMillis;
        // A sample from after the kill no longer has the victim's memory.
        return found.seenSample == samples && found.before.job() != null ? found.before : found.run;
    }

    /** Whether a later job in the same slot may have reused the pid. A job whose kill counter is still zero is ruled out. */
    private boolean pidMayBeReused(Entry entry) {
        return entries.values().stream()
                .anyMatch(later -> later.seenSample > entry.seenSample
                        && later.run.starter() != null
                        && later.run.slot().equals(entry.run.slot())
                        && !(later.seenSample == samples
                                && Objects.equals(later.run.status().oomKills(), 0L)));
    }

    /**
     * Records a sample, and returns the kills that the log has missed.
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
            entries.values().forEach(KillLedger::markExplained);
            return List.of();
        }
        if (unexplainedSinceMillis < 0) unexplainedSinceMillis = nowMillis;
        if (nowMillis - unexplainedSinceMillis < LOG_WAIT_MILLIS) return List.of();
        List<Finding> findings = new ArrayList<>();
        for (Entry entry : entries.values()) {
            if (entry.counterRoseMillis >= 0 && entry.loggedMillis < entry.counterRoseMillis - LOG_WAIT_MILLIS) {
                findings.add(CounterVerdict.of(entry.run, entry.explained));
            }
            markExplained(entry);
        }
        countedVictims += missing;
        unexplainedSinceMillis = -1;
        return findings.isEmpty() ? List.of(CounterVerdict.uncounted(missing)) : findings;
    }

    private static void markExplained(Entry entry) {
        if (entry.counterRoseMillis >= 0 || entry.explained.oomKills() == null) entry.explained = entry.run.status();
        entry.counterRoseMillis = -1;
    }

    private static long usedBytes(Run run) {
        return requireNonNullElse(run.shownMemory().usedBytes(), 0L);
    }
}
