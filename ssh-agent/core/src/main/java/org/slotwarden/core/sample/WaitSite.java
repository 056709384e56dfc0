package org.slotwarden.core.sample;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where a blocked thread waits.
 *
 * @param stack innermost first; none if unknown
 * @param mounts those that the thread can see, and those that have been detached; of FUSE mounts, only those that may have a request waiting
 * @param openOn the mount of the open file that its system call is about, if it is about one
 * @param killPending whether it has been sent SIGKILL, and waits on
 */
public record WaitSite(
        List<StackFrame> stack,
        List<Mount> mounts,
        @Nullable Mount openOn,
        boolean killPending) {
    /** A connection that was idle at an earlier look at the same wait is not the one that it waits for. */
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
