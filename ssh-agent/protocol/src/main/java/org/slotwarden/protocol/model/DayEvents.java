package org.slotwarden.protocol.model;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What happened on one node in one day, besides the ends of its jobs.
 *
 * @param closedSeconds how long Slotwarden or the site's own check kept new jobs away
 */
public record DayEvents(long closedSeconds, List<Hangs> hangs, List<PolicyChange> policyChanges) {
    public static final DayEvents NONE = new DayEvents(0, List.of(), List.of());

    /** How many of an owner's jobs got stuck in the kernel. */
    public record Hangs(@Nullable String owner, @Nullable String accountingGroup, long jobs) {}

    /** @param what such as "mode from observe to hard" */
    public record PolicyChange(long atMillis, String what) {}
}
