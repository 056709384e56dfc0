package org.slotwarden.core.sample;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where a blocked thread waits.
 *
 * @param stack innermost first; empty if unknown
 * @param mounts the mounts that the thread sees, plus detached mounts; FUSE mounts only if they may have a request waiting
 * @param openOn the mount of the open file that the blocked system call operates on, if any
 * @param killPending whether the thread has been sent SIGKILL and is still waiting
 */
public record WaitSite(
        List<StackFrame> stack,
        List<Mount> mounts,
        @Nullable Mount openOn,
        boolean killPending) {
    /** Drops FUSE connections that were idle at an earlier reading of the same wait, since they cannot be the cause. */
    public WaitSite narrowedBy(WaitSite earlier) {
        return new WaitSite(
                stack,
                mounts.stream()
                        .filter(mount -> mount.fuseConnection() == null
                                || earlier.mounts.isEmpty()
                                || earlier.mounts.stream()
                                        .anyMatch(then -> then.device().equals(mount.device())))
                        .toList(),
                openOn,
                killPending);
    }
}
