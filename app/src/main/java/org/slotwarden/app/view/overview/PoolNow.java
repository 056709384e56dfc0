package org.slotwarden.app.view.overview;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.slotwarden.app.filter.Filter;
import org.slotwarden.app.filter.Subjects;
import org.slotwarden.app.fleet.NodeState;
import org.slotwarden.app.incident.Silences;
import org.slotwarden.protocol.model.Cause;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.model.NodeSummary;
import org.slotwarden.protocol.model.Severity;

/**
 * The pool's current state under a filter. Computing it visits every node, so do that off the UI thread.
 *
 * @param causes the worst first, and then by how many jobs and nodes they affect
 * @param unusual the nodes that are not in their normal state, keyed by the value of the "state:" filter term
 */
record PoolNow(
        long jobs,
        long claimedCores,
        long cores,
        long usedBytes,
        long totalBytes,
        List<OpenCause> causes,
        int moreCauses,
        Map<String, List<String>> unusual) {
    /** The states that are not normal, with their titles, in the order in which they are listed. */
    static final Map<String, String> UNUSUAL = titles(
            "offline", "Not connected",
            "closed", "Closed",
            "draining", "Draining",
            "awaits-restart", "Awaiting a restart",
            "overcommitted", "Overcommitted",
            "capped", "Capped",
            "temporary", "Temporary policy");

    private static final int MAX_CAUSES = 40;

    /** @param example the node that has the cause's worst finding */
    record OpenCause(Cause cause, Severity severity, long jobs, List<String> nodes, String example, Finding finding) {}

    private static final class Tally {
        final Set<String> runs = new HashSet<>();
        final Set<String> nodes = new LinkedHashSet<>();
        String example;
        Finding worst;
        long heldJobs;

        Tally(String node, Finding finding) {
            example = node;
            worst = finding;
        }

        void add(NodeState node, Finding finding) {
            nodes.add(node.name());

            if (finding.runId() != null) runs.add(node.name() + " " + finding.runId());
            else if (finding.is(FindingKind.SCHEDD_HELD_FLOOD)
                    && node.roster().health().schedd() != null)
                heldJobs += requireNonNullElse(node.roster().health().schedd().heldJobs(), 0L);
            if (finding.severity().compareTo(worst.severity()) <= 0) return;
            example = node.name();
            worst = finding;
        }
    }

    private static Map<String, String> titles(String... pairs) {
        Map<String, String> titles = new LinkedHashMap<>();
        for (int i = 0; i < pairs.length; i += 2) titles.put(pairs[i], pairs[i + 1]);
        return Collections.unmodifiableMap(titles);
    }

    static PoolNow of(List<NodeState> nodes, Filter filter, Silences silences) {
        long jobs = 0;
        long claimed = 0;
        long cores = 0;
        long used = 0;
        long total = 0;
        Map<Cause, Tally> causes = new HashMap<>();
        Map<String, List<String>> unusual = new HashMap<>();
        Filter ofFindings = filter.forIncidents();
        for (NodeState node : nodes) {
            for (String state : Subjects.nodeStates(node))
                if (UNUSUAL.containsKey(state) && (!node.stale() || state.equals("offline")))
                    unusual.computeIfAbsent(state, unused -> new ArrayList<>()).add(node.name());
            NodeSummary summary = node.roster().node();
            if (node.stale() || summary == null) continue;
            jobs += node.hint() != null
                    ? requireNonNullElse(node.hint().jobs(), 0L)
                    : filter.ofNodesAlone()
                            ? node.roster().runs().size()
                            : filter.runs(node).size();
            claimed += requireNonNullElse(summary.claimedCores(), 0L);
            cores += requireNonNullElse(summary.cores(), 0L);
            used += requireNonNullElse(node.usedBytes(), 0L);
            total += node.usedBytes() == null ? 0 : requireNonNull(node.totalBytes());
            for (Finding finding : node.troubles()) {
                Cause cause = Cause.of(node.name(), finding);
                if (silences.of(cause, node.name()).isEmpty()
                        && ofFindings.matches(new Subjects.OfFinding(node.name(), node, finding)))
                    causes.computeIfAbsent(cause, unused -> new Tally(node.name(), finding))
                            .add(node, finding);
            }
        }
        return new PoolNow(
                jobs, claimed, cores, used, total, ranked(causes), Math.max(0, causes.size() - MAX_CAUSES), unusual);
    }

    private static List<OpenCause> ranked(Map<Cause, Tally> causes) {
        return causes.entrySet().stream()
                .map(one -> {
                    Tally tally = one.getValue();
                    return new OpenCause(
                            one.getKey(),
                            tally.worst.severity(),
                            tally.runs.size() + tally.heldJobs,
                            List.copyOf(tally.nodes),
                            tally.example,
                            tally.worst);
                })
                .sorted(Comparator.comparing(OpenCause::severity)
                        .thenComparingLong(cause -> cause.jobs() + cause.nodes().size())
                        .reversed()
                        .thenComparing(OpenCause::example)
                        .thenComparing(cause -> cause.cause().kind()))
                .limit(MAX_CAUSES)
                .toList();
    }
}
