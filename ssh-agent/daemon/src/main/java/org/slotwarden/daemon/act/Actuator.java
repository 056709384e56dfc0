package org.slotwarden.daemon.act;

import java.io.IOException;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.slotwarden.core.sample.SlotCgroup;
import org.slotwarden.protocol.model.KernelLimits;
import org.slotwarden.protocol.model.Limit;

/** The only way to write to cgroups. Each call hits the very cgroup that it names, or throws. */
public interface Actuator {
    /** Writes those limits that are given. A memory limit below the charge reclaims, and on v2 then kills. */
    void setLimits(SlotCgroup cgroup, KernelLimits limits) throws IOException;

    /**
     * Tells systemd the limit of a cgroup that is a unit's, as a Docker job's is. systemd writes that limit now, and again at each
     * daemon-reload. It blocks, and does nothing for any other cgroup.
     */
    void setUnitLimit(SlotCgroup cgroup, Limit limit) throws IOException;

    /** Records the freeze first, where it can be undone without the agent. */
    void freeze(SlotCgroup cgroup) throws IOException;

    /** Lets a freeze of ours outlast the agent, for so long from now. */
    void keepFrozen(SlotCgroup cgroup, long millis) throws IOException;

    /** Undoes a recorded freeze, an earlier agent's too. Does nothing if there is none, or the cgroup is gone. */
    void thaw(SlotCgroup cgroup) throws IOException;

    void thawAllBut(Set<SlotCgroup> kept) throws IOException;

    /** Asks the kernel to take back cache. It blocks, may free less, and never kills. It is for v2 only. */
    void reclaim(SlotCgroup cgroup, long bytes) throws IOException;

    /** Asks the kernel to move this much of a job to swap, whatever the job's limit on swap. It blocks, may move less, and never kills. */
    void swapOut(SlotCgroup cgroup, long bytes) throws IOException;

    /**
     * Has the kernel's OOM killer end this frozen job and no other. It blocks. Any other kill would let the job leave
     * the queue as Completed.
     *
     * @param wanted asked before each step, since the cgroup may by then be another job's
     * @return false if it was no longer wanted
     */
    boolean oomKill(SlotCgroup cgroup, BooleanSupplier wanted) throws IOException;
}
