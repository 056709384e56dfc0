package org.slotwarden.app.view.policy;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javafx.scene.Node;
import javafx.scene.control.Label;
import org.slotwarden.app.view.common.Command;
import org.slotwarden.app.view.common.FilteredPage;
import org.slotwarden.app.view.common.ViewRefresher;
import org.slotwarden.app.view.common.Widgets;
import org.slotwarden.app.view.table.Branch;
import org.slotwarden.app.view.table.Column;
import org.slotwarden.app.view.table.LiveTree;
import org.slotwarden.app.view.table.Opened;
import org.slotwarden.protocol.text.Printable;

/** One of the policy page's tables, with its tools. Its rows are made off the UI thread. */
abstract class TablePage<R> extends FilteredPage {
    private static final int MAX_DETAIL_CHARS = 600;

    private final List<Column<R>> columns;
    private final ViewRefresher<List<Branch<R>>> rows;
    private final Label detail = Widgets.text("", "selected-row");
    final LiveTree<R> table;
    Opened opened = Opened.NONE;

    TablePage(String id, String name, List<Column<R>> columns, Function<R, LiveTree.Weight> weight) {
        this.columns = columns;
        table = new LiveTree<>(id, name, columns, weight, new LiveTree.Listener<>() {
            @Override
            public void toggled(String key, boolean open) {
                opened = opened.with(key, open);
                rebuild();
            }

            @Override
            public void selected() {
                onSelection();
                update();
            }

            @Override
            public List<Command> commands() {
                return actions();
            }
        });
        rows = new ViewRefresher<>(id, (branches, asked) -> {
            table.show(branches, asked);
            update();
        });

        detail.managedProperty().bind(detail.textProperty().isNotEmpty());
        detail.visibleProperty().bind(detail.managedProperty());
        detail.setMaxWidth(Double.MAX_VALUE);
        stack(table.view(), table.view(), detail);
    }

    private void update() {
        String text = table.first().map(this::fullText).orElse("");
        detail.setText(
                Printable.of(text.length() > MAX_DETAIL_CHARS ? text.substring(0, MAX_DETAIL_CHARS) + "…" : text));
        shown();
    }

    /** The full text that the row's columns may truncate. Shown under the table while the row is selected. */
    abstract String fullText(R row);

    /** Captures the page's current state, and returns a supplier that builds the rows on another thread. */
    abstract Supplier<List<Branch<R>>> work();

    /** The controls for the toolbar. */
    abstract List<Node> tools();

    /** For the context menu and the palette. */
    abstract List<Command> actions();

    void onSelection() {}

    /** Called after the rows or the selection have changed. */
    void shown() {}

    @Override
    protected final void rebuild() {
        rows.ask(work());
    }

    @Override
    public void refresh() {
        tryRefresh();
    }

    /** Starts a refresh if one is due, and returns whether it did. */
    final boolean tryRefresh() {
        return rows.refresh();
    }

    @Override
    public List<Command> commands() {
        return Stream.concat(actions().stream(), table.columns().commands().stream())
                .toList();
    }

    /** Exports all rows except the children of collapsed rows. */
    @Override
    public Supplier<String> csv() {
        Supplier<List<Branch<R>>> work = work();
        return () -> Column.csv(columns, flat(work.get()));
    }

    private Stream<R> flat(List<Branch<R>> branches) {
        return branches.stream()
                .flatMap(branch ->
                        Stream.concat(Stream.of(branch.row()), flat(requireNonNullElse(branch.children(), List.of()))));
    }
}
