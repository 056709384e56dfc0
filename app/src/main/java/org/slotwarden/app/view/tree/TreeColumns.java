package org.slotwarden.app.view.tree;

import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import javafx.scene.control.TreeTableCell;
import javafx.scene.control.TreeTableColumn;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.view.common.Bar;
import org.slotwarden.app.view.common.MemoryBar;
import org.slotwarden.protocol.text.Printable;
import org.slotwarden.styles.Tone;

/** The columns of the fleet tree. */
final class TreeColumns {
    private TreeColumns() {}

    static List<TreeTableColumn<Row, Row>> all() {
        return List.of(
                text("Name", 165, Row::name, "name"),
                text("Job", 88, Row::job, "job"),
                text("Owner", 92, Row::owner, "owner"),
                column("Memory", 150, "memory", BarCell::new),
                text("Used", 84, Row::used, "figure"),
                text("Limit", 84, Row::limit, "figure"),
                text("Cache", 84, Row::cache, "figure"),
                text("Mode", 74, Row::mode, "mode"),
                column("State", 170, "state", StateCell::new));
    }

    private static TreeTableColumn<Row, Row> text(
            String title, double width, Function<Row, String> text, String styleClass) {
        TreeTableColumn<Row, Row> column = column(title, width, styleClass, () -> new TreeTableCell<>() {
            @Override
            protected void updateItem(@Nullable Row row, boolean empty) {
                super.updateItem(row, empty);
                setText(row == null ? null : Printable.of(text.apply(row)));
            }
        });
        // Spare width goes to names, bars and states, not to figures.
        column.setMinWidth(styleClass.equals("name") ? 120 : width - 6);
        column.setMaxWidth(styleClass.equals("name") ? 320 : width + 30);
        return column;
    }

    private static TreeTableColumn<Row, Row> column(
            String title, double width, String styleClass, Supplier<TreeTableCell<Row, Row>> cells) {
        TreeTableColumn<Row, Row> column = new TreeTableColumn<>(title);
        column.setPrefWidth(width);
        column.setMinWidth(width * 0.7);
        column.setSortable(false);
        column.getStyleClass().add(styleClass);
        column.setCellValueFactory(cell -> cell.getValue().valueProperty());
        column.setCellFactory(unused -> cells.get());
        return column;
    }

    private static final class BarCell extends TreeTableCell<Row, Row> {
        private final MemoryBar bar = new MemoryBar();

        @Override
        protected void updateItem(@Nullable Row row, boolean empty) {
            super.updateItem(row, empty);
            Bar shown = row == null ? null : row.bar();
            if (shown != null) bar.show(shown);
            setGraphic(shown == null ? null : bar);
        }

        @Override
        protected void layoutChildren() {
            bar.setPrefWidth(getWidth() - snappedLeftInset() - snappedRightInset());
            super.layoutChildren();
        }
    }

    private static final class StateCell extends TreeTableCell<Row, Row> {
        StateCell() {
            getStyleClass().add("toned");
        }

        @Override
        protected void updateItem(@Nullable Row row, boolean empty) {
            super.updateItem(row, empty);
            setText(row == null ? null : row.tone().signed(Printable.of(row.state())));
            (row == null ? Tone.PLAIN : row.tone()).apply(this);
        }
    }
}
