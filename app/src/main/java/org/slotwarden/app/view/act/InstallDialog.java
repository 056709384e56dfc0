package org.slotwarden.app.view.act;

import static java.util.stream.Collectors.groupingBy;

import atlantafx.base.theme.Styles;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import javafx.animation.Timeline;
import javafx.scene.control.Button;
import javafx.scene.control.ButtonType;
import javafx.scene.control.Dialog;
import javafx.scene.control.Label;
import javafx.scene.control.ProgressBar;
import javafx.scene.control.ScrollPane;
import javafx.scene.layout.VBox;
import javafx.stage.Window;
import org.slotwarden.app.connect.NodeLink;
import org.slotwarden.app.deploy.Installer;
import org.slotwarden.app.deploy.NodeTasks;
import org.slotwarden.app.fleet.Fleet;
import org.slotwarden.app.fleet.NodeNames;
import org.slotwarden.app.view.common.Confirmation;
import org.slotwarden.app.view.common.Widgets;
import org.slotwarden.styles.Tone;

/** Says what a task will do on some nodes, runs it, and shows each node's progress. */
final class InstallDialog {
    private final Dialog<ButtonType> dialog;
    private final ProgressBar bar = new ProgressBar(0);
    private final Label count = Widgets.line("", "hint");
    private final VBox outcome = new VBox(8);
    private Map<String, NodeTasks.Progress> shown = Map.of();

    private InstallDialog(
            Fleet fleet,
            Window owner,
            List<String> nodes,
            String verb,
            String title,
            String effect,
            NodeTasks.Task task,
            Consumer<String> status) {
        bar.setMaxWidth(Double.MAX_VALUE);
        bar.setAccessibleText("Nodes done");
        bar.setVisible(false);
        ScrollPane scroll = Widgets.growingScroll(outcome, 170);
        dialog = Widgets.dialog(
                owner,
                verb,
                Widgets.text(title + " · " + NodeNames.of(nodes), Styles.TITLE_4),
                Widgets.text(effect),
                bar,
                count,
                scroll);
        dialog.setResizable(true);
        Confirmation.button(dialog, verb, confirm -> {
            confirm.setDisable(true);
            follow(
                    new NodeTasks(
                            fleet.login(),
                            nodes.stream()
                                    .flatMap(name -> fleet.target(name).stream())
                                    .toList(),
                            task,
                            name -> fleet.link(name).ifPresent(NodeLink::reconnect)),
                    title,
                    status);
        });
    }

    static void install(Fleet fleet, Window owner, List<String> nodes, Consumer<String> status) {
        new InstallDialog(
                        fleet,
                        owner,
                        nodes,
                        "Install",
                        "Install or upgrade the agent",
                        "The package is uploaded, and installed as root or through sudo -n; with sudo, you join the group that may watch. A new agent only observes; an upgrade keeps the policy and the history. No job is disturbed. Where Puppet or Ansible manages packages, install it there instead.",
                        new Installer(fleet.temporaryAgent().payloads()),
                        status)
                .dialog.show();
    }

    static void bringJava(Fleet fleet, Window owner, List<String> nodes, Consumer<String> status) {
        new InstallDialog(
                        fleet,
                        owner,
                        nodes,
                        "Upload",
                        "Look with our own Java",
                        "The agent and a small Java go into ~/.cache/slotwarden, which takes about 50 MiB. It needs no root, only watches, and ends with each connection.",
                        fleet.temporaryAgent()::bringJava,
                        status)
                .dialog.show();
    }

    private void follow(NodeTasks tasks, String title, Consumer<String> status) {
        bar.setVisible(true);
        Timeline pulse = Widgets.every(250, () -> show(tasks.progress()));
        dialog.setOnHidden(event -> tasks.cancel());
        Widgets.onUi(
                tasks.finished(),
                unused -> {
                    pulse.stop();
                    show(tasks.progress());
                    status.accept(title + ": " + count.getText());
                    ((Button) dialog.getDialogPane().lookupButton(ButtonType.CANCEL)).setText("Close");
                },
                status);
    }

    private void show(Map<String, NodeTasks.Progress> progress) {
        if (progress.equals(shown)) return;
        shown = progress;
        Map<NodeTasks.Stage, Long> stages =
                progress.values().stream().collect(groupingBy(NodeTasks.Progress::stage, Collectors.counting()));
        long done = stages.getOrDefault(NodeTasks.Stage.DONE, 0L);
        long failed = stages.getOrDefault(NodeTasks.Stage.FAILED, 0L);
        bar.setProgress((double) (done + failed) / progress.size());
        count.setText(done + " of " + progress.size() + " done" + (failed == 0 ? "." : ", " + failed + " failed."));
        outcome.getChildren()
                .setAll(NodeNames.byValue(progress).entrySet().stream()
                        .sorted(Comparator.comparing(same -> same.getKey().stage()))
                        .limit(30)
                        .map(same -> Widgets.card(
                                same.getKey().stage() == NodeTasks.Stage.FAILED ? Tone.WARNING : Tone.PLAIN,
                                NodeNames.of(same.getValue()),
                                same.getKey().text(),
                                null))
                        .toList());
    }
}
