package org.slotwarden.app.view.act;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import javafx.stage.Window;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.fleet.AgentKind;
import org.slotwarden.app.fleet.Fleet;
import org.slotwarden.app.fleet.NodeNames;
import org.slotwarden.app.fleet.NodeState;
import org.slotwarden.app.threads.Background;
import org.slotwarden.app.view.common.Command;
import org.slotwarden.app.view.common.Offer;
import org.slotwarden.app.workspace.SavedFleet;
import org.slotwarden.app.workspace.Workspace;
import org.slotwarden.protocol.model.Fix;
import org.slotwarden.protocol.text.Sizes;

/** What can be done to the selected nodes. */
public record NodeActions(
        Workspace workspace, Window owner, Consumer<String> status, Consumer<List<String>> openPolicy) {

    public List<Command> commands(List<String> nodes) {
        if (nodes.isEmpty()) return List.of();
        List<NodeState> states = nodes.stream()
                .flatMap(name -> workspace.fleet().node(name).stream())
                .toList();
        String whyOff = states.isEmpty() || states.stream().anyMatch(node -> node.whyReadOnly() == null)
                ? null
                : states.get(0).whyReadOnly();
        long unlinked = states.stream().filter(node -> node.hint() != null).count();
        List<Command> commands = new ArrayList<>(List.of(
                Command.of("Policy…", () -> openPolicy.accept(nodes)).off(whyOff),
                Command.of("Close to new jobs…", () -> fix(nodes, Fix.CLOSE_NODE, "Close to new jobs"))
                        .off(whyOff),
                Command.of("Reopen…", () -> fix(nodes, Fix.REOPEN_NODE, "Reopen"))
                        .off(whyOff),
                Command.of(unlinked > 0 ? "Connect" : "Reconnect now", () -> nodes.forEach(workspace.fleet()::connect))
                        .off(
                                workspace.fleet().hasRoomFor(unlinked)
                                        ? null
                                        : "one console connects to at most " + Sizes.count((long) Fleet.MAX_CONNECTED)
                                                + " nodes"),
                Command.of("Install or upgrade the agent…", () -> install(nodes))
                        .off(whyNoUpload()),
                Command.of("Move to a group…", () -> regroup(nodes))));
        if (states.stream().anyMatch(node -> node.agent().presence() == AgentKind.Presence.NO_JAVA))
            commands.add(Command.of(
                    "Look with our own Java…", () -> InstallDialog.bringJava(workspace.fleet(), owner, nodes, status)));
        if (!workspace.demo() || states.stream().allMatch(node -> node.origin() == NodeState.Origin.CAPTURE))
            commands.add(Command.of("Remove from the fleet…", () -> remove(nodes))
                    .off(nodes.stream().anyMatch(workspace.fleet()::named) ? null : "its pool lists it"));
        return commands;
    }

    /** Handles an offer to install the agent or upload Java. Returns false for any other offer. */
    public boolean take(Offer offer) {
        if (offer instanceof Offer.Installing installing) install(installing.nodes());
        else if (offer instanceof Offer.BringingJava bringing)
            InstallDialog.bringJava(workspace.fleet(), owner, bringing.nodes(), status);
        else return false;
        return true;
    }

    private @Nullable String whyNoUpload() {
        return workspace.demo()
                ? "this is the demo"
                : workspace.fleet().readOnly() ? "the read-only switch is on" : null;
    }

    private void install(List<String> nodes) {
        if (whyNoUpload() == null) InstallDialog.install(workspace.fleet(), owner, nodes, status);
        else status.accept("Installing is off: " + whyNoUpload() + ".");
    }

    private void fix(List<String> nodes, String action, String label) {
        new FixDialog(workspace.fleet(), workspace.operator(), owner, nodes, Fix.of(action, label, null), status)
                .show();
    }

    private void regroup(List<String> nodes) {
        ConfirmDialog.show(
                owner,
                "Move",
                "Move " + NodeNames.of(nodes) + "?",
                "Groups order the tree and the overview. With none, a node is grouped by the start of its name.",
                "Group",
                "",
                typed -> {
                    String group = typed.isBlank() ? null : typed.strip();
                    nodes.forEach(name -> workspace.fleet().setGroup(name, group));
                    return saving(saved -> saved.setGroup(nodes, group));
                },
                () -> status.accept("Moved " + NodeNames.of(nodes) + "."));
    }

    private void remove(List<String> nodes) {
        ConfirmDialog.showDestructive(
                owner,
                "Remove",
                "Remove " + NodeNames.of(nodes) + " from this console?",
                "Nothing changes on the nodes, and their incidents stay in the feed.",
                null,
                "",
                unused -> {
                    workspace
                            .fleet()
                            .remove(nodes.stream()
                                    .filter(workspace.fleet()::named)
                                    .toList());
                    return saving(saved -> saved.remove(nodes));
                },
                () -> status.accept("Removed " + NodeNames.of(nodes) + "."));
    }

    private interface Change {
        void make(SavedFleet saved) throws IOException;
    }

    private CompletableFuture<?> saving(Change change) {
        SavedFleet saved = workspace.saved();
        return Background.run(() -> {
            if (saved != null) change.make(saved);
        });
    }
}
