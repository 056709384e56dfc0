package org.slotwarden.daemon.history;

import java.io.IOException;
import java.util.List;
import java.util.Objects;
import org.slotwarden.core.condor.SlotNames;
import org.slotwarden.core.health.BlackHole;
import org.slotwarden.core.run.Run;
import org.slotwarden.core.run.RunLedger;
import org.slotwarden.core.sample.EndedJob;
import org.slotwarden.daemon.condor.CondorReader;
import org.slotwarden.daemon.runtime.Scheduler;
import org.slotwarden.protocol.model.Finding;

/** Merges the startd's history into the run log, so that each job start is recorded once. Use from a lane that may block. */
final class StartdHistoryReader {
    static final long PERIOD_MILLIS = 15_000;

    /** A job can come and go between two samples, so the history is read even when no run is known to have ended. */
    private static final long IDLE_MILLIS = 60_000;

    private final CondorReader condor;
    private final RunLog log;
    private final Scheduler clock;
    private final BlackHole blackHole = new BlackHole();
    private volatile List<Finding> findings = List.of();
    private long sinceMillis;
    private long dueMillis;

    StartdHistoryReader(CondorReader condor, RunLog log, Scheduler clock) {
        this.condor = condor;
        this.log = log;
        this.clock = clock;
    }

    /** Safe for any thread. */
    List<Finding> findings() {
        return findings;
    }

    /** @param running sampled before this call, so that a job which ends meanwhile is not missed */
    void read(List<Run> running) {
        if (clock.steadyMillis() < dueMillis && !log.ask(RunLedger::awaitsHistory)) return;
        dueMillis = clock.steadyMillis() + IDLE_MILLIS;
        long now = clock.epochMillis();
        try {
            List<EndedJob> ended =
                    condor.endedJobs(Math.min(now, Math.max(sinceMillis, now - RunLedger.HISTORY_MILLIS)));
            log.update(ledger -> ledger.historyRead(ended, SlotNames.CONDOR));
            findings = blackHole.update(
                    ended,
                    running.stream().map(Run::job).filter(Objects::nonNull).toList(),
                    now);
            sinceMillis = now;
        } catch (IOException e) {
            // A site can switch the history off. Runs are then stored as the samples showed them.
            findings = List.of();
        }
    }
}
