package org.slotwarden.app.bench;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;
import static org.slotwarden.protocol.text.Sizes.MIB;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import javafx.animation.Timeline;
import javafx.scene.control.Label;
import javafx.scene.control.TextField;
import javafx.scene.control.ToggleButton;
import javafx.scene.control.TreeItem;
import javafx.scene.control.TreeTableColumn;
import javafx.scene.control.TreeTableView;
import javafx.scene.layout.StackPane;
import javafx.stage.Stage;
import org.slotwarden.app.connect.AgentConnection;
import org.slotwarden.app.incident.IncidentLog;
import org.slotwarden.app.ssh.Target;
import org.slotwarden.app.store.Database;
import org.slotwarden.app.view.ConsoleWindow;
import org.slotwarden.app.view.Ui;
import org.slotwarden.app.workspace.Workspace;
import org.slotwarden.lab.Await;
import org.slotwarden.lab.Host;
import org.slotwarden.lab.bench.Table;

/** {@code from-source bench console}: the real model and window under a large fleet. SLOTWARDEN_MINUTES shortens the long part. */
public final class ConsoleBench {
    private static final int OPEN_NODES = 50;
    private static final int STORM = 10_000;
    private static final List<String> FILTERS = List.of(
            "owner:user7", "used>90%", "user1", "job:77", "wn00", "state:D", "owner:user3 used>50%", "cache>800M");

    /** @param heapMiB what is live, after each minute */
    private record Outcome(
            Probe.Result steady,
            Probe.Result overview,
            long filterMillis,
            Probe.Result storm,
            int shown,
            int stored,
            List<Long> heapMiB) {}

    private ConsoleBench() {}

    public static void main(String[] args) throws Exception {
        int minutes = Integer.parseInt(requireNonNullElse(System.getenv("SLOTWARDEN_MINUTES"), "10"));
        System.out.println("\n## console");
        Table.header(
                "Work",
                "UI tasks",
                "Median ms",
                "p99",
                "Longest",
                "Slowest filter, ms",
                "Events shown, stored",
                "Live heap by minute, MiB");
        Outcome large = measure(1000, minutes);
        Outcome unused = measure(100, Math.min(2, minutes));
        row("Baseline: a bare TreeTableView of fixed text, scrolling", bare(), "", "", "");
        long latency = LatencyBench.run();
        System.out.println();
        Table.target(
                "no UI task over 100 ms",
                Math.max(large.steady().longest(), large.overview().longest()) <= 100);
        Table.target("p99 at most 33 ms", large.steady().p99() <= 33);
        Table.target("a filter answers in 100 ms", large.filterMillis() <= 100);
        Table.target(
                "a storm loses no event, and no task in it takes over 100 ms",
                large.shown() == STORM
                        && large.stored() == STORM
                        && large.storm().longest() <= 100);
        Table.target(
                "the live heap is at most 1 GiB, and grows by less than a tenth",
                Collections.max(large.heapMiB()) <= 1024
                        && large.heapMiB().get(minutes - 1)
                                < 1.1 * large.heapMiB().get(0));
        Table.target("from an event to its row, p99 at most 250 ms", latency <= 250);
        System.exit(0);
    }

    private static void row(String work, Probe.Result ui, Object... more) {
        Table.row(Stream.concat(Stream.of(work, ui.tasks(), ui.median(), ui.p99(), ui.longest()), Arrays.stream(more))
                .toArray());
    }

    private static Outcome measure(int nodes, int minutes) throws Exception {
        Path directory = Files.createTempDirectory("slotwarden-bench");
        Path file = directory.resolve("console.db");
        Probe.Samples steady = new Probe.Samples();
        List<Long> heapMiB = new ArrayList<>();
        long filterMillis;
        Probe.Samples storm = new Probe.Samples();
        Probe.Samples overview = new Probe.Samples();
        int shown;
        AgentConnection.Route nowhere = AgentConnection.Route.standard(target -> {
            throw new IOException("these nodes have no links");
        });
        try (Ui ui = new Ui(prompter -> Workspace.of(
                        nowhere,
                        Database.open(file),
                        null,
                        null,
                        Target.defaults("bench", 22, null, null),
                        "bench",
                        InstantSource.system(),
                        () -> {}));
                Feeder feeder = new Feeder(ui.workspace.fleet(), nodes)) {
            Timeline wheel = arrange(ui, nodes);
            // The first seconds go to loading classes and compiling.
            Await.pause(20_000);
            for (int minute = 0; minute < minutes; minute++) {
                steady.take(60_000);
                System.gc();
                heapMiB.add(
                        ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed() / MIB);
            }
            ui.screenshot("bench-" + nodes);
            Ui.run(wheel::pause);
            filterMillis = slowestFilter(ui);
            Ui.run(wheel::play);
            CompletableFuture<Void> raging = feeder.storm(STORM, 10_000);
            storm.take(12_000);
            raging.get(60, TimeUnit.SECONDS);
            Await.pause(2000);
            shown = Integer.parseInt(
                    Ui.onUi(() -> ui.find("#feed-count", Label.class).getText()).replaceAll("\\D", ""));
            ui.screenshot("bench-storm-" + nodes);
            Ui.run(wheel::stop);
            Ui.run(() -> ui.find("#tab-overview", ToggleButton.class).fire());
            Await.pause(3000);
            overview.take(20_000);
            ui.screenshot("bench-overview-" + nodes);
        }
        int stored;
        try (Database database = Database.open(file)) {
            stored = new IncidentLog(database).entries().size();
        }
        Host.delete(directory);
        row(
                nodes + " nodes",
                steady.result(),
                filterMillis,
                "",
                heapMiB.stream().map(String::valueOf).collect(joining(" ")));
        row(nodes + " nodes, in the storm", storm.result(), "", shown + ", " + stored, "");
        row(nodes + " nodes, on the Overview", overview.result(), "", "", "");
        return new Outcome(steady.result(), overview.result(), filterMillis, storm.result(), shown, stored, heapMiB);
    }

    /** Opens nodes, selects one, sorts by memory and starts to scroll. */
    @SuppressWarnings("unchecked")
    private static Timeline arrange(Ui ui, int nodes) {
        TreeTableView<String> tree = Ui.onUi(() -> ui.find("#fleet", TreeTableView.class));
        Await.until("the nodes' rows", 60, () -> Ui.onUi(tree::getExpandedItemCount) > nodes);
        Ui.run(() -> {
            List<TreeItem<String>> items = tree.getRoot().getChildren().stream()
                    .flatMap(group -> group.getChildren().stream())
                    .toList();
            for (int i = 0; i < nodes; i++) items.get(i).setExpanded(i % (nodes / OPEN_NODES) == 0);
            tree.getSelectionModel().select(items.get(0));
            TreeTableColumn<String, ?> memory = tree.getColumns().get(3);
            memory.setSortType(TreeTableColumn.SortType.DESCENDING);
            tree.getSortOrder().add(memory);
        });
        Await.until(
                "the slots' rows", 60, () -> Ui.onUi(tree::getExpandedItemCount) > nodes + OPEN_NODES * Feeder.SLOTS);
        return Ui.onUi(() -> Probe.scrolling(tree));
    }

    /** From the keystroke to the frame that has the answer. */
    private static long slowestFilter(Ui ui) throws Exception {
        long slowest = 0;
        for (String text : FILTERS) {
            long typed = System.nanoTime();
            CompletableFuture<Long> answered = Ui.onUi(() -> {
                ui.find("#filter", TextField.class).setText(text);
                Label matches = ui.find("#matches", Label.class);
                return Probe.onScreen(
                        ui.stage.getScene(), () -> matches.getText().endsWith("match"), System::nanoTime);
            });
            slowest = Math.max(slowest, (answered.get() - typed) / 1_000_000);
            Await.pause(500);
            ui.filter("");
            Await.pause(1000);
        }
        return slowest;
    }

    private static Probe.Result bare() throws Exception {
        TreeTableView<String> table = new TreeTableView<>(new TreeItem<>(""));
        Stage stage = Ui.onUi(() -> {
            Stage window = new Stage();
            ConsoleWindow.showEmpty(window);
            for (int i = 0; i < 1000 + OPEN_NODES * Feeder.SLOTS; i++)
                table.getRoot().getChildren().add(new TreeItem<>("slot1_" + i));
            for (int i = 0; i < 8; i++) {
                TreeTableColumn<String, String> column = new TreeTableColumn<>("Text");
                column.setPrefWidth(120);
                column.setCellValueFactory(cell -> cell.getValue().valueProperty());
                table.getColumns().add(column);
            }
            table.setShowRoot(false);
            table.setFixedCellSize(26);
            table.setMaxSize(980, 500);
            window.getScene().setRoot(new StackPane(table));
            return window;
        });
        Await.pause(1000);
        Timeline wheel = Ui.onUi(() -> Probe.scrolling(table));
        Probe.Samples samples = new Probe.Samples();
        Await.pause(3000);
        samples.take(20_000);
        Ui.run(() -> {
            wheel.stop();
            stage.hide();
        });
        return samples.result();
    }
}
