package org.slotwarden.daemon.act;

import java.io.IOException;
import org.slotwarden.core.sample.SlotCgroup;
import org.slotwarden.core.sample.Task;

/** The writes to cgroups that fixes make. Each hits the very cgroup that it names, or throws. */
public interface Repairer {
    /** On v1. Tasks that wait at the limit wake, and the kernel acts. */
    void switchOomKillerOn(SlotCgroup cgroup) throws IOException;

    void liftThrottle(SlotCgroup cgroup) throws IOException;

    /** Moves a starter's job into the cgroup, in every controller, and tells how many processes that took. */
    int adopt(SlotCgroup cgroup, Task starter) throws IOException;

    /** Removes it from every controller, unless it has a process or its slot a starter. */
    void remove(SlotCgroup cgroup) throws IOException;
}
