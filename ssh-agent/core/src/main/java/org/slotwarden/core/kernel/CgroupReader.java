package org.slotwarden.core.kernel;

import org.slotwarden.core.sample.SlotMemory;
import org.slotwarden.core.sample.SlotStatus;
import org.slotwarden.protocol.model.KernelLimits;

/** Reads one cgroup, given by its path below the mount. */
interface CgroupReader {
    SlotMemory memory(String path);

    /** The same, for a cgroup that is known to have no swap; that saves v2 a file. */
    default SlotMemory memoryWithoutSwap(String path) {
        return memory(path);
    }

    KernelLimits limits(String path);

    SlotStatus status(String path);

    boolean frozen(String path);

    /** Whether the freezer is why this thread is in D state. */
    boolean frozenInD(int pid, int tid);
}
