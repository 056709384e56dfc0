package org.slotwarden.app.view.tree;

import atlantafx.base.theme.Styles;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javafx.application.Platform;
import javafx.css.PseudoClass;
import javafx.scene.control.SelectionMode;
import javafx.scene.control.TreeItem;
import javafx.scene.control.TreeTableRow;
import javafx.scene.control.TreeTableView;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.fleet.Fleet;
import org.slotwarden.app.fleet.NodeState;
import org.slotwarden.app.view.common.Widgets;
import org.slotwarden.protocol.model.RunSummary;
import org.slotwarden.protocol.model.SlotReport;

/** The live tree: node, slot, process. Rows change in place, so selection, expansion and scrolling are left alone. */
public final class FleetTree {
    private static final PseudoClass NODE = PseudoClass.getPseudoClass("node");
    private static final PseudoClass STALE = PseudoClass.getPseudoClass("stale");
    /** "slot1_2" before "slot1_10", and "wn9" before "wn10". */
    private static final Comparator<Row> BY_NAME = Comparator.comparing(
            row -> Pattern.compile("\\d+").matcher(row.name()).replaceAll(digits -> "%20s".formatted(digits.group())));

    private final TreeTableView<Row> view = new TreeTableView<>(new TreeItem<>());
    private final Map<String, TreeItem<Row>> nodes = new HashMap<>();
    private final Fleet fleet;
    private final InstantSource clock;

    public FleetTree(Fleet fleet, InstantSource clock) {
        this.fleet = fleet;
        this.clock = clock;
        view.setId("fleet");
        view.setAccessibleText("Nodes, slots and processes");
        view.setShowRoot(false);
        view.setFixedCellSize(26);
        view.getStyleClass().add(Styles.DENSE);
        view.getColumns().setAll(TreeColumns.all());
        view.setColumnResizePolicy(TreeTableView.CONSTRAINED_RESIZE_POLICY_ALL_COLUMNS);
        view.getSelectionModel().setSelectionMode(SelectionMode.MULTIPLE);
        view.setPlaceholder(Widgets.text("No nodes. Add some with the button above.", "hint"));
        view.setRowFactory(unused -> new TreeTableRow<>() {
            @Override
            protected void updateItem(@Nullable Row row, boolean empty) {
                super.updateItem(row, empty);
                pseudoClassStateChanged(NODE, row != null && row.level() == Row.Level.NODE);
                pseudoClassStateChanged(STALE, row != null && row.stale());
            }
        });
        view.getRoot().addEventHandler(TreeItem.<Row>branchExpandedEvent(), event -> {
            Row row = event.getTreeItem().getValue();
            if (row != null) Platform.runLater(() -> fleet.node(row.node()).ifPresent(this::refresh));
        });
    }

    public TreeTableView<Row> view() {
        return view;
    }

    /** @param openNew whether a new node starts open; a small fleet is best seen whole */
    public void apply(Fleet.Changes changes, boolean openNew) {
        keepingSelection(() -> {
            changes.removed().forEach(name -> view.getRoot().getChildren().remove(nodes.remove(name)));
            for (NodeState node : changes.nodes()) {
                if (!nodes.containsKey(node.name())) {
                    TreeItem<Row> item = new TreeItem<>(Rows.node(node, clock.millis()));
                    item.setExpanded(openNew);
                    nodes.put(node.name(), item);
                    insert(view.getRoot().getChildren(), item);
                }
                update(node);
            }
        });
    }

    public void refresh(NodeState node) {
        keepingSelection(() -> update(node));
    }

    /** When a selected row goes, JavaFX selects its neighbour. An action meant for one job must not reach another. */
    private void keepingSelection(Runnable change) {
        List<TreeItem<Row>> before = selectedItems();
        change.run();
        List<TreeItem<Row>> kept = before.stream()
                .filter(item -> view.getRow(item) >= 0 && attached(item))
                .toList();
        if (kept.equals(selectedItems())) return;
        view.getSelectionModel().clearSelection();
        kept.forEach(item -> view.getSelectionModel().select(item));
    }

    private boolean attached(TreeItem<Row> item) {
        return item.equals(view.getRoot()) || (item.getParent() != null && attached(item.getParent()));
    }

    private void update(NodeState node) {
        TreeItem<Row> item = nodes.get(node.name());
        if (item == null) return;
        set(item, Rows.node(node, clock.millis()));
        Map<String, SlotReport> exact = new HashMap<>();
        if (node.detail() != null) node.detail().slots().forEach(slot -> exact.put(slot.runId(), slot));
        // A closed node needs only one child, to keep its arrow.
        Stream<RunSummary> runs = node.roster().runs().values().stream();
        merge(
                item,
                (item.isExpanded() ? runs : runs.limit(1))
                        .map(run -> Rows.slot(node, run, exact.get(run.runId())))
                        .toList(),
                true);
        for (TreeItem<Row> slot : item.getChildren()) {
            String runId = slot.getValue().key();
            SlotReport report = slot.isExpanded() ? exact.get(runId) : null;
            merge(
                    slot,
                    report == null
                            ? List.of(Row.note(node.name(), runId, node.connected() ? "Reading…" : "Unknown"))
                            : report.processes().isEmpty()
                                    ? List.of(Row.note(node.name(), runId, "No process seen"))
                                    : report.processes().stream()
                                            .map(process -> Rows.process(node, runId, process))
                                            .toList(),
                    false);
        }
    }

    private static void merge(TreeItem<Row> parent, List<Row> rows, boolean byName) {
        Map<String, Row> fresh = new LinkedHashMap<>();
        rows.forEach(row -> fresh.put(row.key(), row));
        List<TreeItem<Row>> gone = new ArrayList<>();
        for (TreeItem<Row> child : parent.getChildren()) {
            Row row = fresh.remove(child.getValue().key());
            if (row == null) gone.add(child);
            else set(child, row);
        }
        // New rows go in first: a parent that is childless for a moment would close.
        for (Row row : fresh.values()) {
            if (byName) insert(parent.getChildren(), new TreeItem<>(row));
            else parent.getChildren().add(new TreeItem<>(row));
        }
        gone.forEach(parent.getChildren()::remove);
    }

    private static void insert(List<TreeItem<Row>> siblings, TreeItem<Row> item) {
        int at = Collections.binarySearch(siblings, item, Comparator.comparing(TreeItem::getValue, BY_NAME));
        siblings.add(at < 0 ? -at - 1 : at, item);
    }

    private static void set(TreeItem<Row> item, Row row) {
        if (!row.equals(item.getValue())) item.setValue(row);
    }

    private List<TreeItem<Row>> selectedItems() {
        return view.getSelectionModel().getSelectedItems().stream()
                .filter(item -> item != null && item.getValue() != null)
                .toList();
    }

    public List<Row> selection() {
        return selectedItems().stream().map(TreeItem::getValue).toList();
    }

    /** The nodes whose processes or details are on show. */
    public Set<String> lookedAt() {
        Set<String> names = new HashSet<>();
        selection().stream().limit(1).forEach(row -> names.add(row.node()));
        nodes.forEach((name, item) -> {
            if (item.isExpanded() && item.getChildren().stream().anyMatch(TreeItem::isExpanded)) names.add(name);
        });
        return names;
    }

    /** Selects a run if it is still there, and otherwise its node. */
    public void reveal(String node, @Nullable String runId) {
        TreeItem<Row> item = nodes.get(node);
        if (item == null) return;
        item.setExpanded(true);
        fleet.node(node).ifPresent(this::refresh);
        int row = view.getRow(item.getChildren().stream()
                .filter(slot -> slot.getValue().key().equals(runId))
                .findFirst()
                .orElse(item));
        view.getSelectionModel().clearAndSelect(row);
        view.scrollTo(Math.max(0, view.getRow(item)));
    }
}
