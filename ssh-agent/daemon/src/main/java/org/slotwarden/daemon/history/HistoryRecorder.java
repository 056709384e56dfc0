package org.slotwarden.daemon.history;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.capacity.DailyTotals;
import org.slotwarden.core.capacity.NodeCapacity;
import org.slotwarden.core.capacity.PeakHistograms;
import org.slotwarden.core.enforce.EnforcementView;
import org.slotwarden.core.preview.Replayer;
import org.slotwarden.core.run.Run;
import org.slotwarden.core.run.RunLedger;
import org.slotwarden.core.sample.NodeFacts;
import org.slotwarden.daemon.files.FileStore;
import org.slotwarden.daemon.journal.Journal;
import org.slotwarden.daemon.node.NodeAccess;
import org.slotwarden.daemon.runtime.Lane;
import org.slotwarden.daemon.runtime.Scheduler;
import org.slotwarden.daemon.runtime.Trigger;
import org.slotwarden.daemon.watch.ReserveWatch;
import org.slotwarden.daemon.watch.Sampler;
import org.slotwarden.protocol.model.CapacityDay;
import org.slotwarden.protocol.model.ClassPeaks;
import org.slotwarden.protocol.model.DayEvents;
import org.slotwarden.protocol.model.Event;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.model.History;
import org.slotwarden.protocol.model.OvercommitTotals;
import org.slotwarden.protocol.model.Replay;
import org.slotwarden.protocol.model.RunRecord;
import org.slotwarden.protocol.model.ScheddReport;
import org.slotwarden.protocol.model.Severity;
import org.slotwarden.protocol.text.Causes;
import org.slotwarden.protocol.wire.Request;

/** Records the node's memory over time, its runs, and the audit record. Disk access runs on the history lane. */
public final class HistoryRecorder {
    /** Without this gap, bursts of samples as cgroups come and go would push out the frames of earlier minutes. */
    private static final long LEAST_SPACING_MILLIS = 1500;

    private final NodeFacts facts;
    private final Scheduler clock;
    private final Lane lane;
    private final FrameLog frames;
    private final RunLog runs;
    private final JobDetails details;
    private final StartdHistoryReader startdHistory;
    private final CapacityLog days;
    private final Supplier<@Nullable NodeCapacity> capacity;
    private final BooleanSupplier closed;
    private final AtomicReference<DayEvents> uncounted = new AtomicReference<>(DayEvents.NONE);
    private final AuditLog audit;
    private volatile List<Run> running = List.of();
    private volatile OvercommitTotals overcommit = OvercommitTotals.NONE;
    private OvercommitTotals countedOvercommit = OvercommitTotals.NONE;
    private long countedSeconds;
    private final Trigger soon;
    private volatile @Nullable String problem;

    /** @param capacity null while it is not known what the startd offers */
    public HistoryRecorder(
            NodeAccess node,
            Journal journal,
            Supplier<@Nullable NodeCapacity> capacity,
            BooleanSupplier closed,
            Scheduler scheduler) {
        this.closed = closed;
        FileStore store = node.state();
        facts = node.source().facts();
        this.capacity = capacity;
        days = new CapacityLog(store);
        clock = scheduler;
        lane = scheduler.lane("history");
        frames = new FrameLog(store);
        runs = new RunLog(store);
        details = new JobDetails(node, runs, scheduler);
        startdHistory = new StartdHistoryReader(node.condor(), runs, scheduler);
        audit = new AuditLog(store, journal);
        // A hold outlasts the agent that began it.
        journal.events(FindingKind.ACTION_HOLD, FindingKind.ACTION_REQUEUE, FindingKind.ACTION_ABANDONED)
                .forEach(event -> runs.update(ledger -> ledger.happened(event)));
        soon = new Trigger(lane, () -> write(false));
    }

    public void start() {
        countedSeconds = clock.steadyMillis() / 1000;
        Lane asking = clock.lane("details");
        asking.every(JobDetails.PERIOD_MILLIS, JobDetails.PERIOD_MILLIS, () -> details.read(running));
        asking.every(StartdHistoryReader.PERIOD_MILLIS, StartdHistoryReader.PERIOD_MILLIS, () -> {
            if (capacity.get() != null) startdHistory.read(running);
        });
        lane.every(FrameLog.COARSE_MILLIS, FrameLog.COARSE_MILLIS, () -> write(true));
    }

    /** Call on the sampler's lane. */
    public void sampled(
            Sampler.Sampled sampled,
            ReserveWatch.Reading outside,
            EnforcementView view,
            @Nullable ScheddReport schedd) {
        long now = clock.epochMillis();
        running = sampled.runs();
        overcommit = view.admission().totals();
        runs.update(ledger -> ledger.sampled(sampled.runs(), view.limits(), view.siteLimits(), facts, now));
        PackedFrame last = frames.last();
        if (last == null || Math.abs(now - last.atMillis) >= LEAST_SPACING_MILLIS)
            frames.add(new PackedFrame(
                    now,
                    sampled.node().memory(),
                    sampled.runs(),
                    outside.bytes(),
                    outside.servicesMiB(),
                    schedd == null ? null : schedd.heldJobs(),
                    last));
    }

    /** Safe for any thread. */
    public void happened(Event event) {
        runs.update(ledger -> ledger.happened(event));
        Finding finding = event.finding();
        count(event);
        boolean incident = (event.type().equals(Event.OPENED)
                        && (finding.severity() != Severity.ADVICE || finding.is(FindingKind.Family.OOM)))
                || finding.is(FindingKind.ACTION_HOLD);
        if (incident) frames.keepAround(event.atMillis());
        if (incident || AuditLog.belongs(event)) soon.pullAfter(1000);
    }

    private void count(Event event) {
        Finding finding = event.finding();
        if (event.type().equals(Event.POLICY) && finding.evidence().get("changed") instanceof String what)
            count(new DayEvents(0, List.of(), List.of(new DayEvents.PolicyChange(event.atMillis(), what))));
        if (!event.type().equals(Event.OPENED) || !finding.is(FindingKind.Family.STUCK)) return;
        for (Run run : running)
            if (run.id().equals(finding.runId()))
                count(new DayEvents(
                        0,
                        List.of(new DayEvents.Hangs(
                                finding.owner(),
                                run.job() == null ? null : run.job().accountingGroup(),
                                1)),
                        List.of()));
    }

    private void count(DayEvents more) {
        uncounted.accumulateAndGet(more, DailyTotals::plus);
    }

    private void write(boolean minute) {
        try {
            audit.catchUp();
            frames.writeKept();
            if (!minute) return;
            frames.writeMinute();
            List<RunRecord> ended = runs.write(clock.epochMillis());
            long seconds = clock.steadyMillis() / 1000 - countedSeconds;
            countedSeconds += seconds;
            OvercommitTotals more = overcommit.minus(countedOvercommit);
            countedOvercommit = countedOvercommit.plus(more);
            if (closed.getAsBoolean()) count(new DayEvents(seconds, List.of(), List.of()));
            days.add(clock.epochMillis(), capacity.get(), seconds, ended, more, uncounted.getAndSet(DayEvents.NONE));
            problem = null;
        } catch (IOException e) {
            problem = Causes.of(e);
        }
    }

    /** Writes all that is waiting, as the agent stops. */
    public CompletableFuture<Void> flush() {
        return CompletableFuture.runAsync(() -> write(true), lane);
    }

    /** Safe for any thread. */
    public List<RunRecord> running() {
        return runs.ask(RunLedger::unstored).stream()
                .filter(run -> run.end() == null)
                .toList();
    }

    /** By run id, the hundredths of a core that each job keeps busy. Safe for any thread, as is {@link #findings}. */
    public Map<String, Long> centicores() {
        return details.centicores();
    }

    /** Findings about the node that come from the startd's job history. */
    public List<Finding> findings() {
        return startdHistory.findings();
    }

    /** Why history is not reaching the disk, or null. */
    public @Nullable String problem() {
        return problem;
    }

    public CompletableFuture<History> history(Request.GetHistory request) {
        return lane.supply(() -> frames.read(request.fromMillis(), request.toMillis(), request.runId()));
    }

    public CompletableFuture<List<RunRecord>> runs(Request.GetRuns request) {
        return lane.supply(() -> runs.read(request.fromMillis(), request.job()));
    }

    public CompletableFuture<List<CapacityDay>> capacity(Request.GetCapacity request) {
        return lane.supply(() -> days.read(request));
    }

    public CompletableFuture<List<ClassPeaks>> peaks(long fromMillis) {
        return lane.supply(() -> {
            PeakHistograms histograms = new PeakHistograms();
            runs.each(fromMillis, histograms::add);
            return histograms.result();
        });
    }

    /** Reads a page of frames at a time, so that a day of them is never in memory. */
    public CompletableFuture<Replay> replay(Replayer replayer, long periodMillis) {
        return lane.supply(() -> {
            long now = clock.epochMillis();

            // A limit that an operator gave one job applies under any policy, so the replay skips such runs.
            Set<String> excepted =
                    audit.read(now - periodMillis, event -> event.finding().is(FindingKind.ACTION_SET_LIMIT)).stream()
                            .map(event -> requireNonNullElse(event.finding().runId(), ""))
                            .collect(toSet());
            runs.each(now - periodMillis, run -> {
                if (!excepted.contains(run.runId())) replayer.run(run);
            });
            for (Long from = now - periodMillis; from != null; ) {
                History page = frames.read(from, now, null);
                page.frames().forEach(frame -> replayer.frame(frame, FrameLog.spacingMillis(frame)));
                from = page.nextMillis();
            }
            return replayer.result();
        });
    }

    public CompletableFuture<List<Event>> audit(long fromMillis) {
        return lane.supply(() -> audit.read(fromMillis, event -> true));
    }
}
