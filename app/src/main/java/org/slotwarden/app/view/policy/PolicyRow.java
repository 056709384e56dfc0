package org.slotwarden.app.view.policy;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.fleet.NodeState;
import org.slotwarden.app.policy.NodePolicy;
import org.slotwarden.app.view.common.Kinds;
import org.slotwarden.app.view.common.Times;
import org.slotwarden.app.view.table.Column;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.PolicyState;
import org.slotwarden.styles.Tone;

/**
 * A group or a node, in the table of policies.
 *
 * @param nodes the row's node, or all nodes of the group
 */
public record PolicyRow(
        String name,
        boolean group,
        String assigned,
        Tone tone,
        String standing,
        String limit,
        String source,
        @Nullable Long revision,
        List<NodePolicy> nodes) {
    static final List<Column<PolicyRow>> COLUMNS = List.of(
            Column.text("Name", 110, PolicyRow::name).stretching(),
            Column.text("Assigned", 100, PolicyRow::assigned),
            Column.text("Status", 290, PolicyRow::standing)
                    .toned(PolicyRow::tone)
                    .stretching(),
            Column.text("Limit in force", 210, PolicyRow::limit).stretching(),
            Column.text("Set by", 145, PolicyRow::source).stretching(),
            Column.figure("Revision", 90, row -> Objects.toString(row.revision, ""), PolicyRow::revision, ""));

    static PolicyRow of(NodePolicy policy, long nowMillis) {
        NodeState node = policy.node();
        PolicyState state = policy.state();
        Optional<Finding> trouble = node.roster().findings().stream()
                .filter(finding -> NodePolicy.TROUBLES.contains(finding.kind()))
                .findFirst();

        String standing = Stream.of(
                        node.stale() ? "Not connected" : "",
                        trouble.map(finding -> Kinds.title(finding.kind())).orElse(""),
                        policy.drifted() ? "Drifted: " + policy.drift() : policy.drift() == null ? "" : "As assigned",
                        policy.awaitsRestart() ? "Awaits a restart" : "")
                .filter(part -> !part.isEmpty())
                .collect(joining(" · "));
        String source = state == null
                ? ""
                : state.override() != null
                        ? "Temporary until " + Times.brief(state.override().untilMillis(), nowMillis)
                        : state.managed() ? "Its managed file" : state.revision() == 0 ? "Default" : "Operators";
        return new PolicyRow(
                node.name(),
                false,
                requireNonNullElse(policy.assigned(), ""),
                policy.drifted() || trouble.isPresent() ? Tone.WARNING : Tone.MUTED,
                standing,
                policy.limitInForce(),
                source,
                node.policyRevision(),
                List.of(policy));
    }

    static PolicyRow of(String group, String assigned, List<NodePolicy> nodes) {
        long drifted = nodes.stream().filter(NodePolicy::drifted).count();
        return new PolicyRow(
                group,
                true,
                assigned,
                Tone.WARNING,
                drifted == 0 ? "" : drifted + " of " + nodes.size() + " drifted",
                "",
                "",
                null,
                nodes);
    }

    boolean stale() {
        return !group && nodes.get(0).node().stale();
    }
}
