package org.slotwarden.app.policy;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.fleet.NodeState;
import org.slotwarden.app.store.Settings;
import org.slotwarden.core.policy.Policy;
import org.slotwarden.core.policy.PolicyJson;
import org.slotwarden.protocol.text.BadInputException;

/** The console's named policies, and their assignment to groups and nodes. Assigning a policy changes nothing on a node. */
public record Library(Settings settings) {
    private static final String POLICY = "policy:";
    private static final String GROUP = "policy-of-group:";
    private static final String NODE = "policy-of-node:";
    private static final int MAX_NAME_CHARS = 60;

    /** Policy documents, by name. */
    public Map<String, JsonNode> all() {
        return settings.all(POLICY, JsonNode.class);
    }

    public Optional<JsonNode> get(String name) {
        return settings.get(POLICY + name, JsonNode.class);
    }

    /**
     * Returns the name as saved.
     *
     * @param oldName the only policy that may be replaced; null for a new policy
     */
    public String save(@Nullable String oldName, String typedName, Policy policy) {
        String name = typedName.strip();
        if (name.isEmpty() || name.length() > MAX_NAME_CHARS)
            throw new BadInputException("a policy needs a name of 1 to " + MAX_NAME_CHARS + " characters");
        if (!name.equals(oldName) && get(name).isPresent())
            throw new BadInputException("there is already a policy named \"" + name + "\"");
        settings.put(POLICY + name, PolicyJson.write(policy.withManaged(false)));
        if (oldName != null && !oldName.equals(name)) replace(oldName, name);
        return name;
    }

    public void delete(String name) {
        replace(name, null);
    }

    private void replace(String name, @Nullable String successor) {
        for (String prefix : List.of(GROUP, NODE)) {
            settings.all(prefix, String.class).forEach((holder, assigned) -> {
                if (assigned.equals(name)) set(prefix + holder, successor);
            });
        }
        settings.remove(POLICY + name);
    }

    /** @param name null for none */
    public void assignToGroup(String group, @Nullable String name) {
        set(GROUP + group, name);
    }

    /** @param name null to use the policy of the node's group */
    public void assignToNode(String node, @Nullable String name) {
        set(NODE + node, name);
    }

    private void set(String key, @Nullable String name) {
        if (name == null) settings.remove(key);
        else settings.put(key, name);
    }

    public Optional<String> ofGroup(String group) {
        return settings.get(GROUP + group, String.class);
    }

    /** The name of the policy assigned to the node, or else to the node's group. */
    public Optional<String> of(NodeState node) {
        return settings.get(NODE + node.name(), String.class).or(() -> ofGroup(node.group()));
    }
}
