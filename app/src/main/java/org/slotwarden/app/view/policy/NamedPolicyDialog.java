package org.slotwarden.app.view.policy;

import java.util.List;
import java.util.function.Consumer;
import javafx.scene.control.TextField;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Priority;
import javafx.scene.layout.VBox;
import javafx.stage.Window;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.policy.Library;
import org.slotwarden.app.view.common.Widgets;
import org.slotwarden.app.view.editor.Editor;
import org.slotwarden.core.policy.Policy;
import org.slotwarden.core.policy.PolicyJson;
import org.slotwarden.protocol.text.BadInputException;
import org.slotwarden.protocol.text.Causes;

/** Edits one of the console's named policies. Saving it changes no node. */
final class NamedPolicyDialog {
    private final Library library;
    private final @Nullable String oldName;
    private final Policy start;
    private final Consumer<String> saved;
    private final TextField name = new TextField();
    private final PolicyDialog sheet;
    private final Editor editor;

    /** @param oldName null for a new policy */
    NamedPolicyDialog(Library library, Window owner, @Nullable String oldName, Policy start, Consumer<String> saved) {
        this.library = library;
        this.oldName = oldName;
        this.start = start;
        this.saved = saved;
        sheet = new PolicyDialog(owner, "Policy", "Save");
        sheet.onConfirm(this::save);
        editor = new Editor(List.of(PolicyJson.write(start)), this::edited);
        sheet.guard(() -> editor.problem() != null || !editor.changes().isEmpty());
    }

    void show(String suggestedName) {
        name.setText(suggestedName);
        name.setId("answer");
        name.setAccessibleText("Name");
        HBox top = Widgets.row(
                10,
                Widgets.line("Name"),
                name,
                Widgets.line("Saving changes no node. Assign it, and then apply it.", "hint"));
        VBox.setVgrow(editor.view(), Priority.ALWAYS);
        sheet.show(
                oldName == null ? "A new named policy" : "The policy “" + oldName + "”",
                new VBox(10, top, editor.view()));
    }

    private void edited() {
        sheet.complain(editor.problem());
        sheet.confirm.setDisable(editor.problem() != null);
    }

    private void save() {
        try {
            String kept = library.save(oldName, name.getText(), PolicyJson.change(start, editor.changes()));
            sheet.close();
            saved.accept(kept);
        } catch (BadInputException e) {
            sheet.complain(Causes.of(e));
        }
    }
}
