package org.slotwarden.core.run;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;
import static org.slotwarden.protocol.text.Sizes.MIB;

import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.sample.EndedJob;
import org.slotwarden.core.sample.Job;
import org.slotwarden.core.sample.NodeFacts;
import org.slotwarden.core.sample.SlotMemory;
import org.slotwarden.core.sample.SlotNaming;
import org.slotwarden.protocol.model.Event;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.model.Limit;
import org.slotwarden.protocol.model.RunRecord;
import org.slotwarden.protocol.model.RunRecordBuilder;

/**
 * Keeps one record for each start of a job, until the record is ready to be stored. A start can appear in samples under several run
 * ids, or unnamed, or not at all. The startd's history lists every start exactly once, and is used to match them up.
 */
public final class RunLedger {
    /** A record waits this long for the startd's history, which a starter writes only after transferring the job's output. */
    public static final long HISTORY_MILLIS = 180_000;

    /** The verdict on a kill comes a moment after its run has gone. */
    private static final long VERDICT_MILLIS = 10_000;

    /** A job can outlive the kill of one process. A job that leaves more than this long after a kill left for another reason. */
    private static final long KILL_MILLIS = 60_000;

    /** Five samples. The samples of a shorter run have probably missed its peak. */
    private static final long PEAK_MILLIS = 10_000;

    /** The startd's times are whole seconds, and so is the time of boot. */
    private static final long SAME_START_MILLIS = 2000;

    private static final int MAX_ENDED = 10_000;
    private static final int MAX_REMEMBERED = 2000;

    private static final class Entry {
        RunRecord record;
        boolean present;
        boolean inHistory;
        int starterPid;

        /** When the run was first and last measured; equal if it never was. */
        long measuredFromMillis;

        long measuredToMillis;

        /** How the run was or is being ended, and when that was seen. */
        @Nullable
        String fate;

        long fateMillis;

        /** Whether the peak includes a figure from the moment of the hold or kill. */
        boolean measuredAtEnd;

        Entry(RunRecord record) {
            this.record = record;
        }

        boolean watchedLongEnough() {
            return measuredToMillis - measuredFromMillis >= PEAK_MILLIS;
        }

        void reach(@Nullable Long bytes) {
            if (bytes != null && bytes > requireNonNullElse(record.peakBytes(), -1L))
                record = record.withPeakBytes(bytes);
        }
    }

    private record Start(String globalJobId, long millis) {
        static @Nullable Start of(RunRecord run) {
            return run.globalJobId() == null ? null : new Start(run.globalJobId(), run.startMillis());
        }

        boolean is(@Nullable Start other) {
            return other != null
                    && globalJobId.equals(other.globalJobId)
                    && Math.abs(millis - other.millis) <= SAME_START_MILLIS;
        }
    }

    private final Map<String, Entry> entries = new LinkedHashMap<>();

    /** Starts that were stored before their history came. */
    private final Deque<Start> storedEarly = new ArrayDeque<>();

    private Set<EndedJob> lastHistory = Set.of();

    /** The end of the newest start that the history has shown. */
    private long historyEndMillis;

    /** Zero until the first sample, as is {@code sampledMillis}. */
    private long firstSampleMillis;

    private long sampledMillis;

    /** @param unstored the records that an earlier agent had yet to store */
    public RunLedger(List<RunRecord> unstored) {
        for (RunRecord record : unstored) {
            Entry entry = new Entry(record);
            entry.present = record.end() == null;
            entry.measuredFromMillis = record.startMillis();
            entry.measuredToMillis = record.lastSeenMillis();
            entry.measuredAtEnd = !entry.present;
            entries.put(record.runId(), entry);
        }
    }

    /** @param limits by run id, as is {@code siteLimits} */
    public void sampled(
            List<Run> runs, Map<String, Long> limits, Map<String, Limit> siteLimits, NodeFacts facts, long nowMillis) {
        Set<String> ids = new HashSet<>();
        for (Run run : runs) {
            if (run.job() == null && run.starter() == null) continue;
            ids.add(run.id());
            Entry entry = entries.get(run.id());
            if (entry == null && entries.size() >= MAX_ENDED + runs.size()) continue;
            if (entry == null) entry = begin(run, facts, nowMillis);
            else if (sampledMillis == 0 && nowMillis - entry.record.lastSeenMillis() > HISTORY_MILLIS)
                entry.record = entry.record.withSeenInPart(true);
            follow(entry, run, run.job() == null ? null : limits.get(run.id()), siteLimits.get(run.id()), nowMillis);
        }
        for (Entry entry : entries.values()) {
            if (!entry.present || ids.contains(entry.record.runId())) continue;
            entry.present = false;
            entry.record = sampledMillis == 0
                    ? entry.record.withEnd("unseen")
                    : entry.record.withEnd("left").withLastSeenMillis(sampledMillis);
        }
        if (sampledMillis == 0) firstSampleMillis = nowMillis;
        sampledMillis = nowMillis;
    }

    private Entry begin(Run run, NodeFacts facts, long nowMillis) {
        long startMillis = run.starter() == null
                ? nowMillis
                : facts.bootMillis() + run.starter().startTicks() * 10;
        Entry entry = new Entry(blank(run.id(), run.slot(), startMillis, nowMillis));
        if (sampledMillis == 0 && nowMillis - startMillis > PEAK_MILLIS)
            entry.record = entry.record.withSeenInPart(true);
        entry.starterPid = run.starter() == null ? 0 : run.starter().pid();
        entries.put(run.id(), entry);
        return entry;
    }

    private static RunRecord blank(String runId, String slot, long startMillis, long seenMillis) {
        return RunRecordBuilder.builder()
                .runId(runId)
                .slot(slot)
                .cpus(1)
                .startMillis(startMillis)
                .lastSeenMillis(seenMillis)
                .build();
    }

    private static void follow(
            Entry entry, Run run, @Nullable Long limitBytes, @Nullable Limit siteLimit, long nowMillis) {
        if (!entry.present) entry.record = entry.record.withEnd(null);
        entry.present = true;
        if (entry.record.jobId() == null && run.job() != null)
            entry.record = withJob(entry.record, run.job()).withSlot(run.slot());
        if (limitBytes != null && !limitBytes.equals(entry.record.limitBytes()))
            entry.record = entry.record.withLimitBytes(limitBytes);
        if (siteLimit != null && !siteLimit.equals(entry.record.siteLimit()))
            entry.record = entry.record.withSiteLimit(siteLimit);
        Long used = run.judgedBytes();
        if (used == null) return;
        if (entry.record.peakBytes() == null) entry.measuredFromMillis = nowMillis;
        entry.measuredToMillis = nowMillis;
        entry.reach(used);
        // In its first moments every job has HTCondor's limit.
        if (siteLimit != null
                && siteLimit.finite()
                && siteLimit.equals(run.status().limits().memory())
                && entry.watchedLongEnough())
            entry.record = entry.record.withCacheBytes(Math.max(
                    requireNonNullElse(run.memory().cacheBytes(), 0L) / MIB * MIB,
                    requireNonNullElse(entry.record.cacheBytes(), 0L)));
        // The kernel's peak includes page cache, so it can only confirm that no higher use was missed.
        Long kernelPeak = run.status().peakBytes();
        if (entry.record.seenInPart() != null
                && kernelPeak != null
                && kernelPeak <= requireNonNull(entry.record.peakBytes()) * 1.1 + SlotMemory.USUAL_KERNEL_BYTES)
            entry.record = entry.record.withSeenInPart(null);
    }

    private static RunRecord withJob(RunRecord record, Job job) {
        return record.with()
                .jobId(job.id())
                .globalJobId(job.globalId())
                .owner(job.owner())
                .accountingGroup(job.accountingGroup())
                .schedd(job.globalId() == null ? null : job.globalId().replaceFirst("#.*", ""))
                .cpus(job.cpus())
                .provisionedBytes(job.provisionedBytes())
                .startMillis(job.startSeconds() == null ? record.startMillis() : job.startSeconds() * 1000)
                .build();
    }

    /** Takes from a hold's or a kill's event how the run ended and how large it was then, which the samples may have missed. */
    public void happened(Event event) {
        Finding finding = event.finding();
        Entry entry = finding.runId() == null ? null : entries.get(finding.runId());
        if (entry == null || event.type().equals(Event.RESOLVED)) return;
        if (finding.is(FindingKind.JOB_CACHE_STARVED)) entry.record = entry.record.withStarved(true);
        else if (finding.is(FindingKind.ACTION_ABANDONED)) {
            entry.fate = null;
            entry.measuredAtEnd = false;
        } else if (finding.is(FindingKind.ACTION_HOLD) || finding.is(FindingKind.ACTION_REQUEUE)) {
            end(
                    entry,
                    finding.is(FindingKind.ACTION_HOLD) ? "held" : "requeued",
                    Long.MAX_VALUE,
                    finding.evidence().get("usedBytes"));
        } else if (finding.isAny(FindingKind::killsJob) && event.type().equals(Event.OPENED)) {
            // Most of our own holds are carried out by an OOM kill, so keep "held".
            if ("held".equals(entry.fate) && finding.is(FindingKind.OOM_JOB_LIMIT)) return;
            end(
                    entry,
                    "oom-killed",
                    event.atMillis(),
                    finding.evidence()
                            .getOrDefault("privateBytes", finding.evidence().get("processBytes")));
        }
    }

    private static void end(Entry entry, String fate, long atMillis, @Nullable Object usedBytes) {
        entry.fate = fate;
        entry.fateMillis = atMillis;
        if (!(usedBytes instanceof Number bytes)) return;
        entry.reach(bytes.longValue());
        entry.measuredAtEnd = true;
    }

    /** A null argument leaves that field of the record unchanged. */
    public void note(String runId, @Nullable String name, @Nullable Long cpuMillis) {
        Entry entry = entries.get(runId);
        if (entry != null && name != null) entry.record = entry.record.withName(name);
        if (entry != null && cpuMillis != null) entry.record = entry.record.withCpuMillis(cpuMillis);
    }

    /** Whether a run has ended that the startd's history has yet to show. */
    public boolean awaitsHistory() {
        return entries.values().stream().anyMatch(entry -> !entry.present && !entry.inHistory);
    }

    /** @param history the starts that have ended lately. May overlap the previous call's list, but no earlier list */
    public void historyRead(List<EndedJob> history, SlotNaming naming) {
        history.stream()
                .filter(ended -> !lastHistory.contains(ended))
                .sorted(Comparator.comparingLong(EndedJob::endMillis))
                .forEach(ended -> matchHistory(ended, naming.shorten(ended.job().slotName())));
        lastHistory = Set.copyOf(history);
        historyEndMillis = history.stream().mapToLong(EndedJob::endMillis).reduce(historyEndMillis, Math::max);
    }

    private void matchHistory(EndedJob ended, String slot) {
        if (ended.job().globalId() == null) return;
        Start start = new Start(ended.job().globalId(), ended.startMillis());
        Entry unnamed = findByStarter(ended, slot);
        if (unnamed != null && unnamed.record.jobId() == null) unnamed.record = withJob(unnamed.record, ended.job());
        boolean known = storedEarly.removeIf(start::is);
        for (Entry entry : entries.values()) {
            if (!start.is(Start.of(entry.record))) continue;
            known = true;
            entry.inHistory = true;
            entry.record = entry.record.withSucceeded(ended.succeeded());
            if (entry.record.name() == null) entry.record = entry.record.withName(ended.name());
        }
        // An earlier agent may already have stored a start that predates this agent's first sample.
        if (known
                || firstSampleMillis == 0
                || ended.startMillis() + 1000 <= firstSampleMillis
                || entries.size() >= MAX_ENDED) return;
        String runId = slot + "-" + ended.job().id() + "-" + ended.job().startSeconds();
        Entry unseen = new Entry(withJob(blank(runId, slot, ended.startMillis(), ended.endMillis()), ended.job())
                .withName(ended.name())
                .withSucceeded(ended.succeeded())
                .withEnd("left"));
        unseen.inHistory = true;
        entries.put(runId, unseen);
    }

    /**
     * Times are too coarse to tell a slot's short jobs apart. But pids rise, so the job's starter has the highest pid below the
     * job's.
     */
    private @Nullable Entry findByStarter(EndedJob ended, String slot) {
        int pid = requireNonNullElse(ended.pid(), 0);
        return entries.values().stream()
                .filter(entry -> entry.starterPid > 0
                        && entry.starterPid < pid
                        && entry.record.slot().equals(slot)
                        && Math.abs(entry.record.startMillis() - ended.startMillis()) <= SAME_START_MILLIS)
                .max(Comparator.comparingInt(entry -> entry.starterPid))
                .orElse(null);
    }

    /** Every record that has not been stored, as it stands now. */
    public List<RunRecord> unstored() {
        mergeTwins();
        return entries.values().stream().map(this::toRecord).toList();
    }

    /** A job has another run id before it has a cgroup, after it has lost that, and after it is moved into one. */
    private void mergeTwins() {
        Map<String, List<Entry>> byJob = entries.values().stream()
                .filter(entry -> entry.record.globalJobId() != null)
                .collect(groupingBy(entry -> entry.record.globalJobId()));
        for (List<Entry> twins : byJob.values())
            for (Entry gone : twins)
                twins.stream()
                        .filter(kept -> !gone.present
                                && !kept.equals(gone)
                                && outranks(kept, gone)
                                && entries.containsKey(kept.record.runId())
                                && requireNonNull(Start.of(gone.record)).is(Start.of(kept.record)))
                        .findFirst()
                        .ifPresent(kept -> absorb(kept, gone));
    }

    /** If only one of the two records was measured, the measured record is kept. */
    private static boolean outranks(Entry kept, Entry gone) {
        return kept.present || kept.record.peakBytes() != null || gone.record.peakBytes() == null;
    }

    private void absorb(Entry kept, Entry gone) {
        entries.remove(gone.record.runId());
        if (gone.record.peakBytes() != null) {
            kept.measuredFromMillis = kept.record.peakBytes() == null
                    ? gone.measuredFromMillis
                    : Math.min(kept.measuredFromMillis, gone.measuredFromMillis);
            kept.measuredToMillis = Math.max(kept.measuredToMillis, gone.measuredToMillis);
            kept.reach(gone.record.peakBytes());
        }
        if (kept.record.name() == null) kept.record = kept.record.withName(gone.record.name());
        if (gone.record.seenInPart() != null) kept.record = kept.record.withSeenInPart(true);
        if (kept.record.succeeded() == null) kept.record = kept.record.withSucceeded(gone.record.succeeded());
        kept.inHistory |= gone.inHistory;
        kept.measuredAtEnd |= gone.measuredAtEnd;
        if (kept.fate != null) return;
        kept.fate = gone.fate;
        kept.fateMillis = gone.fateMillis;
    }

    private RunRecord toRecord(Entry entry) {
        RunRecord record = entry.record;
        if (entry.present) return sampledMillis == 0 ? record : record.withLastSeenMillis(sampledMillis);
        boolean fated = entry.fate != null && entry.fateMillis >= record.lastSeenMillis() - KILL_MILLIS;
        // A peak above the request is worth keeping even if incomplete: it shows that the job needed more.
        boolean peakSeen = entry.measuredAtEnd
                || (entry.watchedLongEnough() && record.seenInPart() == null)
                || requireNonNullElse(record.peakBytes(), 0L)
                        > requireNonNullElse(record.provisionedBytes(), Long.MAX_VALUE);
        return record.with()
                .end(fated ? entry.fate : record.end())
                .peakBytes(peakSeen ? record.peakBytes() : null)
                .seenInPart(null)
                .build();
    }

    /** The records that are final, and ready to be stored. */
    public List<RunRecord> settled(long nowMillis) {
        mergeTwins();
        // Drop short unnamed runs: the history has already produced a record for each start that matched no run.
        entries.values()
                .removeIf(entry -> !entry.present
                        && entry.record.jobId() == null
                        && entry.fate == null
                        && !entry.watchedLongEnough()
                        && historyEndMillis + SAME_START_MILLIS >= entry.record.lastSeenMillis()
                        && overdue(entry, nowMillis));
        return entries.values().stream()
                .filter(entry -> !entry.present
                        && (overdue(entry, nowMillis)
                                || (entry.inHistory
                                        && Math.abs(nowMillis - entry.record.lastSeenMillis()) >= VERDICT_MILLIS)))
                .map(this::toRecord)
                .toList();
    }

    private static boolean overdue(Entry entry, long nowMillis) {
        return Math.abs(nowMillis - entry.record.lastSeenMillis()) >= HISTORY_MILLIS;
    }

    public void stored(List<RunRecord> records) {
        for (RunRecord record : records) {
            Entry entry = entries.remove(record.runId());
            Start start = Start.of(record);
            if (entry != null && !entry.inHistory && start != null) storedEarly.add(start);
            if (storedEarly.size() > MAX_REMEMBERED) storedEarly.remove();
        }
    }
}
