package org.slotwarden.core.oom;

import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.condor.CondorConfig;
import org.slotwarden.core.condor.CondorVersion;
import org.slotwarden.core.run.Run;

/**
 * What is known of a kill besides its log record.
 *
 * @param killedMillis null for a user-supplied log, whose time zone or boot time is unknown
 * @param run the victim's run; null if uncertain
 * @param node null for a kill from before the agent started
 * @param freeBytesByNumaNode as read just after a kill on a NUMA node
 */
public record KillContext(
        int cgroupVersion,
        @Nullable Long killedMillis,
        @Nullable Run run,
        @Nullable NodeAtKill node,
        @Nullable CondorVersion version,
        CondorConfig config,
        Map<Integer, Long> freeBytesByNumaNode) {
    /** Whether HTCondor is sure to hold a victim of this size for going over its limit, whatever the cause was. */
    boolean condorBlames(long usedBytes) {
        Long provisioned = run == null ? null : run.provisionedBytes();
        // On v1 the starter may never hear of a kill that was not at the slot's own limit.
        if (version == null || cgroupVersion != 2) return false;
        return (version.holdsEveryOomVictim()
                        && !config.text("STARTER_ALWAYS_HOLD_ON_OOM").equalsIgnoreCase("false"))
                || (provisioned != null && usedBytes >= provisioned * 0.9);
    }
}
