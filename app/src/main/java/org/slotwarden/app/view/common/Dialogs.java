package org.slotwarden.app.view.common;

import java.util.Set;
import javafx.event.EventHandler;
import javafx.geometry.Rectangle2D;
import javafx.scene.control.ButtonType;
import javafx.scene.control.Dialog;
import javafx.scene.control.DialogPane;
import javafx.scene.input.InputEvent;
import javafx.scene.input.KeyEvent;
import javafx.scene.input.MouseEvent;
import javafx.scene.layout.Region;
import javafx.stage.Modality;
import javafx.stage.Screen;
import javafx.stage.Stage;
import javafx.stage.Window;
import javafx.stage.WindowEvent;

/** Creates and sizes dialogs, working around quirks of window managers. */
public final class Dialogs {
    private static final double TITLE_BAR_HEIGHT = 48;

    private Dialogs() {}

    /**
     * A non-modal dialog that blocks its owner's input with event filters. For a modal dialog, JavaFX fixes the owner's size, and
     * window managers then restore a maximised owner to its normal size.
     */
    static Dialog<ButtonType> over(Window owner) {
        Dialog<ButtonType> dialog = new Dialog<>();
        dialog.initOwner(owner);
        dialog.initModality(Modality.NONE);
        dialog.setResizable(true);
        Window window = dialog.getDialogPane().getScene().getWindow();
        EventHandler<javafx.event.Event> block = event -> {
            event.consume();
            if (Set.of(MouseEvent.MOUSE_PRESSED, KeyEvent.KEY_PRESSED, WindowEvent.WINDOW_CLOSE_REQUEST)
                    .contains(event.getEventType())) window.requestFocus();
        };
        dialog.showingProperty().addListener((observable, before, shown) -> {
            if (shown) {
                fit(dialog);
                StartSize.keep((Stage) window);
                owner.addEventFilter(InputEvent.ANY, block);
                owner.addEventFilter(WindowEvent.WINDOW_CLOSE_REQUEST, block);
            } else {
                owner.removeEventFilter(InputEvent.ANY, block);
                owner.removeEventFilter(WindowEvent.WINDOW_CLOSE_REQUEST, block);
            }
        });
        return dialog;
    }

    /** Sizes a dialog to its content, and keeps all of it, with its buttons, on the screen. */
    public static void fit(Dialog<?> dialog) {
        DialogPane pane = dialog.getDialogPane();
        Window window = pane.getScene().getWindow();
        Window owner = dialog.getOwner();
        Rectangle2D screen =
                Screen.getScreensForRectangle(owner.getX(), owner.getY(), owner.getWidth(), owner.getHeight()).stream()
                        .findFirst()
                        .orElse(Screen.getPrimary())
                        .getVisualBounds();
        pane.applyCss();
        double width = Math.min(pane.prefWidth(-1), screen.getWidth());
        double frame = window.isShowing()
                ? Math.max(0, window.getHeight() - pane.getScene().getHeight())
                : 0;
        double height = Math.min(pane.prefHeight(width) + frame, screen.getHeight() - TITLE_BAR_HEIGHT);
        // Otherwise the pane keeps its content's minimum height, and pushes the buttons out of a smaller window.
        pane.setMinHeight(0);
        if (pane.getContent() instanceof Region content) content.setMinHeight(0);
        window.setWidth(width);
        window.setHeight(height);
        window.setX(within(owner.getX() + (owner.getWidth() - width) / 2, screen.getMinX(), screen.getMaxX() - width));
        window.setY(within(
                owner.getY() + (owner.getHeight() - height) / 2,
                screen.getMinY(),
                screen.getMaxY() - height - TITLE_BAR_HEIGHT));
    }

    private static double within(double value, double least, double most) {
        return Math.max(least, Math.min(value, most));
    }
}
