package org.slotwarden.app.fleet;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.NodeReport;
import org.slotwarden.protocol.model.SlotReport;
import org.slotwarden.protocol.wire.Roster;

/**
 * What the console knows of one node. After a disconnection the last roster stays, and is stale.
 *
 * @param problem why it is not connected; null while connected, and during the first try
 * @param heardMillis by the console's clock; 0 for never
 * @param detail null unless someone looks at it
 */
public record NodeState(
        String name,
        boolean connected,
        boolean admin,
        @Nullable String problem,
        long heardMillis,
        Roster roster,
        @Nullable NodeReport detail) {
    static NodeState connecting(String name) {
        return new NodeState(name, false, false, null, 0, Roster.EMPTY, null);
    }

    NodeState up(boolean mayChange) {
        return new NodeState(name, true, mayChange, null, heardMillis, roster, null);
    }

    NodeState down(String cause) {
        return new NodeState(name, false, admin, cause, heardMillis, roster, detail);
    }

    NodeState heard(long nowMillis, Roster next, @Nullable NodeReport nextDetail) {
        return new NodeState(name, connected, admin, problem, nowMillis, next, nextDetail);
    }

    public Optional<SlotReport> slotDetail(String runId) {
        return detail == null
                ? Optional.empty()
                : detail.slots().stream()
                        .filter(slot -> slot.runId().equals(runId))
                        .findFirst();
    }

    /** Worst first; those of one run, or with null all of them. */
    public List<Finding> findings(@Nullable String runId) {
        return roster.findings().stream()
                .filter(finding -> runId == null || runId.equals(finding.runId()))
                .sorted(Comparator.comparing(Finding::severity).reversed())
                .toList();
    }

    /** Why changes cannot be made here, or null if they can. */
    public @Nullable String whyReadOnly() {
        if (!connected) return "not connected";
        return admin ? null : "you may only watch it: changes take its admin group, slotwarden-admin by default";
    }
}
