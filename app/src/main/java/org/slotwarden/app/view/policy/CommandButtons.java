package org.slotwarden.app.view.policy;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.function.Supplier;
import javafx.geometry.Pos;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.Tooltip;
import javafx.scene.layout.HBox;
import org.slotwarden.app.view.common.Command;
import org.slotwarden.app.view.common.Widgets;
import org.slotwarden.protocol.text.Printable;

/** A row of buttons, one per command. A disabled button gives the reason in its tooltip. */
final class CommandButtons {
    private final Supplier<List<Command>> commands;
    private final HBox view = Widgets.row(6);
    private List<List<String>> shown = List.of();

    CommandButtons(Supplier<List<Command>> commands) {
        this.commands = commands;
    }

    Node view() {
        return view;
    }

    void refresh() {
        List<Command> now = commands.get();
        List<List<String>> looks = now.stream()
                .map(command -> List.of(command.title(), requireNonNullElse(command.whyOff(), "")))
                .toList();
        if (!looks.equals(shown))
            view.getChildren().setAll(now.stream().map(this::button).toList());
        shown = looks;
    }

    private Node button(Command command) {
        // Look the command up again: the selection may have changed since the button was made.
        Button button = Widgets.small(
                command.title(),
                () -> commands.get().stream()
                        .filter(now -> now.title().equals(command.title()) && now.whyOff() == null)
                        .findFirst()
                        .ifPresent(now -> now.action().run()));
        if (command.destructive()) Widgets.markDestructive(button);
        if (command.whyOff() == null) return button;
        button.setDisable(true);
        button.setAccessibleHelp(command.whyOff());
        // A disabled control shows no tooltip of its own.
        HBox holder = new HBox(button);
        holder.setAlignment(Pos.CENTER);
        Tooltip.install(holder, new Tooltip("Off: " + Printable.of(command.whyOff())));
        return holder;
    }
}
