package org.slotwarden.simulator.model;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.condor.EndFlag;
import org.slotwarden.core.condor.StartdAds;
import org.slotwarden.daemon.act.Condor;
import org.slotwarden.daemon.runtime.Lane;
import org.slotwarden.daemon.runtime.Scheduler;

/** A startd that names its jobs and, a few seconds after it is told to, ends those that are flagged. */
public final class ModelCondor implements Condor {
    private static final long POLICY_POLL_MILLIS = 3000;

    /** How the startd behaves. */
    public enum Health {
        WELL,
        /** It answers nothing. */
        SILENT,
        /** It takes flags and does nothing, as after condor_off -peaceful. */
        IGNORES_FLAGS,
        /** A later configuration file replaces our expressions. */
        OVERRIDDEN
    }

    private final ModelKernel kernel;
    private final Lane lane;
    private volatile Health health = Health.WELL;
    private volatile @Nullable List<EndFlag> flags;

    public ModelCondor(ModelKernel kernel, Scheduler scheduler) {
        this.kernel = kernel;
        lane = scheduler.lane("startd");
    }

    public void setHealth(Health health) {
        this.health = health;
    }

    /** Null while the startd has none of our expressions. */
    public @Nullable List<EndFlag> flags() {
        return flags;
    }

    @Override
    public StartdAds ads() throws IOException {
        requireAnswer();
        synchronized (kernel) {
            return new StartdAds(
                    kernel.jobs.values().stream().map(job -> job.job).toList(), "25.0.13");
        }
    }

    @Override
    public Map<String, String> configured(List<String> knobs) {
        return Map.of();
    }

    @Override
    public void install() {}

    @Override
    public void setIgnoreCacheMemory(@Nullable Boolean value) {}

    @Override
    public void flag(List<EndFlag> wanted) throws IOException {
        verify(wanted);
        flags = wanted;
        lane.after(POLICY_POLL_MILLIS, this::evaluate);
    }

    private void evaluate() {
        List<EndFlag> now = flags;
        if (health != Health.WELL || now == null) return;
        synchronized (kernel) {
            for (EndFlag flag : now) {
                kernel.jobs.values().stream()
                        .filter(job -> flag.equals(EndFlag.of(job.job, flag.holdReason())))
                        .findFirst()
                        .ifPresent(job ->
                                kernel.end(job, flag.holdReason() == null ? "requeued" : "held: " + flag.holdReason()));
            }
        }
    }

    @Override
    public void verify(List<EndFlag> wanted) throws IOException {
        requireAnswer();
        if (health == Health.OVERRIDDEN) throw new IOException("the configured PREEMPT lacks Slotwarden's expression");
    }

    @Override
    public void withdraw() {
        flags = null;
    }

    private void requireAnswer() throws IOException {
        if (health == Health.SILENT) throw new IOException("condor_status: no answer in 20 s");
    }
}
