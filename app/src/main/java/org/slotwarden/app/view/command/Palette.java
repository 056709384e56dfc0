package org.slotwarden.app.view.command;

import atlantafx.base.controls.ModalPane;
import atlantafx.base.theme.Styles;
import atlantafx.base.theme.Tweaks;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import javafx.scene.control.Label;
import javafx.scene.control.ListCell;
import javafx.scene.control.ListView;
import javafx.scene.control.TextField;
import javafx.scene.input.KeyCode;
import javafx.scene.input.KeyEvent;
import javafx.scene.layout.HBox;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.view.common.Command;
import org.slotwarden.app.view.common.Widgets;
import org.slotwarden.protocol.text.Printable;

/** Finds a command by some of its words, and runs it. */
public final class Palette {
    private static final int MAX_SHOWN = 200;

    private Palette() {}

    public static void show(ModalPane modal, List<Command> commands) {
        TextField field = new TextField();
        field.setId("palette");
        field.setPromptText("Type a command or a node's name");
        field.setAccessibleText("Command");
        ListView<Command> list = new ListView<>();
        list.setAccessibleText("Commands");
        list.setFocusTraversable(false);
        list.setPrefHeight(360);
        list.getStyleClass().addAll(Styles.DENSE, Tweaks.EDGE_TO_EDGE);
        list.setPlaceholder(Widgets.text("No command has those words. Some need a selection first.", "hint"));
        list.setCellFactory(unused -> new CommandCell());
        Consumer<String> narrow = text -> {
            String typed = text.strip().toLowerCase(Locale.ROOT);
            List<String> words = List.of(typed.split("\\s+", -1));
            list.getItems()
                    .setAll(commands.stream()
                            .filter(command ->
                                    words.stream().allMatch(command.title().toLowerCase(Locale.ROOT)::contains))
                            .sorted(Comparator.comparing(command ->
                                    !command.title().toLowerCase(Locale.ROOT).startsWith(typed)))
                            .limit(MAX_SHOWN)
                            .toList());
            list.getSelectionModel().selectFirst();
            list.scrollTo(0);
        };
        Runnable run = () -> {
            Command chosen = list.getSelectionModel().getSelectedItem();
            if (chosen == null || chosen.whyOff() != null) return;
            modal.hide(true);
            chosen.action().run();
        };
        narrow.accept("");
        field.textProperty().addListener((observable, before, text) -> narrow.accept(text));
        field.setOnAction(event -> run.run());
        list.setOnMouseClicked(event -> run.run());
        field.addEventFilter(KeyEvent.KEY_PRESSED, event -> {
            if (event.getCode() == KeyCode.UP) list.getSelectionModel().selectPrevious();
            else if (event.getCode() == KeyCode.DOWN) list.getSelectionModel().selectNext();
            else return;
            list.scrollTo(Math.max(0, list.getSelectionModel().getSelectedIndex() - 6));
            event.consume();
        });
        modal.show(Widgets.sheet(580, field, list));
        // The modal pane's skin adds the content only at the next layout, so force one before requesting focus.
        modal.applyCss();
        modal.layout();
        field.requestFocus();
    }

    private static final class CommandCell extends ListCell<Command> {
        private final Label title = Widgets.line("");
        private final Label aside = Widgets.line("", "hint");
        private final HBox box = Widgets.row(12, title, Widgets.spring(), aside);

        CommandCell() {
            setPrefWidth(0);
        }

        @Override
        protected void updateItem(@Nullable Command command, boolean empty) {
            super.updateItem(command, empty);
            setGraphic(command == null ? null : box);
            if (command == null) return;
            title.setText(Printable.of(command.title()));
            title.setDisable(command.whyOff() != null);
            aside.setText(command.whyOff() != null ? "off: " + command.whyOff() : command.keysText());
            setAccessibleText(title.getText() + " " + aside.getText());
        }
    }
}
