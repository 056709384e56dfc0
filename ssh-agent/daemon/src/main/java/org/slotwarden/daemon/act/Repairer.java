package org.slotwarden.daemon.act;

import java.io.IOException;
import org.slotwarden.core.sample.SlotCgroup;
import org.slotwarden.core.sample.Task;
import org.slotwarden.protocol.model.Limit;

/** The writes to the kernel that fixes make. Each hits the very cgroup, mount or service that it names, or throws. */
public interface Repairer {
    /** On v1. Tasks that wait at the limit wake, and the kernel acts. */
    void switchOomKillerOn(SlotCgroup cgroup) throws IOException;

    void liftThrottle(SlotCgroup cgroup) throws IOException;

    /** Moves a starter's job into the cgroup, in every controller, and tells how many processes that took. */
    int adopt(SlotCgroup cgroup, Task starter) throws IOException;

    /** Removes it from every controller, unless it has a process or its slot a starter. */
    void remove(SlotCgroup cgroup) throws IOException;

    /** Fails every request to a FUSE daemon, now and later, and returns once none is waiting. */
    void abortFuse(String connection) throws IOException;

    /** A systemd unit's MemoryMax. */
    Limit serviceLimit(String unit) throws IOException;

    UnitOomPolicy oomPolicy(String unit) throws IOException;

    /** Sets its MemoryMax until the next boot, and returns once the unit's cgroup has it, if the unit runs. */
    void limitService(String unit, Limit limit) throws IOException;
}
