package org.slotwarden.app.view.act;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Supplier;
import javafx.stage.Window;
import org.slotwarden.app.connect.NodeLink;
import org.slotwarden.app.pool.Pool;
import org.slotwarden.app.ssh.Target;
import org.slotwarden.app.view.common.Command;
import org.slotwarden.app.workspace.Workspace;
import org.slotwarden.protocol.text.Amounts;

/** The ways in which nodes join the fleet. */
public record FleetActions(
        Workspace workspace, Window owner, Supplier<Optional<Path>> chooseFile, Consumer<String> status) {
    public List<Command> commands() {
        String whyOff = workspace.demo() ? "this is the demo" : null;
        List<Command> commands = new ArrayList<>(List.of(
                Command.of(
                                "Add nodes…",
                                () -> new AddNodesDialog(workspace.fleet(), workspace.defaults(), owner, chooseFile)
                                        .show())
                        .off(whyOff),
                Command.of("Discover a pool…", this::discover).off(whyOff)));
        for (String pool : workspace.pools().names())
            commands.add(Command.of("Forget the pool of " + pool + "…", () -> forget(pool)));
        if (whyOff == null) commands.add(Command.of("Reconnect all", this::reconnectAll));
        return commands;
    }

    private void reconnectAll() {
        workspace.pools().askNow();
        workspace.fleet().nodes().stream()
                .filter(node -> node.stale() || node.agent().missing())
                .forEach(node -> workspace.fleet().link(node.name()).ifPresent(NodeLink::reconnect));
    }

    private void discover() {
        AtomicInteger found = new AtomicInteger();
        ConfirmDialog.show(
                owner,
                "Discover",
                "Which host can run condor_status?",
                "The console asks the collector through it, once a minute, for the pool's execute and submit nodes. It logs in to them as ssh would, or as the user that you give here, and looks at those that have no agent. Past 1,000 nodes, it connects only to those that you look at or that report trouble.",
                "[user@]host",
                "",
                typed -> workspace
                        .discover(Pool.through(Target.parse(typed, workspace.defaults()), workspace.defaults()), false)
                        .thenAccept(found::set),
                () -> status.accept("The collector lists " + Amounts.count(found.get(), "node") + "."));
    }

    private void forget(String pool) {
        ConfirmDialog.show(
                owner,
                "Forget",
                "Forget the pool of " + pool + "?",
                "Its nodes leave this console, but for those that you added yourself. Nothing changes on them.",
                null,
                "",
                unused -> workspace.forget(pool),
                () -> status.accept("Forgot the pool of " + pool + "."));
    }
}
