package org.slotwarden.app.view.command;

import atlantafx.base.controls.ModalPane;
import atlantafx.base.theme.Styles;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import javafx.scene.control.Label;
import javafx.scene.input.KeyCombination;
import javafx.scene.layout.GridPane;
import org.slotwarden.app.view.common.Command;
import org.slotwarden.app.view.common.Widgets;

/** Every key on one sheet. */
public final class ShortcutSheet {
    /** Keys that belong to a control or a card, and so are not always among the commands. */
    private static final List<Map.Entry<String, String>> OTHERS = List.of(
            Map.entry("a", "Acknowledge the incident on show"),
            Map.entry("s", "Silence it"),
            Map.entry("Esc", "Cancel, return to now, or clear"),
            Map.entry("← →", "Close or open a row; read the chart"),
            Map.entry("Enter", "Go to the row's node or jobs"),
            Map.entry("Shift+F10", "Context menu"),
            Map.entry(KeyCombination.valueOf("Shortcut+C").getDisplayText(), "Copy the selected rows"),
            Map.entry("+ − 0", "Zoom the chart"),
            Map.entry("Tab", "Next control"));

    private ShortcutSheet() {}

    public static void show(ModalPane modal, List<Command> commands) {
        Map<String, String> keys = new LinkedHashMap<>();
        commands.stream()
                .filter(command -> !command.keys().isEmpty())
                .forEach(command -> keys.putIfAbsent(command.keysText(), command.title()));
        OTHERS.forEach(other -> keys.put(other.getKey(), other.getValue()));
        GridPane grid = new GridPane();
        grid.setHgap(12);
        grid.setVgap(7);
        int rows = (keys.size() + 1) / 2;
        int at = 0;
        for (Map.Entry<String, String> key : keys.entrySet()) {
            Label title = Widgets.line(key.getValue());
            title.setMinWidth(260);
            grid.add(Widgets.line(key.getKey(), "key"), at / rows * 2, at % rows);
            grid.add(title, at / rows * 2 + 1, at % rows);
            at++;
        }
        modal.show(Widgets.sheet(
                800,
                Widgets.line("Keys", Styles.TITLE_4),
                grid,
                Widgets.text(
                        "Filters: words, or owner:alice  job:4411.0  used>90%  state:D  kind:oom.node  node:wn0*  -owner:bob",
                        "hint")));
    }
}
