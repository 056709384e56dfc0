package org.slotwarden.daemon.act;

import java.io.IOException;
import org.slotwarden.core.sample.SlotCgroup;
import org.slotwarden.core.sample.Task;
import org.slotwarden.protocol.model.Limit;

/** The kernel writes that fixes make. Each acts on exactly the cgroup, mount or service that it names, or throws. */
public interface Repairer {
    /** For cgroup v1. Tasks that wait at the limit wake up, and the OOM killer can act. */
    void switchOomKillerOn(SlotCgroup cgroup) throws IOException;

    void liftThrottle(SlotCgroup cgroup) throws IOException;

    /** Moves a starter's job into the cgroup, in every controller, and returns the number of processes moved. */
    int adopt(SlotCgroup cgroup, Task starter) throws IOException;

    /** Removes the cgroup from every controller. Throws if the cgroup holds a process or its slot has a starter. */
    void remove(SlotCgroup cgroup) throws IOException;

    /** Fails every request to a FUSE daemon, now and later, and returns once none is waiting. */
    void abortFuse(String connection) throws IOException;

    /** A systemd unit's MemoryMax. */
    Limit serviceLimit(String unit) throws IOException;

    UnitOomPolicy oomPolicy(String unit) throws IOException;

    /** Sets the unit's MemoryMax until the next boot. If the unit is running, waits until its cgroup has the limit. */
    void limitService(String unit, Limit limit) throws IOException;
}
