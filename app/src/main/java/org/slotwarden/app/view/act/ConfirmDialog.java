package org.slotwarden.app.view.act;

import atlantafx.base.theme.Styles;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import javafx.scene.control.Button;
import javafx.scene.control.ButtonType;
import javafx.scene.control.Dialog;
import javafx.scene.control.Label;
import javafx.scene.control.TextField;
import javafx.scene.layout.VBox;
import javafx.stage.Window;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.view.common.Confirmation;
import org.slotwarden.app.view.common.Dialogs;
import org.slotwarden.app.view.common.Widgets;
import org.slotwarden.protocol.text.BadInputException;
import org.slotwarden.protocol.text.Causes;
import org.slotwarden.protocol.text.Printable;
import org.slotwarden.styles.Tone;

/**
 * A confirmation with at most one text field. The dialog stays open until the request succeeds, so that the operator sees a
 * refusal and loses nothing typed.
 */
public final class ConfirmDialog {
    private ConfirmDialog() {}

    /** @param send takes what was typed; it may throw {@link BadInputException} */
    public static Button show(
            Window owner,
            String verb,
            String question,
            String effect,
            @Nullable String fieldLabel,
            String initial,
            Function<String, CompletableFuture<?>> send,
            Runnable accepted) {
        TextField field = new TextField(initial);
        field.setId("answer");
        field.setAccessibleText(fieldLabel);
        Label error = Widgets.text("", "toned");
        Tone.WARNING.apply(error);
        VBox input = fieldLabel == null ? new VBox() : new VBox(4, Widgets.text(fieldLabel, "hint"), field);
        Dialog<ButtonType> dialog = Widgets.dialog(
                owner, verb, Widgets.text(question, Styles.TEXT_BOLD), Widgets.text(effect), input, error);
        Button confirm = Confirmation.button(dialog, verb, button -> {
            Consumer<String> refused = why -> {
                error.setText(Tone.WARNING.signed(Printable.of(why)));
                button.setDisable(false);
                Dialogs.fit(dialog);
            };
            button.setDisable(true);
            try {
                Widgets.onUi(
                        send.apply(field.getText()),
                        reply -> {
                            dialog.close();
                            accepted.run();
                        },
                        refused);
            } catch (BadInputException e) {
                refused.accept(Causes.of(e));
            }
        });
        // Enter confirms only once the text has been changed, when it is unlikely to be an accident.
        field.setOnAction(event -> {
            if (!field.getText().equals(initial)) confirm.fire();
        });
        dialog.show();
        field.requestFocus();
        return confirm;
    }

    /** Like {@link #show}, with a red button. */
    public static void showDestructive(
            Window owner,
            String verb,
            String question,
            String effect,
            @Nullable String fieldLabel,
            String initial,
            Function<String, CompletableFuture<?>> send,
            Runnable accepted) {
        Widgets.markDestructive(show(owner, verb, question, effect, fieldLabel, initial, send, accepted));
    }

    /** Asks before discarding something that exists only in the console. Sends no request. */
    public static void beforeLosing(Window owner, String verb, String question, String effect, Runnable accepted) {
        showDestructive(
                owner, verb, question, effect, null, "", unused -> CompletableFuture.completedFuture(true), accepted);
    }
}
