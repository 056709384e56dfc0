package org.slotwarden.core.oom;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.reserve.Outside;
import org.slotwarden.core.run.Run;
import org.slotwarden.protocol.model.ServiceMemory;
import org.slotwarden.protocol.text.Sizes;

/**
 * Who held the node's memory when it ran out.
 *
 * @param runs each run at its peak in the seconds before the kill
 * @param holders the users of memory outside jobs, largest first
 */
public record NodeAtKill(
        long physicalBytes, @Nullable Long advertisedBytes, List<Run> runs, List<ServiceMemory> holders) {

    /** @param name "services", "overcommit", "overrun", "kernel" or "unknown" */
    record Cause(String name, String sentence, String remedy) {}

    /** @param victimBytes the victim's size at the kill, which may be more than any sample saw */
    Cause cause(@Nullable Run victim, long victimBytes) {
        long used = 0;
        long provisioned = 0;
        long overrun = 0;
        for (Run run : runs) {
            long own = Math.max(
                    requireNonNullElse(run.shownMemory().usedBytes(), 0L),
                    victim != null && run.id().equals(victim.id()) ? victimBytes : 0);
            used += own;
            provisioned += requireNonNullElse(run.provisionedBytes(), 0L);
            overrun += Math.max(0, own - requireNonNullElse(run.provisionedBytes(), own));
        }
        long services = holders.stream().mapToLong(ServiceMemory::usedBytes).sum();
        long unreserved = services - Math.max(0, physicalBytes - requireNonNullElse(advertisedBytes, physicalBytes));
        long overcommitted = Math.max(0, provisioned - physicalBytes);
        // Name a cause only if it explains at least as much memory as is unaccounted for.
        if (Math.max(overrun, Math.max(overcommitted, unreserved)) >= physicalBytes - used - services) {
            if (overrun > 0 && overrun >= unreserved && overrun >= overcommitted)
                return new Cause(
                        "overrun",
                        " Jobs were using " + Sizes.mib(overrun) + " more than they were given.",
                        "Slotwarden's soft and hard modes hold such jobs before the node runs out.");
            if (overcommitted > 0 && overcommitted >= unreserved)
                return new Cause(
                        "overcommit",
                        " The cause was overcommit: HTCondor had given the running jobs " + Sizes.mib(provisioned)
                                + ", and the node has " + Sizes.mib(physicalBytes) + ".",
                        "Lower MEMORY or safeOvercommit, or accept such kills as the price of overcommitting.");
            if (unreserved > 0)
                return new Cause(
                        "services",
                        " Outside jobs: "
                                + Outside.describe(holders.stream()
                                        .filter(holder -> holder.usedBytes() * 20 >= services)
                                        .toList())
                                + ". HTCondor had not reserved that.",
                        "Set RESERVED_MEMORY to cover the node's services, or cap the one that ran away.");
        }
        return new Cause(
                "unknown",
                " Jobs were last seen using " + Sizes.mib(used) + " and services " + Sizes.mib(services) + ", of "
                        + Sizes.mib(physicalBytes) + "; that does not show the cause.",
                "See the node's history for a burst, and /proc/meminfo for kernel memory.");
    }
}
