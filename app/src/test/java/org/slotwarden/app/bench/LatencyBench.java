package org.slotwarden.app.bench;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import javafx.scene.control.TreeTableView;
import org.slotwarden.app.incident.FeedEntry;
import org.slotwarden.app.ssh.Sshd;
import org.slotwarden.app.ssh.UserLogin;
import org.slotwarden.app.view.Ui;
import org.slotwarden.app.view.feed.FeedRow;
import org.slotwarden.app.view.table.TreeLine;
import org.slotwarden.app.workspace.Places;
import org.slotwarden.app.workspace.Workspace;
import org.slotwarden.lab.Await;
import org.slotwarden.lab.Host;
import org.slotwarden.lab.bench.Table;
import org.slotwarden.protocol.model.PolicyState;
import org.slotwarden.protocol.wire.Request;
import org.slotwarden.protocol.wire.Wire;

/** From an event in an agent's journal, through OpenSSH on loopback, to the frame that has its row. */
final class LatencyBench {
    private static final int EVENTS = 200;

    private LatencyBench() {}

    /** Gives the 99th percentile. The console is following a thousand other nodes meanwhile. */
    static long run() throws Exception {
        Path directory = Files.createTempDirectory("slotwarden-bench");
        List<Long> toRow = new ArrayList<>();
        List<Long> toModel = new CopyOnWriteArrayList<>();
        try (Sshd sshd = new Sshd(directory)) {
            sshd.authorize(sshd.home.resolve(".ssh/id_ed25519"), "ed25519", "");
            Files.writeString(sshd.home.resolve(".ssh/known_hosts"), sshd.hostLine());
            try (Ui ui = new Ui(prompter -> Workspace.open(
                            List.of(sshd.target()),
                            sshd.route(new UserLogin(sshd.home, Map.of(), prompter), 30_000),
                            new Places(Map.of(), sshd.home),
                            sshd.target(),
                            "bench"));
                    Feeder others = new Feeder(ui.workspace.fleet(), 1000)) {
                Await.until(
                        "the node",
                        60,
                        () -> ui.workspace
                                .fleet()
                                .node(sshd.target().name())
                                .orElseThrow()
                                .connected());
                ui.workspace
                        .incidents()
                        .onNew(entry -> toModel.add(
                                System.currentTimeMillis() - entry.id().atMillis()));
                for (int i = 0; i < EVENTS; i++) toRow.add(one(ui, sshd.target().name(), i));
            }
        }
        Host.delete(directory);
        Table.header("From an event on a node, over OpenSSH", "Median ms", "p99");
        Table.row("To its row", Table.percentile(toRow, 50), Table.percentile(toRow, 99));
        Table.row(
                "Baseline: to its arrival in the console",
                Table.percentile(toModel, 50),
                Table.percentile(toModel, 99));
        return Table.percentile(toRow, 99);
    }

    /** Each policy change is an event, and the node stamps it by this machine's clock. */
    private static long one(Ui ui, String node, int number) throws Exception {
        Optional<FeedEntry> before = ui.workspace.incidents().entries().stream().findFirst();
        CompletableFuture<Long> seen = Ui.onUi(() -> Probe.onScreen(
                ui.stage.getScene(),
                () -> ui.find("#feed", TreeTableView.class).getTreeItem(0) instanceof TreeLine<?> line
                        && line.row() instanceof FeedRow row
                        && !Optional.of(row.entries().get(0)).equals(before),
                System::currentTimeMillis));
        ui.workspace
                .fleet()
                .ask(
                        node,
                        id -> new Request.SetPolicy(
                                id,
                                Wire.JSON.createObjectNode().put("allowance", number + 1),
                                null,
                                false,
                                "bench",
                                null,
                                null),
                        PolicyState.class)
                .get();
        long millis = seen.get()
                - ui.workspace.incidents().entries().iterator().next().id().atMillis();
        Await.pause(100 + number * 7 % 90);
        return millis;
    }
}
