package org.slotwarden.app.view.act;

import java.util.regex.Pattern;
import javafx.event.ActionEvent;
import javafx.scene.control.ButtonType;
import javafx.scene.control.Dialog;
import javafx.scene.control.Label;
import javafx.scene.control.TextArea;
import javafx.stage.Window;
import org.slotwarden.app.connect.Target;
import org.slotwarden.app.view.common.Widgets;
import org.slotwarden.app.workspace.Workspace;
import org.slotwarden.protocol.text.BadInputException;
import org.slotwarden.protocol.text.Causes;
import org.slotwarden.protocol.text.Printable;
import org.slotwarden.styles.Tone;

/** Adds nodes to the fleet by name. */
public final class AddNodesDialog {
    private AddNodesDialog() {}

    public static void show(Workspace workspace, Window owner) {
        TextArea hosts = new TextArea();
        hosts.setId("answer");
        hosts.setAccessibleText("Hosts");
        hosts.setPrefRowCount(6);
        Label error = Widgets.text("", "toned");
        Tone.WARNING.apply(error);
        Dialog<ButtonType> dialog = Widgets.dialog(
                owner,
                "Add nodes",
                Widgets.text(
                        "Nodes that run slotwarden-agent, as [user@]host[:port], with spaces, commas or lines between them."),
                hosts,
                error);
        Widgets.confirmButton(dialog, "Add").addEventFilter(ActionEvent.ACTION, event -> {
            try {
                Pattern.compile("[\\s\\h,;]+")
                        .splitAsStream(hosts.getText())
                        .filter(host -> !host.isEmpty())
                        .map(host -> Target.parse(host, workspace.defaults()))
                        .toList()
                        .forEach(workspace.fleet()::add);
            } catch (BadInputException e) {
                error.setText(Tone.WARNING.signed(Printable.of(Causes.of(e))));
                event.consume();
            }
        });
        dialog.show();
        hosts.requestFocus();
    }
}
