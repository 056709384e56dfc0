package org.slotwarden.daemon.watch;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.slotwarden.core.oom.KillLedger;
import org.slotwarden.core.run.Run;
import org.slotwarden.core.sample.BlockedThread;
import org.slotwarden.core.sample.SampleSource;
import org.slotwarden.core.sample.WaitSite;
import org.slotwarden.core.stuck.Hangs;
import org.slotwarden.core.stuck.StuckTask;
import org.slotwarden.core.stuck.StuckTracker;
import org.slotwarden.daemon.runtime.Lane;
import org.slotwarden.daemon.runtime.Scheduler;
import org.slotwarden.protocol.model.Finding;

/** Sweeps the threads of jobs and services for any that stay in D state. Has its own lane, since this is the costliest reading. */
public final class ThreadWatch {
    /** With the tracker's waiting time, a stuck thread is reported within 55 s. */
    private static final long SWEEP_MILLIS = 20_000;

    private final SampleSource source;
    private final Sampler sampler;
    private final SurveyWatch surveys;
    private final KillWatch kills;
    private final Scheduler clock;
    private final StuckTracker tracker = new StuckTracker();
    private Map<Integer, WaitSite> sitesByTid = Map.of();
    private List<Integer> judgedTids = List.of();
    private long sweepDueMillis;
    private volatile long lookedMillis;
    private volatile List<Finding> findings = List.of();

    public ThreadWatch(SampleSource source, Sampler sampler, SurveyWatch surveys, KillWatch kills, Scheduler clock) {
        this.source = source;
        this.sampler = sampler;
        this.surveys = surveys;
        this.kills = kills;
        this.clock = clock;
    }

    public void start(Lane lane) {
        lookedMillis = clock.steadyMillis();
        lane.every(Sampler.PERIOD_MILLIS, Sampler.PERIOD_MILLIS, this::look);
    }

    /** Safe for any thread. */
    public List<Finding> findings() {
        return findings;
    }

    /** When the last check finished. Safe for any thread. */
    public long lookedMillis() {
        return lookedMillis;
    }

    private void look() {
        Map<String, Run> byId = new HashMap<>();
        sampler.last().runs().forEach(run -> byId.put(run.id(), run));
        boolean sweeping = clock.steadyMillis() >= sweepDueMillis;
        if (sweeping) {
            sweepDueMillis = clock.steadyMillis() + SWEEP_MILLIS;
            sweep(byId.values());
        }
        Set<String> runIds = new HashSet<>(byId.keySet());
        runIds.add(StuckTracker.NO_RUN);
        List<StuckTracker.Suspect> stuck =
                tracker.recheck(source::recheck, runIds, clock.steadyMillis()).values().stream()
                        .flatMap(List::stream)
                        .toList();
        List<Integer> tids =
                stuck.stream().map(suspect -> suspect.thread().tid()).toList();
        if (sweeping || !tids.equals(judgedTids)) judge(stuck, byId);
        judgedTids = tids;
        lookedMillis = clock.steadyMillis();
    }

    /** Reads the wait site of only one thread for each program and wait channel, since a job can have thousands. */
    private void judge(List<StuckTracker.Suspect> stuck, Map<String, Run> byId) {
        Map<String, WaitSite> byChannel = new HashMap<>();
        Map<Integer, WaitSite> read = new HashMap<>();
        List<StuckTask> tasks = new ArrayList<>();
        for (StuckTracker.Suspect suspect : stuck) {
            BlockedThread thread = suspect.thread();
            Run run = byId.get(suspect.runId());
            WaitSite site = byChannel.computeIfAbsent(
                    (run == null ? thread.name() : run.id()) + "/" + thread.waitChannel(), key -> {
                        WaitSite now = source.waitSite(thread);
                        WaitSite narrowed = now.narrowedBy(sitesByTid.getOrDefault(thread.tid(), now));
                        read.put(thread.tid(), narrowed);
                        return narrowed;
                    });
            tasks.add(new StuckTask(run, thread, site, clock.steadyMillis() - suspect.sinceMillis(), null));
        }
        sitesByTid = read;
        findings = Hangs.of(
                tasks.stream().filter(Hangs::matters).toList(),
                kills.driverMessages()
                        .since(clock.epochMillis() - source.facts().bootMillis() - Hangs.MESSAGES_MILLIS),
                Hangs.MAX_OTHER_PROGRAMS);
    }

    private void sweep(Collection<Run> all) {
        Map<String, Set<Integer>> astray = surveys.outcome().astray();
        Map<String, Set<Integer>> pids = new HashMap<>();
        Set<Integer> jobPids = new HashSet<>();
        boolean fuseWaits = source.fuseWaits();
        for (Run run : all) {
            SampleSource.Threads threads =
                    source.threads(run.cgroup(), astray.getOrDefault(run.id(), Set.of()), fuseWaits);
            threads.blocked().forEach(thread -> tracker.found(run.id(), thread, clock.steadyMillis()));
            if (threads.pids().size() <= KillLedger.MAX_PIDS) pids.put(run.id(), threads.pids());
            jobPids.addAll(threads.pids());
        }
        source.blockedBesides(jobPids, fuseWaits)
                .forEach(thread -> tracker.found(StuckTracker.NO_RUN, thread, clock.steadyMillis()));
        kills.pidsSeen(pids);
    }
}
