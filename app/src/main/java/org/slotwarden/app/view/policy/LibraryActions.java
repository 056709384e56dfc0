package org.slotwarden.app.view.policy;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.fleet.NodeNames;
import org.slotwarden.app.policy.Library;
import org.slotwarden.app.policy.NodePolicy;
import org.slotwarden.app.policy.PolicyExport;
import org.slotwarden.app.policy.Proposal;
import org.slotwarden.app.view.act.ConfirmDialog;
import org.slotwarden.app.view.common.Command;
import org.slotwarden.core.policy.Policy;
import org.slotwarden.core.policy.PolicyFiles;
import org.slotwarden.core.policy.PolicyJson;
import org.slotwarden.core.policy.PolicyKeys;
import org.slotwarden.protocol.model.PolicyState;
import org.slotwarden.protocol.text.BadInputException;
import org.slotwarden.protocol.text.Causes;

/** What can be done with the named policies. */
record LibraryActions(PolicyActions actions, Runnable changed) {
    /**
     * @param groups the selected groups
     * @param nodes the nodes that are selected directly, not through a group
     */
    List<Command> assignments(List<String> groups, List<String> nodes) {
        String whyOff = groups.isEmpty() && nodes.isEmpty() ? "select groups or nodes first" : null;
        List<Command> commands = new ArrayList<>();
        for (String name : library().all().keySet())
            commands.add(Command.of("Assign “" + name + "”", () -> assign(groups, nodes, name))
                    .off(whyOff));
        commands.add(
                Command.of("Assign none", () -> assign(groups, nodes, null)).off(whyOff));
        return commands;
    }

    /** @param selected a node's policy to start a new one from */
    List<Command> upkeep(Optional<NodePolicy> selected) {
        Optional<PolicyState> state = selected.map(NodePolicy::state);
        List<Command> commands = new ArrayList<>(List.of(
                Command.of("New named policy…", () -> edit(null, "", Policy.DEFAULT)),
                Command.of(
                                "New named policy from this node's…",
                                () -> edit(state.orElseThrow().lasting(), null, ""))
                        .off(state.isEmpty() ? "select a node first" : null),
                Command.of(
                        "Import a policy file…",
                        () -> actions.files()
                                .open(
                                        file -> Map.entry(
                                                file.getFileName().toString().replaceFirst("(?i)\\.json$", ""),
                                                PolicyFiles.read(file)),
                                        read -> edit(null, read.getKey(), read.getValue())))));
        library()
                .all()
                .forEach((name, policy) -> commands.addAll(List.of(
                        Command.of("Edit “" + name + "”…", () -> edit(policy, name, name)),
                        Command.of("Export “" + name + "”…", () -> export(name, policy, false)),
                        Command.of("Export “" + name + "” as managed…", () -> export(name, policy, true)),
                        Command.of("Delete “" + name + "”…", () -> delete(name)))));
        return commands;
    }

    /** Previews a change that gives each node its assigned policy. */
    void applyAssigned(List<NodePolicy> nodes) {
        Map<String, JsonNode> policies = library().all();
        Map<String, String> names = new LinkedHashMap<>();
        nodes.stream()
                .filter(node -> node.assigned() != null && policies.containsKey(node.assigned()))
                .forEach(node -> names.put(node.node().name(), node.assigned()));
        actions.preview(new Proposal(
                names.values().stream().distinct().map(name -> "“" + name + "”").collect(joining(", ", "Apply ", "")),
                List.copyOf(names.keySet()),
                node -> CompletableFuture.completedFuture(
                        PolicyKeys.of(requireNonNull(policies.get(names.get(node)))))));
    }

    private Library library() {
        return actions.library();
    }

    private void assign(List<String> groups, List<String> nodes, @Nullable String name) {
        groups.forEach(group -> library().assignToGroup(group, name));
        nodes.forEach(node -> library().assignToNode(node, name));
        done((name == null ? "Took the assignment from " : "Assigned “" + name + "” to ")
                + NodeNames.of(Stream.concat(groups.stream(), nodes.stream()).toList()) + ". No node has changed.");
    }

    /** A document from a later release may have keys that this console cannot edit. */
    private void edit(JsonNode document, @Nullable String oldName, String name) {
        try {
            edit(oldName, name, PolicyJson.read(document));
        } catch (BadInputException e) {
            actions.status().accept("This console cannot edit that policy: " + Causes.of(e));
        }
    }

    private void edit(@Nullable String oldName, String name, Policy policy) {
        new NamedPolicyDialog(library(), actions.owner(), oldName, policy, saved -> done("Saved “" + saved + "”."))
                .show(name);
    }

    private void export(String name, JsonNode policy, boolean managed) {
        actions.files()
                .save(
                        name.replaceAll("[^\\p{L}\\d_-]+", "-") + ".json",
                        file -> PolicyExport.write(file, PolicyJson.read(policy).withManaged(managed)));
    }

    private void delete(String name) {
        ConfirmDialog.show(
                actions.owner(),
                "Delete",
                "Delete “" + name + "” and its assignments?",
                "Nothing changes on the nodes.",
                null,
                "",
                unused -> {
                    library().delete(name);
                    return CompletableFuture.completedFuture(name);
                },
                () -> done("Deleted “" + name + "”."));
    }

    private void done(String text) {
        actions.status().accept(text);
        changed.run();
    }
}
