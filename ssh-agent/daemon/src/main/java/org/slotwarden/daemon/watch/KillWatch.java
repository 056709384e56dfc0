package org.slotwarden.daemon.watch;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.condor.SlotNames;
import org.slotwarden.core.condor.StartdAds;
import org.slotwarden.core.health.MemoryErrorKill;
import org.slotwarden.core.oom.IntendedKill;
import org.slotwarden.core.oom.KernelRecord;
import org.slotwarden.core.oom.KillContext;
import org.slotwarden.core.oom.KillLedger;
import org.slotwarden.core.oom.NodeAtKill;
import org.slotwarden.core.oom.OomKill;
import org.slotwarden.core.oom.OomLogParser;
import org.slotwarden.core.oom.OomVerdict;
import org.slotwarden.core.oom.UnnamedKill;
import org.slotwarden.core.reserve.Outside;
import org.slotwarden.core.run.Run;
import org.slotwarden.core.sample.NodeFacts;
import org.slotwarden.core.sample.NodeSample;
import org.slotwarden.core.sample.SampleSource;
import org.slotwarden.core.stuck.DriverMessages;
import org.slotwarden.daemon.journal.IncidentTracker;
import org.slotwarden.daemon.journal.Journal;
import org.slotwarden.daemon.node.NodeAccess;
import org.slotwarden.daemon.node.Signals;
import org.slotwarden.daemon.runtime.Lane;
import org.slotwarden.daemon.runtime.Scheduler;
import org.slotwarden.daemon.runtime.Trigger;
import org.slotwarden.protocol.model.Event;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.text.Causes;

/** Records each OOM kill once. It works on the sampler's lane. */
public final class KillWatch {
    private static final int MAX_WAITING_KILLS = 4096;
    private static final int MAX_PAST_KILLS = 200;
    private static final long MAX_NAMED_AGE_MILLIS = 6 * 3_600_000;
    /** The kernel gives the boot time in whole seconds. */
    private static final long BOOT_TIME_ERROR_MILLIS = 2000;

    private final NodeFacts facts;
    private final int cgroupVersion;
    private final Signals signals;
    private final SampleSource source;
    private final SurveyWatch surveys;
    private final RecentRuns recent = new RecentRuns();
    private final DriverMessages driverMessages = new DriverMessages();
    private final Sampler sampler;
    private final IncidentTracker incidents;
    private final Journal journal;
    private final Scheduler clock;
    private final Lane lane;
    private final KillLedger ledger;
    private final BlockingQueue<OomKill> waiting = new ArrayBlockingQueue<>(MAX_WAITING_KILLS);
    private final BlockingQueue<MemoryErrorKill> hardwareKills = new ArrayBlockingQueue<>(MAX_PAST_KILLS);
    private final Trigger arrived;
    private final PendingKills pending;
    private final JournalKills journalKills;
    private long lastSampleMillis;
    private long sampleBeforeLastMillis;
    private volatile long loggedVictims;
    /** Until the old log records have been read, a rise in the OOM counters may be a kill that those records show. */
    private volatile boolean pastRead;

    private volatile @Nullable String problem;

    public KillWatch(
            NodeAccess node,
            Sampler sampler,
            SurveyWatch surveys,
            IncidentTracker incidents,
            Journal journal,
            Scheduler clock,
            Lane lane) {
        source = node.source();
        facts = source.facts();
        signals = node.signals();
        this.surveys = surveys;
        this.sampler = sampler;
        this.incidents = incidents;
        this.journal = journal;
        this.clock = clock;
        this.lane = lane;
        cgroupVersion = requireNonNullElse(facts.cgroupVersion(), 2);
        ledger = new KillLedger(cgroupVersion);
        journalKills = new JournalKills(node, ledger, incidents, journal, clock, lane);
        arrived = new Trigger(lane, this::recordNew);
        pending = new PendingKills(
                node.condor()::slotUses,
                SlotNames.CONDOR,
                clock,
                lane,
                (kill, verdict) -> incidents.instant(
                        key(kill.kill()),
                        withIntent(verdict),
                        requireNonNull(kill.context().killedMillis())));
        lastSampleMillis = clock.epochMillis();
        sampleBeforeLastMillis = lastSampleMillis;
    }

    /** Reads the log so far, which blocks, and then follows it. */
    public void start() {
        followKernelLog();
        journalKills.start();
    }

    private void followKernelLog() {
        OomLogParser parser = new OomLogParser();
        List<OomKill> past = new ArrayList<>();
        long lastSeq = -1;
        try {
            for (KernelRecord record : signals.pastRecords()) {
                surveys.logged(record);
                driverMessages.accept(record);
                OomKill kill = parser.accept(record);
                if (kill != null) past.add(kill);
                lastSeq = record.seq();
            }
        } catch (IOException e) {
            problem = Causes.of(e);
            return;
        } finally {
            pastRead = true;
        }
        lane.execute(() -> recordPast(past.subList(Math.max(0, past.size() - MAX_PAST_KILLS), past.size())));
        long pastVictims = parser.victims();
        signals.followLog(lastSeq, record -> {
            surveys.logged(record);
            MemoryErrorKill byHardware = MemoryErrorKill.parse(record);
            if (byHardware != null && hardwareKills.offer(byHardware)) arrived.pull();
            driverMessages.accept(record);
            OomKill kill = parser.accept(record);
            loggedVictims = parser.victims() - pastVictims;
            if (kill != null && waiting.offer(kill)) arrived.pull();
        });
    }

    private void recordPast(List<OomKill> kills) {
        if (kills.isEmpty()) return;
        Set<String> recorded = incidents.instantKeys();
        List<Run> runs = sampler.sample().runs();
        for (OomKill kill : kills) {
            if (recorded.contains(key(kill))) continue;
            KillContext context = OomVerdict.pastContext(kill, runs, facts);
            long errorMillis = BOOT_TIME_ERROR_MILLIS + kill.driftMillis();
            long atMillis = requireNonNull(context.killedMillis());
            record(kill, context, atMillis - errorMillis, atMillis + errorMillis);
        }
    }

    /** The kernel can log several lines for one process. */
    private void recordHardwareKills() {
        for (MemoryErrorKill kill; (kill = hardwareKills.poll()) != null; ) {
            Run run = ledger.runWith(kill.pid());
            if (run != null && !incidents.instantKeys().contains("hardware:" + run.id()))
                incidents.instant("hardware:" + run.id(), kill.finding(run), clock.epochMillis());
        }
    }

    private void recordNew() {
        recordHardwareKills();
        List<OomKill> kills = new ArrayList<>();
        waiting.drainTo(kills);
        // After a stall, the last sample may postdate a kill not yet read from the log, so use the sample before.
        long earliestMillis = sampleBeforeLastMillis;
        NodeSample sample = sampler.sample().node();
        NodeAtKill node =
                kills.stream().anyMatch(kill -> kill.scope() == OomKill.Scope.NODE) ? nodeAtKill(sample) : null;
        for (OomKill kill : kills) {
            long now = clock.epochMillis();
            Run run = ledger.victimOf(kill, clock.steadyMillis());
            record(
                    kill,
                    new KillContext(
                            cgroupVersion,
                            now,
                            run,
                            node,
                            sampler.condorVersion(),
                            surveys.config(),
                            kill.scope() == OomKill.Scope.NUMA ? source.freeBytesByNumaNode() : Map.of()),
                    Math.min(earliestMillis, now - 1000),
                    now);
        }
    }

    /** Defers a recent kill in a slot until its job is known. The kill happened between the two given times. */
    private void record(OomKill kill, KillContext context, long fromMillis, long toMillis) {
        String slotPath =
                kill.victimCgroup() == null ? null : SlotNames.CONDOR.slotPath(kill.victimCgroup(), cgroupVersion);
        Finding verdict = withIntent(OomVerdict.of(kill, context));
        boolean waits = slotPath != null
                && verdict.jobId() == null
                && clock.epochMillis() - toMillis < MAX_NAMED_AGE_MILLIS
                && pending.offer(new UnnamedKill(kill, context, slotPath, fromMillis, toMillis));
        if (!waits) incidents.instant(key(kill), verdict, requireNonNull(context.killedMillis()));
    }

    private Finding withIntent(Finding verdict) {
        if (verdict.runId() == null) return verdict;
        return journal.events(FindingKind.ACTION_FALLBACK, FindingKind.ACTION_ABANDONED)
                .map(Event::finding)
                .filter(action -> Objects.equals(verdict.runId(), action.runId()))
                .reduce((earlier, later) -> later)
                .map(action -> IntendedKill.explain(verdict, action))
                .orElse(verdict);
    }

    private @Nullable NodeAtKill nodeAtKill(NodeSample sample) {
        Long total = sample.memory().totalBytes();
        StartdAds ads = sampler.ads();
        List<Run> runs = recent.largest();
        return total == null
                ? null
                : new NodeAtKill(
                        total,
                        ads == null ? null : ads.advertisedBytes(),
                        runs,
                        Outside.holders(sample.memory(), runs, source.services(sample.slots())));
    }

    public void sampled(Sampler.Sampled sampled) {
        sampleBeforeLastMillis = lastSampleMillis;
        lastSampleMillis = clock.epochMillis();
        pending.sampled(sampled.runs());
        recent.add(sampled.runs(), clock.steadyMillis());
        for (Finding finding : ledger.update(
                sampled.runs(), pastRead ? sampled.node().oomKills() : null, loggedVictims, clock.steadyMillis())) {
            incidents.instant("counted:" + finding.runId() + ":" + clock.epochMillis(), finding, clock.epochMillis());
        }
        journalKills.sampled(sampled);
    }

    /** Safe for any thread. */
    public void pidsSeen(Map<String, Set<Integer>> byRun) {
        lane.execute(() -> byRun.forEach(ledger::notePids));
    }

    DriverMessages driverMessages() {
        return driverMessages;
    }

    /** Why the kernel log cannot be read, or null. */
    public @Nullable String problem() {
        return problem;
    }

    private String key(OomKill kill) {
        return "kill:" + facts.bootId() + ":" + kill.seq();
    }
}
