package org.slotwarden.core.sample;

import org.jspecify.annotations.Nullable;

/**
 * The period in which one job had a slot, according to the batch system.
 *
 * @param slotName in full
 * @param fromMillis no later than its start
 * @param toMillis no earlier than its end; {@code Long.MAX_VALUE} while it runs
 * @param pid its first process; null while it runs
 * @param killed whether that process died of SIGKILL
 */
public record SlotUse(
        String slotName,
        String jobId,
        @Nullable String owner,
        long fromMillis,
        long toMillis,
        @Nullable Integer pid,
        boolean killed) {}
