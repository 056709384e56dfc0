package org.slotwarden.app.view.common;

import atlantafx.base.theme.Styles;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import javafx.animation.Animation;
import javafx.animation.KeyFrame;
import javafx.animation.Timeline;
import javafx.application.Platform;
import javafx.geometry.Insets;
import javafx.geometry.Pos;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.ButtonBar;
import javafx.scene.control.ButtonType;
import javafx.scene.control.Dialog;
import javafx.scene.control.Label;
import javafx.scene.control.MenuButton;
import javafx.scene.control.MenuItem;
import javafx.scene.control.ScrollPane;
import javafx.scene.control.ToggleButton;
import javafx.scene.input.Clipboard;
import javafx.scene.input.DataFormat;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Priority;
import javafx.scene.layout.Region;
import javafx.scene.layout.StackPane;
import javafx.scene.layout.VBox;
import javafx.stage.Window;
import javafx.util.Duration;
import org.controlsfx.control.SegmentedButton;
import org.jspecify.annotations.Nullable;
import org.slotwarden.protocol.model.Severity;
import org.slotwarden.protocol.text.Causes;
import org.slotwarden.protocol.text.Printable;
import org.slotwarden.styles.Tone;

/** Small pieces that several views share. Text from nodes is always made printable here. */
public final class Widgets {
    private Widgets() {}

    /** A wrapping label that does not treat an underscore as a mnemonic. */
    public static Label text(String text, String... styleClasses) {
        Label label = new Label(Printable.of(text));
        label.setMnemonicParsing(false);
        label.setWrapText(true);
        label.setMinHeight(Region.USE_PREF_SIZE);
        label.getStyleClass().addAll(styleClasses);
        return label;
    }

    /** Like {@link #text}, but on one line, and truncated if too long. */
    public static Label line(String text, String... styleClasses) {
        Label label = text(text, styleClasses);
        label.setWrapText(false);
        return label;
    }

    /** Takes up a row's spare width. */
    public static Region spring() {
        Region gap = new Region();
        HBox.setHgrow(gap, Priority.ALWAYS);
        return gap;
    }

    /** A row whose parts are centred vertically. */
    public static HBox row(double spacing, Node... parts) {
        HBox row = new HBox(spacing, parts);
        row.setAlignment(Pos.CENTER_LEFT);
        return row;
    }

    /** Runs a task periodically on the UI thread, until the returned timeline is stopped. */
    public static Timeline every(int millis, Runnable task) {
        Timeline timer = new Timeline(new KeyFrame(Duration.millis(millis), event -> task.run()));
        timer.setCycleCount(Animation.INDEFINITE);
        timer.play();
        return timer;
    }

    public static HBox toolRow(Node... tools) {
        HBox row = new HBox(tools);
        row.getStyleClass().add("tool-row");
        return row;
    }

    public static SegmentedButton segments(ToggleButton... buttons) {
        SegmentedButton segments = new SegmentedButton(buttons);
        segments.getStyleClass().add("compact");
        segments.setMinWidth(Region.USE_PREF_SIZE);
        return segments;
    }

    /** The content box for a modal pane. */
    public static Node sheet(double width, Node... content) {
        VBox sheet = new VBox(content);
        sheet.getStyleClass().add("modal-sheet");
        sheet.setMaxSize(width, Region.USE_PREF_SIZE);
        StackPane.setMargin(sheet, new Insets(70, 0, 0, 0));
        return sheet;
    }

    /** Fills the menu each time it opens. A menu button with no items does not open, so it starts with a placeholder. */
    public static void fillWhenShown(MenuButton button, Supplier<List<Command>> commands) {
        button.getItems().setAll(new MenuItem());
        button.setOnShowing(event -> button.getItems()
                .setAll(commands.get().stream().map(Command::menuItem).toList()));
    }

    public static void copy(String text) {
        Clipboard.getSystemClipboard().setContent(Map.of(DataFormat.PLAIN_TEXT, text));
    }

    public static Button small(String text, Runnable action) {
        Button button = button(text, action);
        button.getStyleClass().add(Styles.SMALL);
        button.setMinWidth(Region.USE_PREF_SIZE);
        return button;
    }

    public static Button button(String text, Runnable action) {
        Button button = new Button(text);
        button.setOnAction(event -> action.run());
        return button;
    }

    /** Makes a button red, for actions that end jobs or undo work. */
    public static void markDestructive(Node button) {
        button.getStyleClass().remove(Styles.ACCENT);
        button.getStyleClass().add(Styles.DANGER);
    }

    public static Tone tone(Severity severity) {
        return switch (severity) {
            case ADVICE -> Tone.ADVICE;
            case WARNING -> Tone.WARNING;
            case CRITICAL -> Tone.CRITICAL;
        };
    }

    /** A card with a title, a summary and an optional remedy. */
    public static VBox card(Tone tone, String title, String summary, @Nullable String remedy) {
        Label heading = text(tone.signed(title), "toned", Styles.TEXT_BOLD);
        tone.apply(heading);
        VBox card = new VBox(heading, text(summary));
        if (remedy != null) card.getChildren().add(text(remedy, "hint"));
        card.getStyleClass().add("finding-card");
        tone.apply(card);
        return card;
    }

    /** A dialog in the owner's theme, with a form for its content. */
    public static Dialog<ButtonType> dialog(Window owner, String title, Node... content) {
        VBox form = new VBox(content);
        form.getStyleClass().add("form");
        form.setPrefWidth(520);
        Dialog<ButtonType> dialog = Dialogs.over(owner);
        dialog.setTitle(Printable.of(title) + " · Slotwarden");
        dialog.getDialogPane().setContent(form);
        return dialog;
    }

    /** Adds the confirm button and Cancel. */
    public static Button confirmButton(Dialog<ButtonType> dialog, String text) {
        ButtonType type = new ButtonType(text, ButtonBar.ButtonData.OK_DONE);
        dialog.getDialogPane().getButtonTypes().addAll(type, ButtonType.CANCEL);
        Button button = (Button) dialog.getDialogPane().lookupButton(type);
        button.setId("confirm");
        button.setMnemonicParsing(false);
        ButtonBar.setButtonUniformSize(button, false);
        button.setMinWidth(Region.USE_PREF_SIZE);
        return button;
    }

    /** Hands the outcome of background work to the UI thread. */
    public static <T> void onUi(CompletableFuture<T> work, Consumer<T> success, Consumer<String> failure) {
        CompletableFuture<?> unused = work.whenComplete((result, error) -> Platform.runLater(() -> {
            if (error == null) success.accept(result);
            else failure.accept(Causes.of(error));
        }));
    }

    /** A scroll pane that takes a dialog's spare height. */
    public static ScrollPane growingScroll(Node content, double height) {
        ScrollPane scroll = new ScrollPane(content);
        scroll.setFitToWidth(true);
        scroll.setPrefHeight(height);
        VBox.setVgrow(scroll, Priority.ALWAYS);
        return scroll;
    }
}
