package org.slotwarden.app.view;

import atlantafx.base.theme.Styles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import javafx.animation.Animation;
import javafx.animation.KeyFrame;
import javafx.animation.Timeline;
import javafx.collections.ListChangeListener;
import javafx.geometry.Orientation;
import javafx.scene.control.Button;
import javafx.scene.control.ContextMenu;
import javafx.scene.control.Label;
import javafx.scene.control.MenuItem;
import javafx.scene.control.SplitPane;
import javafx.scene.control.TreeItem;
import javafx.scene.input.KeyEvent;
import javafx.scene.input.MouseEvent;
import javafx.scene.layout.BorderPane;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Priority;
import javafx.scene.layout.Region;
import javafx.stage.Stage;
import javafx.stage.WindowEvent;
import org.controlsfx.control.StatusBar;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.connect.NodeLink;
import org.slotwarden.app.fleet.FeedEntry;
import org.slotwarden.app.fleet.Fleet;
import org.slotwarden.app.fleet.NodeState;
import org.slotwarden.app.fleet.SavedFleet;
import org.slotwarden.app.fleet.Workspace;
import org.slotwarden.app.view.act.AddNodesDialog;
import org.slotwarden.app.view.act.IncidentActions;
import org.slotwarden.app.view.act.PolicyDialog;
import org.slotwarden.app.view.act.RunActions;
import org.slotwarden.app.view.common.MemoryBar;
import org.slotwarden.app.view.common.ModeCounts;
import org.slotwarden.app.view.common.Widgets;
import org.slotwarden.app.view.detail.DetailPane;
import org.slotwarden.app.view.feed.EventFeed;
import org.slotwarden.app.view.tree.FleetTree;
import org.slotwarden.app.view.tree.Row;
import org.slotwarden.protocol.model.Fix;
import org.slotwarden.protocol.model.RunSummary;
import org.slotwarden.protocol.text.Printable;
import org.slotwarden.styles.Theme;

/** The window's content. It collects the fleet's changes ten times a second, so no burst can flood the UI thread. */
public final class FleetScreen {
    private static final int OPEN_UP_TO_NODES = 20;

    private final Workspace workspace;
    private final Stage stage;
    private final Fleet fleet;
    private final FleetTree tree;
    private final EventFeed feed;
    private final DetailPane details;
    private final IncidentActions incidents;
    private final StatusBar status = new StatusBar();
    private final RunActions actions;
    private final Label counts = Widgets.text("", "hint");
    private final Button policy = Widgets.button("Policy…", this::openPolicy);
    private final Timeline pulse = new Timeline(new KeyFrame(javafx.util.Duration.millis(100), event -> collect()));
    private Theme theme = Theme.LIGHT;
    private @Nullable FeedEntry chosenEvent;
    private long secondShown;

    private FleetScreen(Workspace workspace, Stage stage) {
        this.workspace = workspace;
        this.stage = stage;
        fleet = workspace.fleet();
        tree = new FleetTree(fleet, workspace.clock());
        feed = new EventFeed(workspace.clock(), this::chooseEvent);
        actions = new RunActions(workspace, stage, this::say);
        incidents = new IncidentActions(workspace, stage, this::say);
        details = new DetailPane(incidents::take);
    }

    /** Fills a window that is showing. */
    public static void show(Workspace workspace, Stage stage) {
        new FleetScreen(workspace, stage).build();
    }

    private void build() {
        details.view().setBottom(actions.view());
        SplitPane upper = new SplitPane(tree.view(), details.view());
        upper.setDividerPositions(0.755);
        SplitPane.setResizableWithParent(details.view(), false);
        SplitPane all = new SplitPane(upper, feed.view());
        all.setOrientation(Orientation.VERTICAL);
        all.setDividerPositions(0.72);
        status.setText("");
        status.getRightItems().add(MemoryBar.legend());
        stage.getScene().setRoot(new BorderPane(all, topBar(), null, status, null));
        stage.setTitle(workspace.demo() ? "Slotwarden: demo fleet (simulated)" : "Slotwarden");
        tree.view().setContextMenu(contextMenu());
        tree.view().getSelectionModel().getSelectedItems().addListener((ListChangeListener<TreeItem<Row>>)
                change -> secondShown = 0);
        tree.view().addEventFilter(MouseEvent.MOUSE_PRESSED, event -> chooseTree());
        tree.view().addEventFilter(KeyEvent.KEY_PRESSED, event -> chooseTree());
        tree.view().setOnContextMenuRequested(event -> showSelection());
        tree.view().requestFocus();
        pulse.setCycleCount(Animation.INDEFINITE);
        pulse.play();
        stage.addEventHandler(WindowEvent.WINDOW_HIDDEN, event -> pulse.stop());
    }

    private HBox topBar() {
        HBox bar = new HBox(Widgets.text("Slotwarden", "brand"));
        bar.getStyleClass().add("top-bar");
        if (workspace.demo())
            bar.getChildren()
                    .add(Widgets.text(
                            "Demo: these nodes are simulated. For your own, run slotwarden HOST…", "demo-badge"));
        Region gap = new Region();
        HBox.setHgrow(gap, Priority.ALWAYS);
        counts.setId("counts");
        bar.getChildren().addAll(gap, counts);
        if (!workspace.demo())
            bar.getChildren().add(Widgets.button("Add nodes…", () -> AddNodesDialog.show(workspace, stage)));
        Button themes = new Button("Dark");
        themes.setId("theme");
        themes.setOnAction(event -> {
            theme = theme.other();
            theme.apply(stage.getScene());
            themes.setText(theme == Theme.LIGHT ? "Dark" : "Light");
        });
        policy.setId("policy");
        policy.getStyleClass().add(Styles.ACCENT);
        bar.getChildren().addAll(themes, policy);
        return bar;
    }

    private ContextMenu contextMenu() {
        ContextMenu menu = new ContextMenu();
        menu.getItems().addAll(actions.menuItems());
        menu.getItems().add(item("Policy…", this::openPolicy));
        menu.getItems()
                .add(item(
                        "Close to new jobs…",
                        () -> incidents.fix(selectedNodes(), Fix.of(Fix.CLOSE_NODE, "Close to new jobs", null))));
        menu.getItems()
                .add(item("Reopen…", () -> incidents.fix(selectedNodes(), Fix.of(Fix.REOPEN_NODE, "Reopen", null))));
        menu.getItems()
                .add(item(
                        "Reconnect now",
                        () -> selectedNodes().forEach(name -> fleet.link(name).ifPresent(NodeLink::reconnect))));
        SavedFleet saved = workspace.saved();
        if (saved != null)
            menu.getItems()
                    .add(item(
                            "Remove node from the fleet", () -> selectedNodes().forEach(name -> remove(name, saved))));
        return menu;
    }

    private static MenuItem item(String text, Runnable action) {
        MenuItem item = new MenuItem(text);
        item.setOnAction(event -> action.run());
        return item;
    }

    private void remove(String name, SavedFleet saved) {
        fleet.remove(name);
        Widgets.onUi(
                CompletableFuture.runAsync(() -> {
                    try {
                        saved.remove(name);
                    } catch (IOException e) {
                        throw new UncheckedIOException(e);
                    }
                }),
                done -> say("Removed " + name + ". Its agent goes on as before."),
                this::say);
    }

    private void collect() {
        Fleet.Changes changes = fleet.takeChanges();
        long second = workspace.clock().millis() / 1000;
        feed.add(changes.events());
        if (changes.nodes().isEmpty() && changes.removed().isEmpty() && second == secondShown) return;
        List<NodeState> nodes = fleet.nodes();
        tree.apply(changes, nodes.size() <= OPEN_UP_TO_NODES);
        // A lost node sends nothing, but its age goes on.
        if (second != secondShown)
            nodes.stream().filter(node -> !node.connected()).forEach(tree::refresh);
        fleet.lookAt(tree.lookedAt());
        counts.setText(nodes.stream().filter(NodeState::connected).count() + "/" + nodes.size() + " connected    "
                + ModeCounts.of(nodes));
        showSelection();
        secondShown = second;
    }

    private void showSelection() {
        Row row = tree.selection().stream().findFirst().orElse(null);
        NodeState node = row == null ? null : fleet.node(row.node()).orElse(null);
        RunSummary run = row == null || node == null || row.runId() == null
                ? null
                : node.roster().runs().get(row.runId());
        actions.select(node, tree.selection().size() == 1 ? run : null);
        int selected = selectedNodes().size();
        policy.setText(selected == 0 ? "Policy for all nodes…" : "Policy for " + Widgets.count(selected, "node") + "…");
        if (chosenEvent != null)
            details.showEvent(chosenEvent, fleet.node(chosenEvent.node()).orElse(null), fleet.nodes());
        else if (node != null)
            details.showNode(node, run, fleet.nodes(), workspace.clock().millis());
        else details.showFleet(fleet.nodes());
    }

    private void chooseEvent(FeedEntry entry) {
        chosenEvent = entry;
        tree.reveal(entry.node(), entry.event().finding().runId());
        showSelection();
    }

    private void chooseTree() {
        chosenEvent = null;
        secondShown = 0;
    }

    private List<String> selectedNodes() {
        return tree.selection().stream().map(Row::node).distinct().toList();
    }

    private void openPolicy() {
        List<String> names = selectedNodes().isEmpty()
                ? fleet.nodes().stream().map(NodeState::name).toList()
                : selectedNodes();
        if (!names.isEmpty()) new PolicyDialog(workspace, stage, names, this::say).show();
    }

    private void say(String text) {
        status.setText(Printable.of(text));
    }
}
