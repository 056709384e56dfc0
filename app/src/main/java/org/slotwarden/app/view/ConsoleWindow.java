package org.slotwarden.app.view;

import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import javafx.application.Platform;
import javafx.geometry.Rectangle2D;
import javafx.scene.Scene;
import javafx.scene.layout.StackPane;
import javafx.stage.Screen;
import javafx.stage.Stage;
import org.slotwarden.app.ssh.Prompter;
import org.slotwarden.app.view.common.StartSize;
import org.slotwarden.app.view.common.Widgets;
import org.slotwarden.app.view.frame.FileActions;
import org.slotwarden.app.view.login.DialogPrompter;
import org.slotwarden.app.workspace.Workspace;
import org.slotwarden.styles.Theme;

/** Opens the console's window at once, and fills it when its fleet is ready. */
public final class ConsoleWindow {
    /** Runs off the UI thread. */
    public interface Opener {
        Workspace open(Prompter prompter) throws IOException;
    }

    private ConsoleWindow() {}

    /** Returns when the operator has closed the window. */
    public static void showAndWait(Opener opener) throws Exception {
        CompletableFuture<Stage> shown = new CompletableFuture<>();
        CompletableFuture<Void> closed = new CompletableFuture<>();
        Platform.startup(() -> {
            Stage stage = new Stage();
            stage.setOnHidden(event -> closed.complete(null));
            showEmpty(stage);
            shown.complete(stage);
        });
        Stage stage = shown.get(1, TimeUnit.MINUTES);
        Workspace workspace = opener.open(new DialogPrompter(stage));
        try (AutoCloseable resources = workspace.resources()) {
            Platform.runLater(() -> FleetScreen.show(workspace, stage, FileActions.Picker.standard(stage)));
            closed.get();
        }
    }

    public static void showEmpty(Stage stage) {
        Rectangle2D screen = Screen.getPrimary().getVisualBounds();
        Scene scene = new Scene(new StackPane(Widgets.text("Starting…", "hint")));

        stage.setWidth(Math.min(1400, screen.getWidth()));
        stage.setHeight(Math.min(880, screen.getHeight()));
        Theme.LIGHT.apply(scene);
        stage.setScene(scene);
        stage.setTitle("Slotwarden");
        stage.getIcons().add(Theme.icon());
        stage.setMinWidth(1024);
        stage.setMinHeight(560);
        StartSize.keep(stage);
        stage.show();
    }
}
