package org.slotwarden.daemon.enforce;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static org.slotwarden.protocol.text.Sizes.MIB;

import java.io.IOException;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.enforce.Ceiling;
import org.slotwarden.core.enforce.Effect;
import org.slotwarden.core.sample.SampleSource;
import org.slotwarden.core.sample.SlotCgroup;
import org.slotwarden.core.sample.SlotMemory;
import org.slotwarden.core.sample.Starter;
import org.slotwarden.daemon.act.Actuator;
import org.slotwarden.protocol.model.KernelLimits;
import org.slotwarden.protocol.model.Limit;

/** One attempt to put HTCondor's limits back. A limit below the charge would kill, so cache is reclaimed until the job fits. */
record LimitRestorer(SampleSource source, Actuator actuator, UnitLimits units) {
    private static final int RECLAIM_ROUNDS = 8;

    /** Returns the cgroup's limits afterwards: null if the cgroup is gone, and UNKNOWN if another job now has it. */
    @Nullable
    KernelLimits restore(Effect.Restore restore, BooleanSupplier wanted) {
        KernelLimits limits = attempt(restore, wanted);
        // Tell systemd, since the job may keep this limit for good, whether it is HTCondor's or our last ceiling.
        if (limits != null && limits.memory() != null)
            units.settle(requireNonNull(restore.run().cgroup()), limits.memory());
        return limits;
    }

    private @Nullable KernelLimits attempt(Effect.Restore restore, BooleanSupplier wanted) {
        SlotCgroup cgroup = requireNonNull(restore.run().cgroup());
        Starter starter = restore.run().starter();
        Limit limit = requireNonNull(restore.original().memory());
        boolean written = false;
        for (int round = 0; ; round++) {
            KernelLimits limits = source.limits(cgroup);
            SlotMemory memory = source.memory(cgroup);
            if (memory == null) return null;
            if ((starter == null || !source.alive(starter)) && source.inUse(cgroup)) return KernelLimits.UNKNOWN;
            // If the limit is not one that we wrote, HTCondor has set it, so leave it.
            if (written
                    || round == RECLAIM_ROUNDS
                    || !wanted.getAsBoolean()
                    || !restore.isOurs(limits.memory())
                    || (limit.finite() && !Ceiling.fitsUnder(limit.bytes(), memory, restore.mostDirtyBytes())))
                return limits;
            long excess = requireNonNullElse(memory.chargedBytes(), 0L) - limit.bytes();
            try {
                // On v1 the write itself only reclaims, and is refused if that is not enough.
                if (excess <= 0 || Objects.equals(source.facts().cgroupVersion(), 1)) {
                    actuator.setLimits(cgroup, restore.original());
                    written = true;
                } else {
                    // More each round, since a job that is reading refills its cache while we work.
                    actuator.reclaim(
                            cgroup,
                            Math.min(excess + (MIB << round), requireNonNullElse(memory.reclaimableBytes(), 0L)));
                }
            } catch (IOException e) {
                // The kernel freed less than was asked. The next round sees what it did free.
            }
        }
    }
}
