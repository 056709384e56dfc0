package org.slotwarden.daemon.watch;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.slotwarden.core.run.Run;
import org.slotwarden.core.sample.SampleSource;
import org.slotwarden.core.sample.WaitSite;
import org.slotwarden.core.stuck.StuckTracker;
import org.slotwarden.core.stuck.StuckVerdict;
import org.slotwarden.daemon.runtime.Lane;
import org.slotwarden.daemon.runtime.Scheduler;
import org.slotwarden.protocol.model.Finding;

/** Sweeps every job's threads for those that stay in D. That is the dearest reading, so it has a lane of its own. */
public final class ThreadWatch {
    /** With the tracker's waiting time, a stuck thread is reported within 55 s. */
    private static final long SWEEP_MILLIS = 20_000;

    private final SampleSource source;
    private final Sampler sampler;
    private final SurveyWatch surveys;
    private final KillWatch kills;
    private final Scheduler clock;
    private final StuckTracker tracker = new StuckTracker();
    private final Map<StuckTracker.Suspect, WaitSite> sites = new HashMap<>();
    private long sweepDueMillis;
    private volatile List<Finding> findings = List.of();

    public ThreadWatch(SampleSource source, Sampler sampler, SurveyWatch surveys, KillWatch kills, Scheduler clock) {
        this.source = source;
        this.sampler = sampler;
        this.surveys = surveys;
        this.kills = kills;
        this.clock = clock;
    }

    public void start(Lane lane) {
        lane.every(Sampler.PERIOD_MILLIS, Sampler.PERIOD_MILLIS, this::look);
    }

    /** Safe for any thread. */
    public List<Finding> findings() {
        return findings;
    }

    private void look() {
        Map<String, Run> byId = new HashMap<>();
        sampler.last().runs().forEach(run -> byId.put(run.id(), run));
        if (clock.steadyMillis() >= sweepDueMillis) {
            sweepDueMillis = clock.steadyMillis() + SWEEP_MILLIS;
            sweep(byId.values());
            // A thread may have been sent SIGKILL since.
            sites.clear();
        }
        List<Finding> found = new ArrayList<>();
        tracker.recheck(source::recheck, byId.keySet(), clock.steadyMillis()).forEach((runId, stuck) -> {
            StuckTracker.Suspect first = stuck.get(0);
            found.add(StuckVerdict.of(
                    requireNonNull(byId.get(runId)),
                    first.thread(),
                    sites.computeIfAbsent(first, suspect -> source.waitSite(suspect.thread())),
                    stuck.size(),
                    clock.steadyMillis() - first.sinceMillis()));
        });
        findings = List.copyOf(found);
    }

    private void sweep(Collection<Run> all) {
        Map<String, Set<Integer>> astray = surveys.outcome().astray();
        Map<String, Set<Integer>> pids = new HashMap<>();
        for (Run run : all) {
            SampleSource.Threads threads = source.threads(run.cgroup(), astray.getOrDefault(run.id(), Set.of()));
            threads.blocked().forEach(thread -> tracker.found(run.id(), thread, clock.steadyMillis()));
            if (threads.pids().size() <= 256) pids.put(run.id(), threads.pids());
        }
        kills.pidsSeen(pids);
    }
}
