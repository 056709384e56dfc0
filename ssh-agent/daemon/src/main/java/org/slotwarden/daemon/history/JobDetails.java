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

/** Reads what a run's record has beyond its samples: its CPU time, and its class. Asking the startd can take long, so this has a lane of its own. */
final class JobDetails {
    static final long PERIOD_MILLIS = 30_000;

    private final NodeAccess node;
    private final RunLog log;
    private final Set<String> asked = new HashSet<>();
    private boolean askedLastTime;

    JobDetails(NodeAccess node, RunLog log) {
        this.node = node;
        this.log = log;
    }

    void read(List<Run> runs) {
        Map<String, String> unnamed = new HashMap<>();
        asked.retainAll(runs.stream().map(Run::id).collect(toSet()));
        for (Run run : runs) {
            SlotCgroup cgroup = run.cgroup();
            // A cgroup that an earlier job has used has counted that job's time too.
            Long cpuMillis = cgroup == null
                            || run.starter() == null
                            || run.estimate() != null
                            || !Objects.equals(run.inheritedBytes(), 0L)
                    ? null
                    : node.source().cpuMillis(cgroup);
            log.update(ledger -> ledger.note(run.id(), null, cpuMillis));
            if (run.job() != null && run.job().globalId() != null && !asked.contains(run.id()))
                unnamed.put(run.job().globalId(), run.id());
        }
        // At most one question a minute, however fast jobs come and go.
        askedLastTime = !askedLastTime && !unnamed.isEmpty();
        if (!askedLastTime) return;
        try {
            Map<String, String> names = node.jobClasses();
            log.update(ledger -> unnamed.forEach((globalId, runId) -> ledger.note(runId, names.get(globalId), null)));
            asked.addAll(unnamed.values());
        } catch (IOException e) {
            // The startd's silence is reported elsewhere, and they are asked about again.
        }
    }
}
