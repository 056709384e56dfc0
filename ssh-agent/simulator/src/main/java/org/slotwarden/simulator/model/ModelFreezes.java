package org.slotwarden.simulator.model;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.slotwarden.core.sample.SlotCgroup;
import org.slotwarden.daemon.runtime.Scheduler;

/** Models the agent's record of the jobs that it froze, and what the service does with that record when the agent exits. */
public final class ModelFreezes {
    private static final long EXIT_PAUSE_MILLIS = 120_000;

    /** Also the lock for this class's fields. */
    private final ModelKernel kernel;

    private final Scheduler clock;

    /** For each frozen job, the uptime until which the freeze may outlast the agent. */
    private final Map<SlotCgroup, Long> deadlinesMillis = new HashMap<>();

    private Set<SlotCgroup> toPauseAtExit = Set.of();

    ModelFreezes(ModelKernel kernel, Scheduler clock) {
        this.kernel = kernel;
        this.clock = clock;
    }

    void freeze(SlotCgroup cgroup, ModelJob job) {
        synchronized (kernel) {
            job.frozen = true;
            deadlinesMillis.putIfAbsent(cgroup, 0L);
        }
    }

    void keepFrozen(SlotCgroup cgroup, long millis) {
        synchronized (kernel) {
            deadlinesMillis.replace(cgroup, kernel.uptimeMillis() + millis);
        }
    }

    void thaw(SlotCgroup cgroup) {
        synchronized (kernel) {
            ModelJob job = kernel.find(cgroup);
            if (deadlinesMillis.remove(cgroup) != null && job != null) job.frozen = false;
        }
    }

    /** Returns how many of the thawed jobs had a freeze that was meant to outlast the agent. */
    int thawAllBut(Set<SlotCgroup> kept) {
        synchronized (kernel) {
            int outlasted = 0;
            for (SlotCgroup cgroup : List.copyOf(deadlinesMillis.keySet())) {
                if (kept.contains(cgroup)) continue;
                if (deadlinesMillis.getOrDefault(cgroup, 0L) > 0) outlasted++;
                thaw(cgroup);
            }
            return outlasted;
        }
    }

    void pauseAtExit(Set<SlotCgroup> cgroups) {
        synchronized (kernel) {
            toPauseAtExit = cgroups;
        }
    }

    /** Thaws each job at once, or at its deadline if the job is being held. Then pauses the jobs that the agent listed. */
    public void agentExited() {
        synchronized (kernel) {
            kernel.advance();
            new HashMap<>(deadlinesMillis).forEach((cgroup, untilMillis) -> {
                if (untilMillis <= kernel.uptimeMillis()) thaw(cgroup);
            });
            for (SlotCgroup cgroup : toPauseAtExit) {
                ModelJob job = kernel.find(cgroup);
                if (job == null || job.frozen) continue;
                freeze(cgroup, job);
                keepFrozen(cgroup, EXIT_PAUSE_MILLIS);
            }
            toPauseAtExit = Set.of();
            deadlinesMillis.forEach(this::thawAtDeadline);
        }
    }

    private void thawAtDeadline(SlotCgroup cgroup, Long untilMillis) {
        clock.lane("kernel").after(untilMillis - kernel.uptimeMillis(), () -> {
            synchronized (kernel) {
                if (untilMillis.equals(deadlinesMillis.get(cgroup))) thaw(cgroup);
            }
        });
    }
}
