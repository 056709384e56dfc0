package org.slotwarden.simulator.pool;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.overcommit.Allowance;
import org.slotwarden.core.overcommit.Tolerance;
import org.slotwarden.daemon.runtime.Scheduler;
import org.slotwarden.daemon.watch.Snapshot;
import org.slotwarden.simulator.model.ModelCondor;
import org.slotwarden.simulator.model.ModelJob;

/** Plays the test that the startd makes of a new claim. The agent's figures reach it late, and lapse when the agent falls silent. */
public final class StartdGate {
    private static final long LAPSE_MILLIS = 10_000;

    private final ModelCondor condor;
    private final long baseBytes;
    private Allowance told;
    private @Nullable Allowance written;
    private long writtenMillis;

    /** @param snapshot gives null while no agent runs */
    public StartdGate(ModelCondor condor, long baseBytes, Scheduler clock, Supplier<@Nullable Snapshot> snapshot) {
        this.condor = condor;
        this.baseBytes = baseBytes;
        told = Allowance.base(baseBytes, false);
        clock.lane("cron").every(0, 1000, () -> {
            told = written == null || clock.steadyMillis() - writtenMillis > LAPSE_MILLIS
                    ? Allowance.base(baseBytes, false)
                    : written;
            Snapshot now = snapshot.get();
            if (now == null) return;
            written = now.admission().allowance();
            writtenMillis = clock.steadyMillis();
        });
    }

    public boolean admits(long claimedBytes, long requestBytes, Tolerance job) {
        return requestBytes <= baseBytes
                && claimedBytes + requestBytes
                        <= Math.min(condor.advertisedBytes(), Math.max(baseBytes, told.bytesFor(job)));
    }

    public boolean reusesClaims() {
        return told.reusesClaims();
    }

    /** Gives a job's ad the rule that makes it so. */
    public static void setTolerance(ModelCondor condor, ModelJob job, Tolerance tolerance) {
        if (tolerance != Tolerance.REQUEUE)
            condor.setExpression(
                    job,
                    "PeriodicRemove",
                    tolerance == Tolerance.PARKING
                            ? "JobStatus == 1 && NumJobStarts > 0"
                            : "time() - JobStartDate > 86400");
    }
}
