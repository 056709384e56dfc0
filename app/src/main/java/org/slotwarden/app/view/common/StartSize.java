package org.slotwarden.app.view.common;

import java.util.function.DoubleConsumer;
import javafx.animation.PauseTransition;
import javafx.application.Platform;
import javafx.beans.property.ReadOnlyDoubleProperty;
import javafx.beans.value.ChangeListener;
import javafx.stage.Stage;
import javafx.util.Duration;

/**
 * Works around a race in JavaFX on Linux: as the window manager frames a new window, that window can fall back to GTK's default size
 * or to its own minimum.
 */
public final class StartSize {
    private static final double GTK_DEFAULT_PIXELS = 200;
    private static final Duration FRAMING_TIME = Duration.seconds(3);

    private StartSize() {}

    /** Call this as the window is shown. */
    public static void keep(Stage stage) {
        undoShrinking(stage.widthProperty(), stage.getMinWidth(), stage::setWidth);
        undoShrinking(stage.heightProperty(), stage.getMinHeight(), stage::setHeight);
    }

    private static void undoShrinking(ReadOnlyDoubleProperty size, double minimum, DoubleConsumer setter) {
        double fallback = Math.max(minimum, GTK_DEFAULT_PIXELS);
        ChangeListener<Number> undo = (observable, before, now) -> {
            boolean fellBack = now.doubleValue() == GTK_DEFAULT_PIXELS || now.doubleValue() == minimum;
            if (fellBack && before.doubleValue() > fallback)
                Platform.runLater(() -> setter.accept(before.doubleValue()));
        };
        size.addListener(undo);
        PauseTransition framing = new PauseTransition(FRAMING_TIME);
        framing.setOnFinished(event -> size.removeListener(undo));
        framing.play();
    }
}
