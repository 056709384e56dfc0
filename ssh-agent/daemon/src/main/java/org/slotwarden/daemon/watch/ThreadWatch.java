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
    private final KillWatch kills;
    private final Scheduler clock;
    private final StuckTracker tracker = new StuckTracker();
    private Map<StuckTracker.Suspect, List<String>> stacks = Map.of();
    private long sweepDueMillis;
    private volatile List<Run> runs = List.of();
    private volatile List<Finding> findings = List.of();

    public ThreadWatch(SampleSource source, Sampler sampler, KillWatch kills, Scheduler clock) {
        this.source = source;
        this.sampler = sampler;
        this.kills = kills;
        this.clock = clock;
    }

    public void start(Lane lane) {
        lane.every(Sampler.PERIOD_MILLIS, Sampler.PERIOD_MILLIS, this::look);
    }

    /** Takes the runs of a sample, and gives the findings of those that are stuck. Safe for any thread. */
    public List<Finding> sampled(List<Run> now) {
        runs = now;
        return findings;
    }

    private void look() {
        Map<String, Run> byId = new HashMap<>();
        runs.forEach(run -> byId.put(run.id(), run));
        if (clock.steadyMillis() >= sweepDueMillis) {
            sweepDueMillis = clock.steadyMillis() + SWEEP_MILLIS;
            sweep(byId.values());
        }
        List<Finding> found = new ArrayList<>();
        Map<StuckTracker.Suspect, List<String>> known = new HashMap<>();
        tracker.recheck(source::recheck, byId.keySet(), clock.steadyMillis()).forEach((runId, stuck) -> {
            StuckTracker.Suspect first = stuck.get(0);
            List<String> stack = stacks.containsKey(first) ? stacks.get(first) : source.stack(first.thread());
            known.put(first, stack);
            found.add(StuckVerdict.of(
                    requireNonNull(byId.get(runId)),
                    first.thread(),
                    stack,
                    stuck.size(),
                    clock.steadyMillis() - first.sinceMillis()));
        });
        stacks = known;
        findings = List.copyOf(found);
    }

    private void sweep(Collection<Run> all) {
        Map<String, Set<Integer>> pids = new HashMap<>();
        for (Run run : all) {
            if (run.cgroup() == null) continue;
            SampleSource.Threads threads = source.threads(run.cgroup());
            threads.blocked().forEach(thread -> tracker.found(run.id(), thread, clock.steadyMillis()));
            if (threads.pids().size() <= 256) pids.put(run.id(), threads.pids());
        }
        kills.pidsSeen(pids);
        sampler.startersSeen(source.starterPids());
    }
}
