package org.slotwarden.app.view.login;

import atlantafx.base.theme.Styles;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import javafx.application.Platform;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.ButtonBar;
import javafx.scene.control.ButtonType;
import javafx.scene.control.Dialog;
import javafx.scene.control.PasswordField;
import javafx.scene.control.TextField;
import javafx.stage.Window;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.ssh.Prompter;
import org.slotwarden.app.view.common.Widgets;
import org.slotwarden.protocol.text.Printable;

/** Shows login prompts as dialogs. A dialog that times out counts as cancelled. */
public final class DialogPrompter implements Prompter {
    private static final long WAIT_MINUTES = 10;

    private final Window owner;
    private final NewHostsDialog newHosts;

    public DialogPrompter(Window owner) {
        this.owner = owner;
        newHosts = new NewHostsDialog(owner);
    }

    @Override
    public boolean trustNewHost(String host, String keyType, String fingerprint) {
        return newHosts.ask(host, keyType, fingerprint)
                .completeOnTimeout(false, WAIT_MINUTES, TimeUnit.MINUTES)
                .join();
    }

    @Override
    public char @Nullable [] passphrase(Path keyFile, boolean again) {
        List<String> typed = ask(
                "Unlock",
                again ? "That was wrong." : "A key is locked.",
                "",
                List.of(new Question("Passphrase for " + keyFile, true)));
        return typed == null ? null : typed.get(0).toCharArray();
    }

    @Override
    public @Nullable List<String> answer(Challenge challenge) {
        return ask(
                "Log in",
                challenge.again()
                        ? "Log in to " + challenge.login() + " again? Nothing is tried until you do."
                        : challenge.login() + " asks:",
                challenge.instruction(),
                challenge.questions());
    }

    private synchronized @Nullable List<String> ask(
            String verb, String heading, String instruction, List<Question> questions) {
        CompletableFuture<Optional<List<String>>> answer = new CompletableFuture<>();
        Platform.runLater(() -> {
            List<Node> content = new ArrayList<>(List.of(Widgets.text(heading, Styles.TEXT_BOLD)));
            List<TextField> fields = new ArrayList<>();
            lines(instruction, content);
            for (Question question : questions) {
                TextField field = question.secret() ? new PasswordField() : new TextField();
                field.setId(fields.isEmpty() ? "answer" : "answer-" + fields.size());
                field.setAccessibleText(Printable.of(question.text()));
                fields.add(field);
                lines(question.text(), content);
                content.add(field);
            }
            Dialog<ButtonType> dialog = Widgets.dialog(owner, verb, content.toArray(Node[]::new));
            // A dialog that opens by itself must not be accepted by an Enter meant for something else.
            Button confirm = Widgets.confirmButton(dialog, verb);
            confirm.setDefaultButton(false);
            fields.forEach(field -> field.setOnAction(event -> {
                if (!field.getText().isEmpty()) confirm.fire();
            }));
            dialog.setOnHidden(event -> {
                answer.complete(
                        dialog.getResult() != null && dialog.getResult().getButtonData() == ButtonBar.ButtonData.OK_DONE
                                ? Optional.of(
                                        fields.stream().map(TextField::getText).toList())
                                : Optional.empty());
                fields.forEach(TextField::clear);
            });
            Widgets.onUi(answer, given -> dialog.close(), failure -> dialog.close());
            dialog.show();
            (fields.isEmpty() ? dialog.getDialogPane() : fields.get(0)).requestFocus();
        });
        return answer.completeOnTimeout(Optional.empty(), WAIT_MINUTES, TimeUnit.MINUTES)
                .join()
                .orElse(null);
    }

    private static void lines(String text, List<Node> content) {
        text.lines()
                .filter(line -> !line.isBlank())
                .limit(12)
                .forEach(line -> content.add(Widgets.text(line.substring(0, Math.min(line.length(), 300)))));
    }
}
