package org.slotwarden.app.report;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.fleet.Fleet;
import org.slotwarden.app.fleet.NodeState;
import org.slotwarden.app.past.FleetQuery;
import org.slotwarden.app.policy.AuditEntry;
import org.slotwarden.protocol.model.Cause;
import org.slotwarden.protocol.model.Event;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.model.Incident;
import org.slotwarden.protocol.model.Severity;
import org.slotwarden.protocol.wire.Request;

/** A summary for a returning operator: the incidents since they left, and what people did. Thread-safe. */
public final class Handover {
    private static final int MAX_KEPT = 2000;

    /** One action by one person on one or more nodes, or a policy change caused by a file or an expiry. */
    public record Deed(
            String who, String what, @Nullable String note, long firstMillis, long lastMillis, List<String> nodes) {}

    /**
     * Either the open or the resolved incidents of one cause.
     *
     * @param latest the incident that opened last, on {@code latestNode}
     */
    public record Trouble(
            boolean open,
            Severity severity,
            int count,
            long firstMillis,
            List<String> nodes,
            String latestNode,
            Incident latest) {}

    private final long sinceMillis;
    private final long nowMillis;
    private final Map<List<Object>, Deed> deeds = new HashMap<>();
    private final Map<List<Object>, Trouble> stillOpen = new HashMap<>();
    private final Map<List<Object>, Trouble> over = new HashMap<>();

    public Handover(long sinceMillis, long nowMillis) {
        this.sinceMillis = sinceMillis;
        this.nowMillis = nowMillis;
    }

    public long sinceMillis() {
        return sinceMillis;
    }

    public long nowMillis() {
        return nowMillis;
    }

    public FleetQuery<Boolean> ask(Fleet fleet) {
        return new FleetQuery<>(
                fleet.nodes().stream()
                        .filter(node -> node.origin() == NodeState.Origin.LIVE)
                        .map(NodeState::name)
                        .toList(),
                node -> fleet.ask(node, Request.GetIncidents::new, Incident[].class)
                        .thenCombine(AuditEntry.of(fleet, node, sinceMillis), (incidents, audit) -> {
                            add(node, List.of(incidents), audit);
                            return true;
                        }));
    }

    synchronized void add(String node, List<Incident> incidents, List<Event> audit) {
        for (Incident incident : incidents) {
            Finding finding = incident.finding();
            boolean open = incident.resolvedMillis() == null;
            if (finding.severity() == Severity.ADVICE
                    || (!open && requireNonNull(incident.resolvedMillis()) < sinceMillis)) continue;
            keep(
                    open ? stillOpen : over,
                    List.of(Cause.of(node, finding)),
                    new Trouble(open, finding.severity(), 1, incident.openedMillis(), List.of(node), node, incident),
                    Handover::merge);
        }
        for (Event event : audit) {
            boolean closing = event.finding().is(FindingKind.ACTION_CLOSE_NODE)
                    || event.finding().is(FindingKind.ACTION_REOPEN_NODE);
            if (event.actor() == null && !event.type().equals(Event.POLICY) && !closing) continue;
            AuditEntry entry = new AuditEntry(node, event);
            String what = event.type().equals(Event.ACKNOWLEDGED)
                    ? "Acknowledged “"
                            + FindingKind.find(event.finding().kind())
                                    .map(FindingKind::title)
                                    .orElse(event.finding().kind())
                            + "”."
                    : entry.what();
            keep(
                    deeds,
                    List.of(entry.who(), what, requireNonNullElse(entry.note(), "")),
                    new Deed(entry.who(), what, entry.note(), event.atMillis(), event.atMillis(), List.of(node)),
                    Handover::merge);
        }
    }

    private static <T> void keep(Map<List<Object>, T> all, List<Object> key, T one, BinaryOperator<T> merge) {
        if (all.size() < MAX_KEPT || all.containsKey(key)) all.merge(key, one, merge);
    }

    private static Trouble merge(Trouble one, Trouble other) {
        Trouble later = other.latest().openedMillis() > one.latest().openedMillis() ? other : one;
        return new Trouble(
                one.open(),
                Collections.max(List.of(one.severity(), other.severity())),
                one.count() + other.count(),
                Math.min(one.firstMillis(), other.firstMillis()),
                withNode(one.nodes(), other.latestNode()),
                later.latestNode(),
                later.latest());
    }

    private static Deed merge(Deed one, Deed other) {
        return new Deed(
                one.who(),
                one.what(),
                one.note(),
                Math.min(one.firstMillis(), other.firstMillis()),
                Math.max(one.lastMillis(), other.lastMillis()),
                withNode(one.nodes(), other.nodes().get(0)));
    }

    /** Each node's answer is merged in one go, so a duplicate can only be the last node in the list. */
    private static List<String> withNode(List<String> nodes, String node) {
        return nodes.get(nodes.size() - 1).equals(node)
                ? nodes
                : Stream.concat(nodes.stream(), Stream.of(node)).toList();
    }

    /** The worst first. */
    public synchronized List<Trouble> troubles(boolean open) {
        return (open ? stillOpen : over)
                .values().stream()
                        .sorted(Comparator.comparing(Trouble::severity)
                                .thenComparingInt(Trouble::count)
                                .thenComparingLong(Trouble::firstMillis)
                                .reversed())
                        .toList();
    }

    /** The latest first. */
    public synchronized List<Deed> deeds() {
        return deeds.values().stream()
                .sorted(Comparator.comparingLong(Deed::lastMillis).reversed())
                .toList();
    }
}
