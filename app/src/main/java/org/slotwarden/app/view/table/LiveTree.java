package org.slotwarden.app.view.table;

import atlantafx.base.theme.Styles;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import javafx.collections.ListChangeListener;
import javafx.scene.control.IndexedCell;
import javafx.scene.control.SelectionMode;
import javafx.scene.control.TreeItem;
import javafx.scene.control.TreeTableView;
import javafx.scene.control.skin.VirtualFlow;
import javafx.scene.input.KeyCode;
import javafx.scene.input.KeyEvent;
import javafx.scene.input.MouseEvent;
import org.slotwarden.app.view.common.Command;

/**
 * A tree table that displays {@link Branch}es built elsewhere. Rows are updated in place, and selection, expansion and
 * scrolling survive. While the pointer moves over the table, no row changes its place.
 */
public final class LiveTree<R> {
    private static final long POINTER_REST_NANOS = TimeUnit.SECONDS.toNanos(3);
    private static final long REORDER_NANOS = TimeUnit.SECONDS.toNanos(2);

    /** How much a row stands out. */
    public enum Weight {
        STRONG,
        NORMAL,
        FAINT
    }

    /** Receives the operator's actions. */
    public interface Listener<R> {
        default void toggled(String key, boolean open) {}

        /** Called when the operator changes the selection, but not when a selected row moves or disappears. */
        default void selected() {}

        /** Called on Enter, or on a double click on a leaf. */
        default void chosen(R row) {}

        /** For the context menu. */
        default List<Command> commands() {
            return List.of();
        }
    }

    private final TreeTableView<String> view = new TreeTableView<>(new TreeItem<>(""));
    private final Columns<R> columns;
    private final Listener<R> listener;
    private final Map<String, TreeLine<R>> lines = new HashMap<>();
    private boolean editing;

    private long holdUntilNanos = System.nanoTime();
    private long askedNanos = System.nanoTime();
    private long reorderedNanos = System.nanoTime();

    public LiveTree(String id, String name, List<Column<R>> columns, Function<R, Weight> weight, Listener<R> listener) {
        this.listener = listener;
        this.columns = new Columns<>(view, columns, weight);
        view.setId(id);
        view.setAccessibleText(name);
        view.setShowRoot(false);
        view.setFixedCellSize(26);
        view.getStyleClass().add(Styles.DENSE);
        view.getSelectionModel().setSelectionMode(SelectionMode.MULTIPLE);
        view.getSelectionModel().getSelectedItems().addListener((ListChangeListener<TreeItem<String>>) change -> {
            if (!editing) listener.selected();
        });
        view.addEventFilter(MouseEvent.MOUSE_MOVED, event -> holdUntilNanos = System.nanoTime() + POINTER_REST_NANOS);
        view.setOnMouseExited(event -> holdUntilNanos = System.nanoTime());
        view.setOnMouseClicked(event -> {
            if (CopyMenu.cellAt(event.getPickResult()) == null) return;
            listener.selected();
            if (event.getClickCount() == 2)
                selectedLines().stream().limit(1).filter(TreeLine::isLeaf).forEach(line -> listener.chosen(line.row()));
        });
        view.addEventFilter(KeyEvent.KEY_PRESSED, event -> {
            if (event.getCode() != KeyCode.ENTER) return;
            event.consume();
            first().ifPresent(listener::chosen);
        });
        CopyMenu.install(view, this.columns, this::selection, listener::commands);
    }

    public TreeTableView<String> view() {
        return view;
    }

    public Columns<R> columns() {
        return columns;
    }

    /** @param asked whether the operator asked for this update, which must then appear at once */
    public void show(List<Branch<R>> top, boolean asked) {
        long now = System.nanoTime();
        if (asked) askedNanos = now;
        List<Runnable> edits = new ArrayList<>();
        boolean reorder = asked || now - reorderedNanos >= REORDER_NANOS;

        compare(view.getRoot(), top, reorder, edits);
        // Do not hold changes back just after a request: a newly opened row's data may still be arriving.
        boolean held = now - holdUntilNanos < 0 && now - askedNanos > POINTER_REST_NANOS;

        if (held || edits.isEmpty()) return;
        if (reorder) reorderedNanos = now;
        applyKeepingSelection(edits);
    }

    /** Updates the rows' values at once, and collects structural changes as edits for the caller to apply. */
    private void compare(TreeItem<String> parent, List<Branch<R>> branches, boolean reorder, List<Runnable> edits) {
        List<TreeItem<String>> next = new ArrayList<>(branches.size());
        boolean childrenDiffer = branches.size() != parent.getChildren().size();
        for (Branch<R> branch : branches) {
            TreeLine<R> line = lines.get(branch.key());
            if (line == null || !parent.equals(line.getParent()) || line.leaf != (branch.children() == null)) {
                next.add(build(branch));
                childrenDiffer = true;
                continue;
            }
            next.add(line);
            if (!branch.row().equals(line.row())) line.row.set(branch.row());
            if (!line.leaf) compare(line, branch.shown(), reorder, edits);
            if (line.isExpanded() != branch.open()) edits.add(() -> line.setExpanded(branch.open()));
        }
        if (!childrenDiffer && next.equals(parent.getChildren())) return;
        if (childrenDiffer || reorder) edits.add(() -> replace(parent, next));
    }

    private TreeLine<R> build(Branch<R> branch) {
        TreeLine<R> line = new TreeLine<>(branch);
        if (line.leaf) return line;
        line.getChildren().setAll(branch.shown().stream().map(this::build).toList());
        line.setExpanded(branch.open());
        line.expandedProperty().addListener((observable, before, open) -> {
            if (!editing) listener.toggled(branch.key(), open);
        });
        return line;
    }

    private void replace(TreeItem<String> parent, List<TreeItem<String>> next) {
        List<TreeItem<String>> before = List.copyOf(parent.getChildren());
        List<TreeItem<String>> added =
                next.stream().filter(item -> item.getParent() == null).toList();
        parent.getChildren().setAll(next);
        for (TreeItem<String> item : before)
            if (item.getParent() == null) forEachInSubtree(item, line -> lines.remove(line.getValue(), line));
        for (TreeItem<String> item : added) forEachInSubtree(item, line -> lines.put(line.getValue(), line));
    }

    private void forEachInSubtree(TreeItem<String> item, Consumer<TreeLine<R>> each) {
        each.accept(TreeLine.of(item));
        if (!item.isLeaf()) item.getChildren().forEach(child -> forEachInSubtree(child, each));
    }

    /**
     * Applies the edits with the selection cleared, then restores it. JavaFX moves the selection to a neighbour when a row goes,
     * so an action could reach the wrong job. JavaFX is also far slower at changing a tree that has a selection.
     */
    private void applyKeepingSelection(List<Runnable> edits) {
        List<String> selected = selectedLines().stream().map(TreeLine::getValue).toList();
        TreeItem<String> focused = view.getFocusModel().getFocusedItem();
        VirtualFlow<?> flow = (VirtualFlow<?>) view.lookup(".virtual-flow");
        IndexedCell<?> top = flow == null ? null : flow.getFirstVisibleCell();
        int topRow = top == null || !columns.steady() ? 0 : top.getIndex();
        TreeItem<String> topItem = topRow > 0 ? view.getTreeItem(topRow) : null;
        editing = true;
        try {
            view.getSelectionModel().clearSelection();
            view.getFocusModel().focus(-1);
            edits.forEach(Runnable::run);
            int[] rows = selected.stream()
                    .mapToInt(this::rowOf)
                    .filter(row -> row >= 0)
                    .toArray();
            if (rows.length > 0)
                view.getSelectionModel().selectIndices(rows[0], Arrays.copyOfRange(rows, 1, rows.length));
            if (focused != null) view.getFocusModel().focus(rowOf(focused.getValue()));
        } finally {
            editing = false;
        }
        int movedTo = topItem == null ? -1 : rowOf(topItem.getValue());
        if (movedTo >= 0 && movedTo != topRow) view.scrollTo(movedTo);
    }

    private int rowOf(String key) {
        TreeLine<R> line = lines.get(key);
        return line == null ? -1 : view.getRow(line);
    }

    /** Selects a row and scrolls to it. Returns false if there is no such row. */
    public boolean select(String key) {
        int row = rowOf(key);
        if (row < 0) return false;
        view.getSelectionModel().clearAndSelect(row);
        view.scrollTo(Math.max(0, row - 3));
        return true;
    }

    private List<TreeLine<R>> selectedLines() {
        return view.getSelectionModel().getSelectedItems().stream()
                .filter(item -> item instanceof TreeLine)
                .map(TreeLine::<R>of)
                .toList();
    }

    public List<R> selection() {
        return selectedLines().stream().map(TreeLine::row).toList();
    }

    public Optional<R> first() {
        return selection().stream().findFirst();
    }
}
