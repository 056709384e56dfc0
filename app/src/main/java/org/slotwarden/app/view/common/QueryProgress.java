package org.slotwarden.app.view.common;

import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import javafx.animation.Timeline;
import javafx.application.Platform;
import javafx.geometry.Pos;
import javafx.scene.Node;
import javafx.scene.control.Dialog;
import javafx.scene.control.ProgressBar;
import javafx.scene.layout.VBox;
import org.slotwarden.app.past.FleetQuery;
import org.slotwarden.protocol.text.Amounts;

/** Shows a dialog's query to several nodes while the dialog waits for the result. Use from the UI thread. */
public final class QueryProgress {
    private QueryProgress() {}

    /** The operator can go on without the slow nodes. Closing the dialog cancels the query, and drops its result. */
    public static <T> Node ofPreview(Dialog<?> dialog, FleetQuery<T> query, Consumer<FleetQuery.Result<T>> done) {
        dialog.showingProperty().addListener((observable, before, shown) -> {
            if (!shown) query.cancel();
        });
        VBox view = ofChange(query, result -> {
            if (dialog.isShowing()) done.accept(result);
        });
        view.getChildren().add(Widgets.small("Go on without the rest", query::cancel));
        return view;
    }

    /** Runs to the end whatever becomes of the dialog, so that every node's outcome is known. */
    public static <T> VBox ofChange(FleetQuery<T> query, Consumer<FleetQuery.Result<T>> done) {
        ProgressBar bar = new ProgressBar(0);
        bar.setAccessibleText("Nodes that have answered");
        Timeline pulse =
                Widgets.every(150, () -> bar.setProgress((double) query.answered() / Math.max(1, query.size())));
        CompletableFuture<?> unused = query.result()
                .thenAccept(result -> Platform.runLater(() -> {
                    pulse.stop();
                    done.accept(result);
                }));
        VBox view = new VBox(10, Widgets.line("Asking " + Amounts.count(query.size(), "node") + "…", "hint"), bar);
        view.setAlignment(Pos.CENTER);
        return view;
    }
}
