package org.slotwarden.daemon.notify;

import static java.util.Objects.requireNonNull;

import java.util.List;
import org.slotwarden.protocol.model.Cause;
import org.slotwarden.protocol.model.Event;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.model.Incident;
import org.slotwarden.protocol.text.Printable;
import org.slotwarden.protocol.text.Sizes;

/**
 * What the notification command gets on its standard input. docs/monitoring.md describes it.
 *
 * @param event {@link Event#OPENED} or {@link Event#RESOLVED}
 * @param closed whether Slotwarden keeps the sending node closed
 * @param nodes the first few nodes that were known to have the cause
 */
public record Message(
        String event,
        String node,
        String subject,
        String text,
        boolean closed,
        int nodeCount,
        List<String> nodes,
        Incident incident) {
    private static final int MAX_NODES = 20;

    /** @param hosts all the nodes that are known to have, or to have had, the cause */
    public static Message of(String host, Incident incident, List<String> hosts, boolean closed) {
        Finding finding = incident.finding();
        boolean over = incident.resolvedMillis() != null;
        Cause cause = Cause.of(host, finding);
        String title = FindingKind.find(finding.kind()).map(FindingKind::title).orElse(finding.kind())
                + (cause.shared() ? " (" + cause.source() + ")" : "");
        String where = hosts.size() > 1 ? hosts.size() + " nodes" : host;
        String subject = over ? "Resolved: " + title + (hosts.isEmpty() ? "" : " on " + where) : title + " on " + where;
        String details = over
                ? "It began on " + host + ", "
                        + Sizes.duration(requireNonNull(incident.resolvedMillis()) - incident.openedMillis())
                        + " earlier."
                : (hosts.size() > 1 ? "On " + host + ": " : "")
                        + finding.summary()
                        + (closed ? " The node is closed to new jobs." : "")
                        + (finding.remedy() == null ? "" : " " + finding.remedy());
        return new Message(
                over ? Event.RESOLVED : Event.OPENED,
                host,
                plain(subject),
                plain(subject + ". " + details),
                closed,
                hosts.size(),
                hosts.stream().limit(MAX_NODES).toList(),
                incident);
    }

    /** One line, in which a process's name cannot become a mail header or a chat service's markup. */
    private static String plain(String text) {
        return Printable.of(text).replace('<', '‹');
    }
}
