package org.slotwarden.app.view.table;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import javafx.scene.control.TreeTableColumn;
import javafx.scene.control.TreeTableView;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.view.common.Command;

/** A table's columns as the operator has arranged them: order, width, visibility and sorting. */
public final class Columns<R> {
    /**
     * A column's saved state.
     *
     * @param descending null unless the table is sorted by this column
     */
    public record Kept(
            String title,
            boolean shown,
            double width,
            @Nullable Boolean descending) {}

    private final TreeTableView<String> view;
    private final Map<TreeTableColumn<String, ?>, Column<R>> all = new LinkedHashMap<>();

    Columns(TreeTableView<String> view, List<Column<R>> columns, Function<R, LiveTree.Weight> weight) {
        this.view = view;
        for (Column<R> column : columns) {
            TreeTableColumn<String, R> shown = new TreeTableColumn<>(column.title());
            shown.setPrefWidth(column.width());
            shown.setMinWidth(column.stretches() ? Math.min(120, column.width() * 0.6) : column.width());
            if (!column.stretches()) shown.setMaxWidth(column.width() * 1.6);
            shown.getStyleClass().add(all.isEmpty() ? "name" : column.style());
            shown.setCellValueFactory(cell -> TreeLine.<R>of(cell.getValue()).row);
            shown.setCellFactory(unused -> new ColumnCell<>(column, weight));
            all.put(shown, column);
        }
        view.getColumns().setAll(all.keySet());
        view.setTableMenuButtonVisible(true);
        view.setColumnResizePolicy(TreeTableView.CONSTRAINED_RESIZE_POLICY_ALL_COLUMNS);
    }

    /**
     * Turns off the table's own sorting: the code that builds the rows must sort them.
     *
     * @param changed called when the operator changes the sort order
     */
    public void onSort(Runnable changed) {
        view.setSortPolicy(unused -> {
            changed.run();
            return true;
        });
    }

    public void neverSort() {
        all.keySet().forEach(column -> column.setSortable(false));
    }

    public Optional<Comparator<R>> order() {
        return view.getSortOrder().stream()
                .map(column -> requireNonNull(all.get(column))
                        .order(column.getSortType() == TreeTableColumn.SortType.DESCENDING))
                .reduce(Comparator::thenComparing);
    }

    /** Whether rows keep their places as their figures change. */
    boolean steady() {
        return view.getSortOrder().stream()
                .noneMatch(column -> requireNonNull(all.get(column)).largestFirst());
    }

    public void hide(String... titles) {
        all.keySet().stream()
                .filter(column -> List.of(titles).contains(column.getText()))
                .forEach(column -> column.setVisible(false));
    }

    List<Column<R>> shown() {
        return view.getVisibleLeafColumns().stream().map(all::get).toList();
    }

    public List<Command> commands() {
        List<Command> commands = new ArrayList<>();
        all.forEach((shown, column) -> {
            if (shown.isSortable())
                commands.add(Command.of(
                        "Sort by " + column.title(),
                        () -> sort(
                                shown,
                                view.getSortOrder().contains(shown)
                                        ? shown.getSortType() == TreeTableColumn.SortType.ASCENDING
                                        : column.largestFirst())));
            commands.add(Command.of(
                    (shown.isVisible() ? "Hide" : "Show") + " column " + column.title(),
                    () -> shown.setVisible(!shown.isVisible())));
        });
        return commands;
    }

    private void sort(TreeTableColumn<String, ?> column, boolean descending) {
        column.setSortType(descending ? TreeTableColumn.SortType.DESCENDING : TreeTableColumn.SortType.ASCENDING);
        view.getSortOrder().setAll(List.of(column));
    }

    public List<Kept> kept() {
        return view.getColumns().stream()
                .map(column -> new Kept(
                        column.getText(),
                        column.isVisible(),
                        column.getWidth(),
                        view.getSortOrder().indexOf(column) == 0
                                ? (Boolean) (column.getSortType() == TreeTableColumn.SortType.DESCENDING)
                                : null))
                .toList();
    }

    /** Columns with no saved state go last, and the saved state of a column that no longer exists is ignored. */
    public void restore(List<Kept> kept) {
        List<String> titles = kept.stream().map(Kept::title).toList();
        view.getColumns()
                .setAll(all.keySet().stream()
                        .sorted(Comparator.comparingInt(
                                column -> Math.floorMod(titles.indexOf(column.getText()), titles.size() + 1)))
                        .toList());
        for (TreeTableColumn<String, ?> column : all.keySet()) {
            if (!titles.contains(column.getText())) continue;
            Kept one = kept.get(titles.indexOf(column.getText()));
            column.setVisible(one.shown());
            column.setPrefWidth(one.width());
            if (one.descending() != null) sort(column, one.descending());
        }
    }
}
