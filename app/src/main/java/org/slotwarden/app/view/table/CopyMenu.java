package org.slotwarden.app.view.table;

import java.util.List;
import java.util.function.Supplier;
import javafx.scene.Node;
import javafx.scene.control.ContextMenu;
import javafx.scene.control.Menu;
import javafx.scene.control.MenuItem;
import javafx.scene.control.SeparatorMenuItem;
import javafx.scene.control.TreeTableView;
import javafx.scene.input.ContextMenuEvent;
import javafx.scene.input.KeyCombination;
import javafx.scene.input.KeyEvent;
import javafx.scene.input.PickResult;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.export.Cells;
import org.slotwarden.app.view.common.Command;
import org.slotwarden.app.view.common.Widgets;
import org.slotwarden.protocol.text.Printable;

/** A table's context menu and its copy key. */
final class CopyMenu {
    private static final KeyCombination COPY = KeyCombination.valueOf("Shortcut+C");

    private CopyMenu() {}

    static <R> void install(
            TreeTableView<String> view,
            Columns<R> columns,
            Supplier<List<R>> selection,
            Supplier<List<Command>> commands) {
        Runnable copyRows = () -> Widgets.copy(Cells.tabbed(selection.get().stream()
                .map(row -> columns.shown().stream()
                        .map(column -> column.text().apply(row))
                        .toList())));
        ContextMenu menu = new ContextMenu();
        view.setContextMenu(menu);
        view.addEventFilter(ContextMenuEvent.CONTEXT_MENU_REQUESTED, event -> {
            menu.getItems()
                    .setAll(commands.get().stream().map(Command::menuItem).toList());
            R row = selection.get().stream().findFirst().orElse(null);
            if (row == null) return;
            if (!menu.getItems().isEmpty()) menu.getItems().add(new SeparatorMenuItem());
            ColumnCell<?> clicked = event.isKeyboardTrigger() ? null : cellAt(event.getPickResult());
            if (clicked != null) menu.getItems().add(copy("Copy cell", text(clicked)));
            Menu cells = new Menu("Copy");
            columns.shown()
                    .forEach(column -> cells.getItems()
                            .add(copy(column.title(), column.text().apply(row))));
            menu.getItems().addAll(cells, Command.of("Copy rows", copyRows).menuItem());
        });
        view.addEventHandler(KeyEvent.KEY_PRESSED, event -> {
            if (COPY.match(event)) copyRows.run();
        });
    }

    private static <R> String text(ColumnCell<R> cell) {
        return cell.column.text().apply(cell.getItem());
    }

    private static MenuItem copy(String title, String text) {
        return Command.of(title, () -> Widgets.copy(Printable.of(text))).menuItem();
    }

    /** The cell under the pointer, unless it is empty. */
    static @Nullable ColumnCell<?> cellAt(PickResult pick) {
        for (Node node = pick.getIntersectedNode(); node != null; node = node.getParent())
            if (node instanceof ColumnCell<?> cell) return cell.getItem() == null ? null : cell;
        return null;
    }
}
