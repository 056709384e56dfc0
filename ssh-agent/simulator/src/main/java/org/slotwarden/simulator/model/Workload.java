package org.slotwarden.simulator.model;

import io.soabase.recordbuilder.core.RecordBuilder;

/**
 * What a simulated job does: it grows to its sizes at a steady rate, and then holds them until its time is up.
 *
 * @param hangAfterSeconds when it starts to wait, by default for a dead NFS server; negative for never
 */
@RecordBuilder
public record Workload(
        String owner,
        String group,
        String program,
        long requestMiB,
        long privateMiB,
        long sharedMiB,
        long cacheMiB,
        long mibPerSecond,
        long seconds,
        long hangAfterSeconds)
        implements WorkloadBuilder.With {

    /** A job of private memory alone, that runs for an hour. */
    public static Workload of(String owner, long requestMiB, long privateMiB, long mibPerSecond) {
        return new Workload(owner, "group_" + owner, "job", requestMiB, privateMiB, 0, 0, mibPerSecond, 3600, -1);
    }
}
