package org.slotwarden.app.view.common;

import atlantafx.base.theme.Styles;
import java.util.function.Consumer;
import javafx.animation.PauseTransition;
import javafx.event.ActionEvent;
import javafx.scene.control.Button;
import javafx.scene.control.ButtonType;
import javafx.scene.control.Dialog;
import javafx.scene.control.Tooltip;
import javafx.scene.input.KeyCode;
import javafx.scene.input.KeyCombination;
import javafx.scene.input.KeyEvent;
import javafx.util.Duration;

/**
 * A confirm button that is hard to press by accident. It ignores the mouse for a moment after it is shown or enabled, so the
 * second click of a double click misses it, and it accepts Ctrl+Enter but not Enter alone.
 */
public final class Confirmation {
    private static final Duration DOUBLE_CLICK = Duration.millis(500);
    private static final KeyCombination KEYS = KeyCombination.valueOf("Shortcut+Enter");

    private Confirmation() {}

    /** Adds the confirm button and Cancel. Confirming does not close the dialog. */
    public static Button button(Dialog<ButtonType> dialog, String verb, Consumer<Button> confirmed) {
        Button button = Widgets.confirmButton(dialog, verb);
        button.setDefaultButton(false);
        button.getStyleClass().add(Styles.ACCENT);
        button.setTooltip(new Tooltip(KEYS.getDisplayText()));
        button.addEventFilter(ActionEvent.ACTION, event -> {
            event.consume();
            confirmed.accept(button);
        });
        dialog.getDialogPane().addEventFilter(KeyEvent.KEY_PRESSED, event -> {
            if (KEYS.match(event)) button.fire();
            if (KEYS.match(event) || (event.getCode() == KeyCode.ENTER && button.equals(event.getTarget())))
                event.consume();
        });

        PauseTransition wait = new PauseTransition(DOUBLE_CLICK);
        wait.setOnFinished(event -> button.setMouseTransparent(false));
        Runnable arm = () -> {
            button.setMouseTransparent(true);
            wait.playFromStart();
        };
        button.disableProperty().addListener((observable, before, off) -> {
            if (!off) arm.run();
        });
        dialog.showingProperty().addListener((observable, before, shown) -> arm.run());
        return button;
    }
}
