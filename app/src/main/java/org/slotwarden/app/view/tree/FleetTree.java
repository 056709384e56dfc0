package org.slotwarden.app.view.tree;

import atlantafx.base.theme.Styles;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javafx.collections.FXCollections;
import javafx.scene.Node;
import javafx.scene.control.ComboBox;
import javafx.scene.control.Label;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Priority;
import javafx.scene.layout.VBox;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.filter.Filter;
import org.slotwarden.app.fleet.Fleet;
import org.slotwarden.app.fleet.NodeState;
import org.slotwarden.app.incident.IncidentLog;
import org.slotwarden.app.store.Settings;
import org.slotwarden.app.view.common.Command;
import org.slotwarden.app.view.common.Page;
import org.slotwarden.app.view.common.ViewRefresher;
import org.slotwarden.app.view.common.Widgets;
import org.slotwarden.app.view.table.Column;
import org.slotwarden.app.view.table.LiveTree;
import org.slotwarden.app.view.table.Opened;
import org.slotwarden.protocol.model.Figure;
import org.slotwarden.protocol.text.Amounts;

/** The fleet as a tree of group, node, slot and process, or with jobs grouped by owner, accounting group or schedd. */
public final class FleetTree implements Page {
    private final Fleet fleet;
    private final InstantSource clock;

    private final Runnable selected;
    private final LiveTree<Row> tree;
    private final ComboBox<Grouping> grouping = new ComboBox<>(FXCollections.observableArrayList(Grouping.values()));
    private final Label matches = Widgets.line("", "hint");

    private final Label empty = Widgets.text("", "hint");
    private final TimeBar time;
    private final VBox view;
    private final ViewRefresher<Outline.Result> outline = new ViewRefresher<>("outline", this::show);
    private final NodeRows nodeRows = new NodeRows();
    private Filter filter = Filter.NONE;
    private Opened opened = Opened.NONE;
    /** The open rows while a filter is set. Kept separately, so that clearing the filter restores the earlier tree. */
    private Opened openedInFilter = Opened.NONE;

    private AtomicReference<@Nullable Boolean> startsOpen = new AtomicReference<>();
    private Set<String> lookedAt = Set.of();
    private List<String> toSelect = List.of();

    public FleetTree(
            Fleet fleet,
            IncidentLog incidents,
            Settings settings,
            InstantSource clock,
            Runnable selected,
            Supplier<List<Command>> commands) {
        this.fleet = fleet;
        this.clock = clock;

        this.selected = selected;
        tree = new LiveTree<>(
                "fleet", "Nodes, slots and processes", TreeColumns.ALL, FleetTree::weight, new LiveTree.Listener<>() {
                    @Override
                    public void toggled(String key, boolean open) {
                        toggle(key, open);
                        rebuild();
                    }

                    @Override
                    public void selected() {
                        selected.run();
                    }

                    @Override
                    public List<Command> commands() {
                        return commands.get();
                    }
                });
        time = new TimeBar(fleet, incidents, clock, this::selectedNode, this::rebuild);
        tree.view().setPlaceholder(empty);
        tree.columns().hide("Swap", "Accounting group", "Schedd", "Mode");
        for (Figure figure : Figure.values()) tree.columns().hide(figure.title());
        grouping.setId("grouping");
        grouping.setAccessibleText("Group by");
        grouping.getStyleClass().add(Styles.SMALL);
        grouping.setValue(settings.get("grouping", Grouping.class).orElse(Grouping.NODE));
        grouping.valueProperty().addListener((observable, before, now) -> {
            settings.put("grouping", now);
            startsOpen = new AtomicReference<>();
            rebuild();
        });
        matches.setId("matches");
        HBox tools = Widgets.toolRow(
                Widgets.line("Group by", "hint"),
                grouping,
                Widgets.small("Collapse all", this::collapseAll),
                matches,
                Widgets.spring());
        tools.getChildren().addAll(time.controls());
        view = new VBox(tools, time.banner(), tree.view());
        VBox.setVgrow(tree.view(), Priority.ALWAYS);
        tree.columns().onSort(this::rebuild);
        rebuild();
    }

    private static LiveTree.Weight weight(Row row) {
        return row.stale()
                ? LiveTree.Weight.FAINT
                : row.level().compareTo(Row.Level.NODE) <= 0 ? LiveTree.Weight.STRONG : LiveTree.Weight.NORMAL;
    }

    private void collapseAll() {
        opened = Opened.NONE;
        openedInFilter = Opened.NONE;
        startsOpen = new AtomicReference<>(false);
        rebuild();
    }

    private void toggle(String key, boolean open) {
        if (filter.isEmpty()) opened = opened.with(key, open);
        else openedInFilter = openedInFilter.with(key, open);
    }

    private void rebuild() {
        NodeState past = time.past();
        Outline next = past != null
                ? new Outline(
                        nodeRows,
                        Filter.NONE,
                        Grouping.NODE,
                        tree.columns().order(),
                        Opened.NONE,
                        new AtomicReference<>(true))
                : new Outline(
                        nodeRows,
                        filter,
                        grouping.getValue(),
                        tree.columns().order(),
                        filter.isEmpty() ? opened : openedInFilter,
                        startsOpen);
        outline.ask(() -> next.of(past != null ? List.of(past) : fleet.nodes(), clock.millis()));
    }

    private String measuringHint() {
        if (filter.asks(Figure.GROWTH) || filter.asks(Figure.TO_LIMIT))
            return " A job's growth takes up to 20 minutes to measure.";
        return filter.asks(Figure.CORES) ? " A job's cores take a minute to measure." : "";
    }

    private void show(Outline.Result result, boolean asked) {
        tree.show(result.top(), asked);
        lookedAt = result.lookedAt();
        String found = Amounts.count(result.jobs(), "job") + " on " + Amounts.count(result.nodes(), "node");
        matches.setText(time.travelling() ? "" : filter.isEmpty() ? found : found + " match");

        empty.setText(
                !filter.isEmpty()
                        ? "Nothing that runs now matches the filter. Esc clears it." + measuringHint()
                        : fleet.nodes().isEmpty()
                                ? "No nodes. Add some, or open a capture, from the menu at the top right."
                                : "No job runs. Group by node to see the nodes.");
        if (time.travelling() && time.past() == null) return;
        NodeState past = time.past();
        // Going back to before a job's start removes its row, so select the node instead.
        if (past != null && toSelect.isEmpty() && tree.first().isEmpty()) tree.select(Outline.key(past.name(), null));
        // Notify explicitly: the row may be selected already, while the pane shows something from the feed.
        if (toSelect.stream().anyMatch(tree::select)) selected.run();
        toSelect = List.of();
    }

    @Override
    public Node view() {
        return view;
    }

    @Override
    public void focus() {
        tree.view().requestFocus();
    }

    @Override
    public void setFilter(Filter next) {
        filter = next;
        startsOpen = new AtomicReference<>();
        openedInFilter = Opened.NONE;
        if (time.travelling()) time.toNow();
        rebuild();
    }

    @Override
    public void refresh() {
        outline.refresh();
        time.refresh();
    }

    @Override
    public List<Command> commands() {
        List<Command> commands = new ArrayList<>(List.of(
                Command.of("Go back a minute", "[", () -> time.step(-1)).off(time.whyOff()),
                Command.of("Go forward a minute", "]", () -> time.step(1))
                        .off(time.travelling() ? null : "this is the present"),
                Command.of(
                        "Group by the next choice",
                        "g",
                        () -> grouping.getSelectionModel()
                                .select((grouping.getSelectionModel().getSelectedIndex() + 1)
                                        % Grouping.values().length))));
        commands.add(Command.of("Collapse all", "c", this::collapseAll));
        for (Grouping one : Grouping.values())
            commands.add(
                    Command.of("Group by " + one.toString().toLowerCase(Locale.ROOT), () -> grouping.setValue(one)));
        commands.addAll(tree.columns().commands());
        return commands;
    }

    /** Exports every node and job that matches the filter, including collapsed rows. */
    @Override
    public Supplier<String> csv() {
        NodeState past = time.past();
        Filter through = past != null ? Filter.NONE : filter;
        return () -> Column.csv(
                TreeColumns.EXPORTED,
                (past != null ? List.of(past) : fleet.nodes())
                        .stream()
                                .filter(through::shows)
                                .flatMap(node -> Stream.concat(
                                        Stream.of(Rows.node(node, clock.millis())),
                                        through.runs(node).stream().map(run -> Rows.slot(node, run, false)))));
    }

    public Grouping grouping() {
        return grouping.getValue();
    }

    public LiveTree<Row> table() {
        return tree;
    }

    /** The node as the tree shows it, which may be a past state. */
    public Optional<NodeState> node(String name) {
        NodeState past = time.past();
        return past != null && past.name().equals(name) ? Optional.of(past) : fleet.node(name);
    }

    private Optional<NodeState> selectedNode() {
        return tree.first().flatMap(row -> fleet.node(row.node()));
    }

    public @Nullable NodeState past() {
        return time.past();
    }

    public Set<String> lookedAt() {
        return lookedAt;
    }

    /** Returns whether the tree was showing the past. */
    public boolean returnToNow() {
        boolean was = time.travelling();
        time.toNow();
        return was;
    }

    /**
     * Selects a run if it is there, and otherwise its node.
     *
     * @param atMillis null for now
     */
    public void reveal(NodeState node, @Nullable String runId, @Nullable Long atMillis) {
        time.toNow();
        if (atMillis != null) {
            time.goTo(node, atMillis);
        } else {
            grouping.setValue(Grouping.NODE);
            toggle(Outline.groupKey(Grouping.NODE, node.group()), true);
            toggle(Outline.key(node.name(), null), true);
            rebuild();
        }
        toSelect = List.of(Outline.key(node.name(), runId), Outline.key(node.name(), null));
    }
}
