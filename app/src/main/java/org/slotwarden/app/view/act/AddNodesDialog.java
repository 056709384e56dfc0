package org.slotwarden.app.view.act;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import javafx.event.ActionEvent;
import javafx.geometry.Pos;
import javafx.scene.control.Button;
import javafx.scene.control.ButtonType;
import javafx.scene.control.Dialog;
import javafx.scene.control.Label;
import javafx.scene.control.TextArea;
import javafx.stage.Window;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.fleet.Fleet;
import org.slotwarden.app.fleet.NodeNames;
import org.slotwarden.app.hosts.HostList;
import org.slotwarden.app.hosts.Listed;
import org.slotwarden.app.ssh.Target;
import org.slotwarden.app.threads.Background;
import org.slotwarden.app.view.common.ViewRefresher;
import org.slotwarden.app.view.common.Widgets;
import org.slotwarden.protocol.text.Amounts;
import org.slotwarden.protocol.text.BadInputException;
import org.slotwarden.protocol.text.Causes;
import org.slotwarden.protocol.text.Printable;
import org.slotwarden.protocol.text.Sizes;
import org.slotwarden.styles.Tone;

/** Adds nodes to the fleet from a list that is typed, pasted or opened. */
public final class AddNodesDialog {

    private final Fleet fleet;
    private final Target defaults;

    private final TextArea typed = new TextArea();
    private final Label outcome = Widgets.text("", "toned");
    private final Dialog<ButtonType> dialog;
    private final Button add;
    private final ViewRefresher<Reading> reader = new ViewRefresher<>("hosts", (reading, asked) -> show(reading));
    private List<Listed> hosts = List.of();

    private record Reading(List<Listed> hosts, @Nullable String problem) {}

    /** @param chooseFile asks the operator for a file with the list */
    public AddNodesDialog(Fleet fleet, Target defaults, Window owner, Supplier<Optional<Path>> chooseFile) {
        this.fleet = fleet;
        this.defaults = defaults;

        typed.setId("answer");
        typed.setAccessibleText("Hosts");
        typed.setPrefRowCount(8);
        typed.setPromptText("root@wn[001-120,130].example.org");
        typed.textProperty().addListener((observable, before, text) -> read(() -> HostList.parse(text, "The list")));
        outcome.setMinHeight(54);
        outcome.setAlignment(Pos.TOP_LEFT);
        dialog = Widgets.dialog(
                owner,
                "Add nodes",
                Widgets.text(
                        "Names and ranges, an Ansible inventory, cells from a spreadsheet with their header, or the output of condor_status -json."),
                typed,
                Widgets.small(
                        "Open a file instead…",
                        () -> chooseFile.get().ifPresent(file -> {
                            typed.clear();
                            read(() -> HostList.read(file));
                        })),
                outcome);
        add = Widgets.confirmButton(dialog, "Add");
        add.setDisable(true);
        add.addEventFilter(ActionEvent.ACTION, event -> {
            List<Listed> chosen = hosts;
            Background.daemon("add-nodes", () -> chosen.forEach(host -> fleet.add(host.target(defaults))))
                    .start();
        });
    }

    public void show() {
        dialog.show();
        typed.requestFocus();
    }

    private void read(Supplier<List<Listed>> list) {
        add.setDisable(true);
        reader.ask(() -> {
            try {
                return new Reading(list.get(), null);
            } catch (BadInputException e) {
                return new Reading(List.of(), Causes.of(e));
            }
        });
    }

    private void show(Reading reading) {
        hosts = reading.hosts().stream()
                .limit(2L * Fleet.MAX_CONNECTED + 1)
                .filter(host -> !fleet.named(host.target(defaults).name()))
                .toList();
        String problem = !fleet.hasRoomFor(hosts.size())
                ? "That is " + Amounts.count(reading.hosts().size(), "host") + ", and one console connects to at most "
                        + Sizes.count((long) Fleet.MAX_CONNECTED) + ". Discover the pool instead."
                : reading.problem();
        int known = reading.hosts().size() - hosts.size();
        String found = (hosts.isEmpty()
                        ? ""
                        : Amounts.count(hosts.size(), "new node") + ": "
                                + NodeNames.of(hosts.stream().map(Listed::label).toList()) + ". ")
                + (known == 0 ? "" : "In the fleet already: " + known + ".");
        outcome.setText(Printable.of(problem == null ? found : Tone.WARNING.signed(problem)));
        (problem == null ? Tone.PLAIN : Tone.WARNING).apply(outcome);
        add.setDisable(problem != null || hosts.isEmpty());
    }
}
