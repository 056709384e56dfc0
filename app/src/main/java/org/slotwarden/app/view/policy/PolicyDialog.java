package org.slotwarden.app.view.policy;

import atlantafx.base.theme.Styles;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.ButtonType;
import javafx.scene.control.Dialog;
import javafx.scene.control.Label;
import javafx.scene.layout.BorderPane;
import javafx.scene.layout.Priority;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;
import javafx.stage.Window;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.past.FleetQuery;
import org.slotwarden.app.view.act.ConfirmDialog;
import org.slotwarden.app.view.common.Confirmation;
import org.slotwarden.app.view.common.QueryProgress;
import org.slotwarden.app.view.common.Widgets;
import org.slotwarden.protocol.text.Printable;
import org.slotwarden.styles.Tone;

/** The large dialog in which a change is put together and previewed. */
final class PolicyDialog {
    final Dialog<ButtonType> dialog;
    final Button confirm;
    private final Label heading = Widgets.line("", Styles.TITLE_4);
    private final Label problem = Widgets.text("", "toned");
    private final BorderPane body = new BorderPane();
    private Runnable next = () -> {};
    private boolean leaving;

    PolicyDialog(Window owner, String title, String verb) {
        Tone.WARNING.apply(problem);
        body.setPrefHeight(550);
        body.setMinHeight(200);
        VBox.setVgrow(body, Priority.ALWAYS);
        dialog = Widgets.dialog(owner, title, heading, body, problem);
        dialog.setResizable(true);
        ((Region) dialog.getDialogPane().getContent()).setPrefWidth(1020);
        confirm = Confirmation.button(dialog, verb, button -> advance());
    }

    /** Sets what the confirm button does on the page that is shown. Confirming does not close the dialog. */
    void onConfirm(Runnable step) {
        next = step;
    }

    void advance() {
        next.run();
    }

    /** Makes Escape, Cancel and the window's close button ask first if there are edits. */
    void guard(BooleanSupplier edited) {
        dialog.setOnCloseRequest(event -> {
            if (leaving || !edited.getAsBoolean()) return;
            event.consume();
            ConfirmDialog.beforeLosing(
                    dialog.getDialogPane().getScene().getWindow(),
                    "Discard",
                    "Discard your edits?",
                    "No node has been changed.",
                    this::close);
        });
    }

    void close() {
        leaving = true;
        dialog.close();
    }

    void show(String title, Node content) {
        heading.setText(Printable.of(title));
        body.setCenter(content);
        complain(null);
        if (!dialog.isShowing()) dialog.show();
    }

    void complain(@Nullable String text) {
        problem.setText(text == null ? "" : Tone.WARNING.signed(Printable.of(text)));
    }

    /** Closes the dialog once the rollout has begun, or shows why the rollout failed to start. */
    void start(CompletableFuture<String> rollout, Consumer<String> started) {
        confirm.setDisable(true);
        Widgets.onUi(
                rollout,
                id -> {
                    close();
                    started.accept(id);
                },
                cause -> {
                    confirm.setDisable(false);
                    complain("Nothing was changed: " + cause);
                });
    }

    /** Shows a query's progress, and hands over its result unless the dialog has closed. */
    <T> void await(String title, FleetQuery<T> query, Consumer<FleetQuery.Result<T>> done) {
        confirm.setDisable(true);
        show(title, QueryProgress.ofPreview(dialog, query, done));
    }
}
