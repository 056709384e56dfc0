package org.slotwarden.core.enforce;

import io.soabase.recordbuilder.core.RecordBuilder;
import org.slotwarden.core.sample.SlotMemory;
import org.slotwarden.protocol.model.KernelLimits;

/**
 * A run's cgroup at one moment.
 *
 * @param shellLags whether the run has a shell whose cgroup has yet to be given these limits
 */
@RecordBuilder
public record Reading(SlotMemory memory, KernelLimits limits, boolean hasShell, boolean shellLags)
        implements ReadingBuilder.With {
    public Reading(SlotMemory memory, KernelLimits limits) {
        this(memory, limits, false, false);
    }

    Reading with(KernelLimits others) {
        return withLimits(others).withShellLags(false);
    }
}
