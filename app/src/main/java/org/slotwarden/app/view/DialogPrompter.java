package org.slotwarden.app.view;

import static java.util.Objects.requireNonNull;

import atlantafx.base.theme.Styles;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import javafx.application.Platform;
import javafx.scene.control.ButtonBar;
import javafx.scene.control.ButtonType;
import javafx.scene.control.Dialog;
import javafx.scene.control.PasswordField;
import javafx.scene.control.TextField;
import javafx.stage.Window;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.connect.Prompter;
import org.slotwarden.app.connect.Target;
import org.slotwarden.app.view.common.Widgets;

/** Asks in dialogs, one at a time. An unanswered one counts as no after a while. */
public final class DialogPrompter implements Prompter {
    private static final long WAIT_MINUTES = 10;

    private final Window owner;

    public DialogPrompter(Window owner) {
        this.owner = owner;
    }

    @Override
    public boolean trustNewHost(Target target, String keyType, String fingerprint) {
        return confirmed("Trust", () -> {
            TextField print = new TextField(fingerprint);
            print.setId("fingerprint");
            print.setEditable(false);
            return Widgets.dialog(
                    owner,
                    "New host",
                    Widgets.text(target.name() + " is not in known_hosts.", Styles.TEXT_BOLD),
                    Widgets.text("Trust it only if this is its " + keyType + " key:"),
                    print,
                    Widgets.text("On the node, ssh-keygen -lf prints the fingerprint of a key in /etc/ssh.", "hint"));
        });
    }

    @Override
    public char @Nullable [] passphrase(Path keyFile, boolean again) {
        AtomicReference<String> typed = new AtomicReference<>("");
        boolean given = confirmed("Unlock", () -> {
            PasswordField field = new PasswordField();
            field.setId("answer");
            field.setAccessibleText("Passphrase");
            field.textProperty().addListener((observable, before, now) -> typed.set(now));
            Platform.runLater(field::requestFocus);
            return Widgets.dialog(
                    owner,
                    "Passphrase",
                    Widgets.text((again ? "That was wrong. " : "") + "Passphrase for " + keyFile),
                    field);
        });
        return given ? requireNonNull(typed.get()).toCharArray() : null;
    }

    private synchronized boolean confirmed(String verb, Supplier<Dialog<ButtonType>> maker) {
        CompletableFuture<Boolean> answer = new CompletableFuture<>();
        Platform.runLater(() -> {
            Dialog<ButtonType> dialog = maker.get();
            // A dialog that opens by itself must not be accepted by an Enter meant for something else.
            Widgets.confirmButton(dialog, verb).setDefaultButton(!verb.equals("Trust"));
            dialog.setOnHidden(event -> answer.complete(
                    dialog.getResult() != null && dialog.getResult().getButtonData() == ButtonBar.ButtonData.OK_DONE));
            Widgets.onUi(answer, yes -> dialog.close(), failure -> dialog.close());
            dialog.show();
        });
        return answer.completeOnTimeout(false, WAIT_MINUTES, TimeUnit.MINUTES).join();
    }
}
