package org.slotwarden.core.kernel;

import org.slotwarden.core.sample.SlotMemory;
import org.slotwarden.core.sample.SlotStatus;
import org.slotwarden.protocol.model.KernelLimits;

/** Reads one cgroup, given by its path below the mount. */
interface CgroupReader {
    SlotMemory memory(String path);

    /** Like {@link #memory}, for a cgroup that is known to use no swap. Saves one file read on v2. */
    default SlotMemory memoryWithoutSwap(String path) {
        return memory(path);
    }

    KernelLimits limits(String path);

    SlotStatus status(String path);

    boolean frozen(String path);

    /** Whether this thread is in D state because of the freezer. */
    boolean frozenInD(int pid, int tid);
}
