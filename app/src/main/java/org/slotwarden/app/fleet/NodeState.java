package org.slotwarden.app.fleet;

import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.model.NodeReport;
import org.slotwarden.protocol.model.NodeSummary;
import org.slotwarden.protocol.model.Severity;
import org.slotwarden.protocol.model.SlotReport;
import org.slotwarden.protocol.model.Usage;
import org.slotwarden.protocol.wire.Roster;

/**
 * What the console knows of one node. After a disconnection the last roster stays, and is stale.
 *
 * @param locked whether the console's read-only switch is on
 * @param problem why the node is not connected; null while connected, and during the first try
 * @param heardMillis when the node was last heard, by the console's clock, or 0; for a capture or the past, the moment shown
 * @param detail null unless the operator is viewing the node
 * @param hint null unless the origin is COLLECTOR
 */
@RecordBuilder
public record NodeState(
        String name,
        String group,
        Origin origin,
        boolean connected,
        boolean admin,
        boolean locked,
        @Nullable String problem,
        long heardMillis,
        Roster roster,
        @Nullable NodeReport detail,
        AgentKind agent,
        @Nullable Hint hint)
        implements NodeStateBuilder.With {
    /** Where the figures come from. */
    public enum Origin {
        LIVE,
        CAPTURE,
        PAST,
        /** The console has no link to the node. */
        COLLECTOR
    }

    public NodeState(
            String name,
            String group,
            Origin origin,
            boolean connected,
            boolean admin,
            boolean locked,
            @Nullable String problem,
            long heardMillis,
            Roster roster,
            @Nullable NodeReport detail) {
        this(
                name,
                group,
                origin,
                connected,
                admin,
                locked,
                problem,
                heardMillis,
                roster,
                detail,
                AgentKind.UNKNOWN,
                null);
    }

    static NodeState connecting(String name, String group) {
        return new NodeState(name, group, Origin.LIVE, false, false, false, null, 0, Roster.EMPTY, null);
    }

    NodeState hinted(Hint said) {
        return new NodeState(
                name,
                group,
                Origin.COLLECTOR,
                false,
                false,
                locked,
                null,
                0,
                said.roster(),
                null,
                said.version() == null
                        ? AgentKind.UNKNOWN
                        : new AgentKind(AgentKind.Presence.INSTALLED, said.version()),
                said);
    }

    NodeState up(boolean mayChange, AgentKind kind) {
        return with().connected(true)
                .admin(mayChange)
                .problem(null)
                .detail(null)
                .agent(kind)
                .build();
    }

    NodeState down(String cause, AgentKind kind) {
        return with().connected(false).problem(cause).agent(kind).build();
    }

    NodeState heard(long nowMillis, Roster next, @Nullable NodeReport nextDetail) {
        return with().heardMillis(nowMillis).roster(next).detail(nextDetail).build();
    }

    public NodeState asItWas(long atMillis, Roster then) {
        return new NodeState(name, group, Origin.PAST, false, false, locked, null, atMillis, then, null);
    }

    /** Whether this is a current node, linked or not, as opposed to a capture or a past state. */
    public boolean present() {
        return origin == Origin.LIVE || origin == Origin.COLLECTOR;
    }

    public boolean stale() {
        return origin == Origin.LIVE && !connected;
    }

    public Optional<SlotReport> slotDetail(String runId) {
        return detail == null
                ? Optional.empty()
                : detail.slots().stream()
                        .filter(slot -> slot.runId().equals(runId))
                        .findFirst();
    }

    public Usage usage(String runId) {
        return roster.usage().getOrDefault(runId, Usage.UNKNOWN);
    }

    public @Nullable Long policyRevision() {
        return roster.node() == null ? null : roster.node().policyRevision();
    }

    public @Nullable Long totalBytes() {
        return roster.node() == null ? null : roster.node().totalBytes();
    }

    /** Whether Slotwarden or the site's own health check keeps new jobs away. */
    public boolean closed() {
        return roster.health().closed() != null || has(FindingKind.NODE_SITE_CLOSED);
    }

    public boolean draining() {
        return roster.health().draining() != null;
    }

    public boolean has(FindingKind kind) {
        for (Finding finding : roster.findings()) if (finding.is(kind)) return true;
        return false;
    }

    /** Whether the node takes jobs, and has cores that no job has. */
    public boolean hasIdleCores() {
        NodeSummary summary = roster.node();
        return summary != null
                && !closed()
                && !draining()
                && summary.cores() != null
                && summary.claimedCores() != null
                && summary.claimedCores() < summary.cores();
    }

    /** Total memory minus available memory. */
    public @Nullable Long usedBytes() {
        NodeSummary summary = roster.node();
        return summary == null || summary.totalBytes() == null || summary.availableBytes() == null
                ? null
                : summary.totalBytes() - summary.availableBytes();
    }

    /** The findings of one run, or all findings if {@code runId} is null. Worst first. */
    public List<Finding> findings(@Nullable String runId) {
        if (roster.findings().isEmpty()) return List.of();
        return roster.findings().stream()
                .filter(finding -> runId == null || runId.equals(finding.runId()))
                .sorted(Comparator.comparing(Finding::severity).reversed())
                .toList();
    }

    /** The findings more severe than advice, worst first. */
    public List<Finding> troubles() {
        return findings(null).stream()
                .filter(finding -> finding.severity() != Severity.ADVICE)
                .toList();
    }

    /** Why changes cannot be made here, or null if they can. */
    public @Nullable String whyReadOnly() {
        if (!present()) return origin == Origin.PAST ? "this is the past" : "this is a capture";
        if (!connected) return "not connected";
        if (locked) return "the read-only switch is on";
        if (agent.missing()) return "no agent is installed";
        if (agent.outdated()) return AgentKind.OUTDATED;
        return admin ? null : "you may only watch it: changes take its admin group, slotwarden-admin by default";
    }
}
