package org.slotwarden.app.policy;

import static java.util.stream.Collectors.joining;

import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.fleet.NodeState;
import org.slotwarden.core.policy.PolicyKeys;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.model.PolicyState;

/**
 * A node's current policy, compared with its assigned policy.
 *
 * @param state null until the policy has been read from the node
 * @param drift the differences from the assigned policy; empty if there are none, and null if there is nothing to compare
 */
public record NodePolicy(
        NodeState node,
        @Nullable PolicyState state,
        @Nullable String assigned,
        @Nullable String drift) {
    /** The findings which say that a policy is not working as it was meant to. */
    public static final Set<String> TROUBLES = Stream.of(
                    FindingKind.AGENT_HOLD_ROUTE,
                    FindingKind.AGENT_ENDING_CAP,
                    FindingKind.AGENT_CEILING_FAILED,
                    FindingKind.AGENT_KNOBS_FAILED,
                    FindingKind.CONFIG_KNOB_OVERRIDDEN,
                    FindingKind.AGENT_POLICY_FILE,
                    FindingKind.AGENT_POLICY_UNREADABLE,
                    FindingKind.AGENT_OVERRIDE_OVERDUE)
            .map(FindingKind::id)
            .collect(Collectors.toUnmodifiableSet());

    public static NodePolicy of(NodeState node, KnownPolicies known, Library library) {
        PolicyState state = known.of(node).orElse(null);
        Optional<String> name = library.of(node);
        String drift = state == null
                ? null
                : name.flatMap(library::get)
                        .map(wanted -> PolicyKeys.differences(state.policy(), PolicyKeys.of(wanted)).stream()
                                .map(one -> one.key() + " is " + one.before() + ", not " + one.after())
                                .collect(joining("; ")))
                        .orElse(null);
        return new NodePolicy(node, state, name.orElse(null), drift);
    }

    public boolean drifted() {
        return drift != null && !drift.isEmpty();
    }

    public boolean awaitsRestart() {
        return has(FindingKind.CONFIG_RESTART_PENDING);
    }

    private boolean has(FindingKind kind) {
        return node.roster().findings().stream().anyMatch(finding -> finding.is(kind));
    }

    /** Whose memory limit a new job gets. */
    public String limitInForce() {
        if (state == null) return "";

        if (node.roster().health().schedd() != null && node.roster().health().reserve() == null) return "Runs no jobs";
        String mode = state.policy().path("mode").asText();
        Set<String> modes = new TreeSet<>(Set.of(mode));
        state.policy()
                .path(Setting.OVERRIDES)
                .forEach(override -> modes.add(override.path("mode").asText(mode)));
        if (modes.equals(Set.of("observe"))) {
            if (has(FindingKind.CONTAINMENT_NONE)) return "None: no slot cgroups";
            if (has(FindingKind.CONFIG_NO_LIMIT)) return "None";
            if (has(FindingKind.CONFIG_HARD_LIMIT)) return "HTCondor's hard limit";
            return has(FindingKind.CONFIG_SOFT_LIMIT) ? "HTCondor's soft limit" : "HTCondor's, if any";
        }
        return modes.remove("observe")
                ? "Slotwarden's " + String.join("/", modes) + " mode, or HTCondor's"
                : "Slotwarden's " + String.join("/", modes) + " mode";
    }
}
