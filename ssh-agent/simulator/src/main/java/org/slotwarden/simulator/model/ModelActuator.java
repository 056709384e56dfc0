package org.slotwarden.simulator.model;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.slotwarden.core.sample.SlotCgroup;
import org.slotwarden.core.sample.Task;
import org.slotwarden.daemon.act.Actuator;
import org.slotwarden.daemon.act.Repairer;
import org.slotwarden.daemon.act.UnitOomPolicy;
import org.slotwarden.protocol.model.KernelLimits;
import org.slotwarden.protocol.model.Limit;

/** Acts on a modelled kernel. As on cgroup v2, a limit below a job's usage kills the job. */
public record ModelActuator(ModelKernel kernel) implements Actuator, Repairer {
    private void change(SlotCgroup cgroup, Consumer<ModelJob> change) throws IOException {
        synchronized (kernel) {
            ModelJob job = kernel.find(cgroup);
            if (job == null) throw new NoSuchFileException(cgroup.path());
            change.accept(job);
        }
    }

    @Override
    public void setLimits(SlotCgroup cgroup, KernelLimits limits) throws IOException {
        change(cgroup, job -> {
            job.swapLimit = requireNonNullElse(limits.swap(), job.swapLimit);
            kernel.writeLimit(job, requireNonNullElse(limits.memory(), job.limit));
        });
    }

    @Override
    public void setUnitLimit(SlotCgroup cgroup, Limit limit) {}

    @Override
    public UnitOomPolicy oomPolicy(String unit) {
        return new UnitOomPolicy("stop", "on-failure");
    }

    @Override
    public void freeze(SlotCgroup cgroup) throws IOException {
        ModelJob found = kernel.find(cgroup);
        if (found != null && found.refusesFreezes) throw new IOException("Input/output error");
        change(cgroup, job -> kernel.freezes().freeze(cgroup, job));
    }

    @Override
    public void keepFrozen(SlotCgroup cgroup, long millis) throws IOException {
        change(cgroup, job -> kernel.freezes().keepFrozen(cgroup, millis));
    }

    @Override
    public void thaw(SlotCgroup cgroup) {
        kernel.freezes().thaw(cgroup);
    }

    @Override
    public int thawAllBut(Set<SlotCgroup> kept) {
        return kernel.freezes().thawAllBut(kept);
    }

    @Override
    public void pauseAtExit(Set<SlotCgroup> cgroups) {
        kernel.freezes().pauseAtExit(cgroups);
    }

    @Override
    public void reclaim(SlotCgroup cgroup, long bytes) throws IOException {
        change(cgroup, job -> job.cacheBytes = Math.max(0, job.cacheBytes - bytes));
    }

    @Override
    public void swapOut(SlotCgroup cgroup, long bytes) throws IOException {
        change(cgroup, job -> kernel.swapOut(job, bytes));
    }

    @Override
    public void switchOomKillerOn(SlotCgroup cgroup) throws IOException {
        change(cgroup, job -> {
            job.oomKillerOff = false;
            job.waitsAtLimit = false;
        });
    }

    @Override
    public void liftThrottle(SlotCgroup cgroup) throws IOException {
        change(cgroup, job -> job.high = Limit.UNLIMITED);
    }

    @Override
    public int adopt(SlotCgroup cgroup, Task starter) throws IOException {
        change(cgroup, job -> job.outside = false);
        return 2;
    }

    @Override
    public void remove(SlotCgroup cgroup) throws IOException {
        synchronized (kernel) {
            if (!kernel.leftovers.remove(cgroup)) throw new NoSuchFileException(cgroup.path());
        }
    }

    @Override
    public boolean oomKill(SlotCgroup cgroup, BooleanSupplier wanted) throws IOException {
        change(cgroup, job -> {
            Limit before = job.limit;
            job.swapLimit = new Limit(0);
            kernel.writeLimit(job, new Limit(0));
            job.limit = before;
            ModelJob left = kernel.find(cgroup);
            if (left != null) left.limit = before;
        });
        return true;
    }

    /** Ends the jobs that hang on CVMFS. */
    @Override
    public void abortFuse(String connection) {
        synchronized (kernel) {
            for (ModelJob job : List.copyOf(kernel.jobs.values()))
                if (job.hang == ModelHang.CVMFS && job.hung()) kernel.end(job, "completed");
        }
    }

    @Override
    public Limit serviceLimit(String unit) {
        return kernel.serviceLimits.getOrDefault(unit, Limit.UNLIMITED);
    }

    @Override
    public void limitService(String unit, Limit limit) throws IOException {
        if (kernel.systemdRefuses) throw new IOException("systemctl: Connection timed out");
        kernel.serviceLimits.put(unit, limit);
    }
}
