package org.slotwarden.core.sample;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where a blocked thread waits.
 *
 * @param stack function names, innermost first; none if unknown
 * @param mounts those that the thread can see
 * @param openOn the mount of the open file that its system call is about, if it is about one
 * @param killPending whether it has been sent SIGKILL, and waits on
 */
public record WaitSite(
        List<String> stack, List<Mount> mounts, @Nullable Mount openOn, boolean killPending) {}
