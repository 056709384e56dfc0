package org.slotwarden.app.view;

import atlantafx.base.controls.ModalPane;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import javafx.stage.Stage;
import org.slotwarden.app.fleet.Captures;
import org.slotwarden.app.view.act.FleetActions;
import org.slotwarden.app.view.command.Palette;
import org.slotwarden.app.view.command.ShortcutSheet;
import org.slotwarden.app.view.common.Command;
import org.slotwarden.app.view.detail.DetailPane;
import org.slotwarden.app.view.detail.ExplainDialog;
import org.slotwarden.app.view.frame.FileActions;
import org.slotwarden.app.workspace.Workspace;
import org.slotwarden.styles.Theme;

/** The commands that do not depend on the page: the menu at the top right, the palette, and the shortcut sheet. */
final class WindowMenu {
    private final Workspace workspace;
    private final Stage stage;
    private final ModalPane modal;
    private final FileActions files;
    private final DetailPane details;
    private final Links links;
    private Theme theme;

    /** What the menu needs of the rest of the window. */
    interface Links {
        /** Every current command, including the menu's own. */
        List<Command> commands();

        /** The commands that work only on the Fleet page. */
        List<Command> treeCommands();

        void goTo(String node);

        void exportPage();

        void say(String status);
    }

    WindowMenu(Workspace workspace, Stage stage, ModalPane modal, FileActions files, DetailPane details, Links links) {
        this.workspace = workspace;
        this.stage = stage;
        this.modal = modal;
        this.files = files;
        this.details = details;
        this.links = links;
        theme = workspace.settings().get("theme", Theme.class).orElse(Theme.LIGHT);
        theme.apply(stage.getScene());
    }

    List<Command> commands() {
        boolean locked = workspace.fleet().readOnly();
        List<Command> commands = new ArrayList<>(List.of(
                Command.of("Commands…", "Shortcut+K", this::showPalette),
                Command.of(
                        "Keys",
                        "?",
                        () -> ShortcutSheet.show(
                                modal,
                                Stream.concat(links.commands().stream(), links.treeCommands().stream())
                                        .toList()))));
        commands.addAll(new FleetActions(workspace, stage, () -> files.picker().pick(null), links::say).commands());
        commands.addAll(List.of(
                Command.of(
                        "Open a capture…",
                        "Shortcut+O",
                        () -> files.open(Captures::open, capture -> {
                            workspace.addCapture(capture);
                            links.goTo(capture.name());
                        })),
                Command.of(
                        "Explain a log…",
                        () -> new ExplainDialog(stage, () -> files.picker().pick(null)).show()),
                Command.of("Export this page as CSV…", "Shortcut+E", links::exportPage),
                Command.of(
                        "Export the details as Markdown…",
                        () -> files.export("incident.md", details.shown()::markdown)),
                Command.of(
                        details.unfolds() ? "Fold the details of cards" : "Always show the details of cards",
                        details::switchFolding),
                Command.of(theme == Theme.LIGHT ? "Dark theme" : "Light theme", "t", this::switchTheme),
                Command.of(
                        locked ? "Switch read-only off" : "Switch read-only on",
                        () -> workspace.setReadOnly(!locked))));
        return commands;
    }

    void showPalette() {
        Palette.show(
                modal,
                Stream.concat(
                                links.commands().stream()
                                        .filter(command -> !command.title().equals("Commands…")),
                                workspace.fleet().nodes().stream()
                                        .map(node -> Command.of("Go to " + node.name(), () -> links.goTo(node.name()))))
                        .toList());
    }

    private void switchTheme() {
        theme = theme.other();
        theme.apply(stage.getScene());
        workspace.settings().put("theme", theme);
    }
}
