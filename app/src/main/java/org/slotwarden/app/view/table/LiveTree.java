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
 * A tree table that follows branches which are made elsewhere. Rows change in place, and selection, expansion and
 * scrolling survive. While the pointer moves over it, no row changes its place.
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

    /** Told of what the operator does. */
    public interface Listener<R> {
        default void toggled(String key, boolean open) {}

        /** By hand, and not because a selected row has moved or gone. */
        default void selected() {}

        /** By Enter or a double click on a leaf. */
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

    private long stillUntilNanos = System.nanoTime();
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
        view.addEventFilter(MouseEvent.MOUSE_MOVED, event -> stillUntilNanos = System.nanoTime() + POINTER_REST_NANOS);
        view.setOnMouseExited(event -> stillUntilNanos = System.nanoTime());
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

    /** @param asked whether the operator asked for this, so that it must show at once */
    public void show(List<Branch<R>> top, boolean asked) {
        long now = System.nanoTime();
        if (asked) askedNanos = now;
        List<Runnable> edits = new ArrayList<>();
        boolean reorder = asked || now - reorderedNanos >= REORDER_NANOS;

        compare(view.getRoot(), top, reorder, edits);
        // What was opened a moment ago may still be on its way from the node.
        boolean held = now - stillUntilNanos < 0 && now - askedNanos > POINTER_REST_NANOS;

        if (held || edits.isEmpty()) return;
        if (reorder) reorderedNanos = now;
        keepingPlace(edits);
    }

    /** Updates the rows at once, and lists the changes of shape. */
    private void compare(TreeItem<String> parent, List<Branch<R>> branches, boolean reorder, List<Runnable> edits) {
        List<TreeItem<String>> next = new ArrayList<>(branches.size());
        boolean others = branches.size() != parent.getChildren().size();
        for (Branch<R> branch : branches) {
            TreeLine<R> line = lines.get(branch.key());
            if (line == null || !parent.equals(line.getParent()) || line.leaf != (branch.children() == null)) {
                next.add(build(branch));
                others = true;
                continue;
            }
            next.add(line);
            if (!branch.row().equals(line.row())) line.row.set(branch.row());
            if (!line.leaf) compare(line, branch.shown(), reorder, edits);
            if (line.isExpanded() != branch.open()) edits.add(() -> line.setExpanded(branch.open()));
        }
        if (!others && next.equals(parent.getChildren())) return;
        if (others || reorder) edits.add(() -> replace(parent, next));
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
            if (item.getParent() == null) below(item, line -> lines.remove(line.getValue(), line));
        for (TreeItem<String> item : added) below(item, line -> lines.put(line.getValue(), line));
    }

    private void below(TreeItem<String> item, Consumer<TreeLine<R>> each) {
        each.accept(TreeLine.of(item));
        if (!item.isLeaf()) item.getChildren().forEach(child -> below(child, each));
    }

    /**
     * JavaFX moves the selection to a neighbour when its row goes, so an action meant for one job could reach another. It is also
     * far slower at changing a tree that has a selection.
     */
    private void keepingPlace(List<Runnable> edits) {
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

    /** Selects a row and scrolls to it, and tells whether it is there. */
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
