package org.slotwarden.daemon.act;

import java.io.IOException;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.slotwarden.core.sample.SlotCgroup;
import org.slotwarden.protocol.model.KernelLimits;
import org.slotwarden.protocol.model.Limit;

/** The only way to write to cgroups. Each call throws rather than write to a newer cgroup at the same path. */
public interface Actuator {
    /** Writes the non-null limits. A memory limit below the charge makes the kernel reclaim, and on v2 then kill. */
    void setLimits(SlotCgroup cgroup, KernelLimits limits) throws IOException;

    /**
     * Tells systemd the limit of a cgroup that is a unit's, as a Docker job's is. systemd writes that limit now, and again at each
     * daemon-reload. It blocks, and does nothing for any other cgroup.
     */
    void setUnitLimit(SlotCgroup cgroup, Limit limit) throws IOException;

    /** Records the freeze in a file first, so that the cgroup can be thawed even if the agent dies. */
    void freeze(SlotCgroup cgroup) throws IOException;

    /** Keeps the cgroup frozen for {@code millis} from now, even if the agent exits. */
    void keepFrozen(SlotCgroup cgroup, long millis) throws IOException;

    /** Undoes a recorded freeze, even an earlier agent's. Does nothing if there is no record or the cgroup is gone. */
    void thaw(SlotCgroup cgroup) throws IOException;

    /** Returns how many of the thawed jobs had been kept frozen beyond an agent's exit. */
    int thawAllBut(Set<SlotCgroup> kept) throws IOException;

    /** Has the service freeze these cgroups as soon as the agent exits, for two minutes at most. Replaces the last call's set. */
    void pauseAtExit(Set<SlotCgroup> cgroups) throws IOException;

    /** Asks the kernel to reclaim page cache. Blocks, may free less, and never kills. For cgroup v2 only. */
    void reclaim(SlotCgroup cgroup, long bytes) throws IOException;

    /** Asks the kernel to swap out this much of a job, ignoring its swap limit. Blocks, may move less, and never kills. */
    void swapOut(SlotCgroup cgroup, long bytes) throws IOException;

    /**
     * Has the kernel's OOM killer end this frozen job and no other. It blocks. Any other kill would let the job leave
     * the queue as Completed.
     *
     * @param wanted checked before each step, since the cgroup may by then belong to another job
     * @return false if the kill was no longer wanted
     */
    boolean oomKill(SlotCgroup cgroup, BooleanSupplier wanted) throws IOException;
}
