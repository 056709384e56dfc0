package org.slotwarden.daemon.history;

import static java.util.stream.Collectors.toSet;

import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.slotwarden.core.run.Run;
import org.slotwarden.core.sample.SlotCgroup;
import org.slotwarden.daemon.node.NodeAccess;
import org.slotwarden.daemon.runtime.Scheduler;

/** Reads each run's CPU time and class, which samples lack. Runs on its own lane, since asking the startd can be slow. */
final class JobDetails {
    static final long PERIOD_MILLIS = 30_000;

    private record CpuTime(long cpuMillis, long atMillis) {}

    private final NodeAccess node;
    private final Scheduler clock;
    private final RunLog log;
    private final Set<String> asked = new HashSet<>();
    private boolean askedLastTime;

    private Map<String, CpuTime> cpuTimes = Map.of();
    private volatile Map<String, Long> centicores = Map.of();

    JobDetails(NodeAccess node, RunLog log, Scheduler clock) {
        this.clock = clock;
        this.node = node;
        this.log = log;
    }

    /** By run id, the hundredths of a core that each job kept busy between the last two readings. Safe for any thread. */
    Map<String, Long> centicores() {
        return centicores;
    }

    void read(List<Run> runs) {
        readCpuTimes(runs);
        readClasses(runs);
    }

    private void readCpuTimes(List<Run> runs) {
        Map<String, CpuTime> times = new HashMap<>();
        Map<String, Long> rates = new HashMap<>();
        for (Run run : runs) {
            SlotCgroup cgroup = run.cgroup();
            Long cpuMillis = cgroup == null || run.starter() == null || run.estimate() != null
                    ? null
                    : node.source().cpuMillis(cgroup);
            if (cpuMillis == null) continue;
            long now = clock.steadyMillis();
            CpuTime last = cpuTimes.get(run.id());
            if (last != null && now > last.atMillis() && cpuMillis >= last.cpuMillis())
                rates.put(run.id(), (cpuMillis - last.cpuMillis()) * 100 / (now - last.atMillis()));
            times.put(run.id(), new CpuTime(cpuMillis, now));
            // A reused cgroup's CPU time includes the earlier job's.
            if (Objects.equals(run.inheritedBytes(), 0L)) log.update(ledger -> ledger.note(run.id(), null, cpuMillis));
        }
        cpuTimes = times;
        centicores = rates;
    }

    private void readClasses(List<Run> runs) {
        Map<String, String> unnamed = new HashMap<>();
        asked.retainAll(runs.stream().map(Run::id).collect(toSet()));
        for (Run run : runs)
            if (run.job() != null && run.job().globalId() != null && !asked.contains(run.id()))
                unnamed.put(run.job().globalId(), run.id());
        // At most one question a minute, however fast jobs come and go.
        askedLastTime = !askedLastTime && !unnamed.isEmpty();
        if (!askedLastTime) return;
        try {
            Map<String, String> names = node.jobClasses();
            log.update(ledger -> unnamed.forEach((globalId, runId) -> ledger.note(runId, names.get(globalId), null)));
            asked.addAll(unnamed.values());
        } catch (IOException e) {
            // The startd's failure is reported elsewhere, and these runs are asked about again later.
        }
    }
}
