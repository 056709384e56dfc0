package org.slotwarden.app.policy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.slotwarden.app.fleet.NodeState;
import org.slotwarden.core.policy.PolicyJson;
import org.slotwarden.core.policy.RuleOverride;
import org.slotwarden.core.sample.Job;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.wire.Wire;

/** Warns of an override that matches no running job in the fleet, and so may be misspelt. A single node cannot tell. */
record UnusedOverrideWarning(Set<Job> ownersAndGroups) {
    static UnusedOverrideWarning of(List<NodeState> nodes) {
        return new UnusedOverrideWarning(nodes.stream()
                .flatMap(node -> node.roster().runs().values().stream())
                .map(run -> new Job("", "", null, run.owner(), run.accountingGroup(), null, null, 1))
                .collect(Collectors.toSet()));
    }

    /** Warnings for the overrides that the changes would add to the policy. */
    List<Finding> of(JsonNode policy, ObjectNode changes) {
        List<RuleOverride> before = overrides(policy);
        return overrides(changes).stream()
                .filter(override ->
                        !before.contains(override) && ownersAndGroups.stream().noneMatch(override::matches))
                .map(override -> FindingKind.CONFIG_OVERRIDE_UNUSED.of(
                        "The override for " + subject(override)
                                + " matches no job that is running on any connected node.",
                        "Check its spelling."))
                .toList();
    }

    private static List<RuleOverride> overrides(JsonNode keys) {
        return PolicyJson.read(Wire.JSON.createObjectNode().set(Setting.OVERRIDES, keys.get(Setting.OVERRIDES)))
                .overrides();
    }

    private static String subject(RuleOverride override) {
        return override.group() == null
                ? "the owner " + override.owner()
                : (override.owner() == null ? "" : "the owner " + override.owner() + " in ") + "the group "
                        + override.group();
    }
}
