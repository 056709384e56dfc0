package org.slotwarden.app.view.act;

import static java.util.stream.Collectors.joining;

import atlantafx.base.theme.Styles;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import javafx.animation.Timeline;
import javafx.beans.property.ReadOnlyStringWrapper;
import javafx.geometry.Pos;
import javafx.scene.control.Button;
import javafx.scene.control.ButtonType;
import javafx.scene.control.Dialog;
import javafx.scene.control.Label;
import javafx.scene.control.ProgressBar;
import javafx.scene.control.TableColumn;
import javafx.scene.control.TableView;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Priority;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;
import javafx.stage.Window;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.fleet.Fleet;
import org.slotwarden.app.fleet.NodeState;
import org.slotwarden.app.view.common.HealthText;
import org.slotwarden.app.view.common.Widgets;
import org.slotwarden.core.condor.Knob;
import org.slotwarden.core.policy.PolicyJson;
import org.slotwarden.core.policy.PolicyKeys;
import org.slotwarden.protocol.model.Cleanup;
import org.slotwarden.protocol.model.Fix;
import org.slotwarden.protocol.model.FixResult;
import org.slotwarden.protocol.model.HeldGroup;
import org.slotwarden.protocol.model.PolicyState;
import org.slotwarden.protocol.text.DurationInput;
import org.slotwarden.protocol.text.Printable;
import org.slotwarden.protocol.text.Sizes;
import org.slotwarden.protocol.wire.Request;
import org.slotwarden.protocol.wire.Wire;
import org.slotwarden.styles.Tone;

/** A schedd's held jobs by owner and reason, and the progress of releasing or removing a group. */
final class HeldJobsDialog {
    private final Fleet fleet;
    private final String operator;

    private final String node;
    private final Consumer<String> status;
    private final Dialog<ButtonType> dialog;
    private final TableView<HeldGroup> table = new TableView<>();
    private final Button list = Widgets.button("List again", this::list);
    private final Button release = Widgets.button("Release…", () -> act(Fix.RELEASE_HELD, "Release"));
    private final Button remove = Widgets.button("Remove…", () -> act(Fix.REMOVE_HELD, "Remove"));
    private final Button stop = Widgets.button("Stop this owner…", this::stopOwner);
    private final Button stopOrResume = Widgets.button("Stop", this::stopOrResume);
    private final ProgressBar bar = new ProgressBar();
    private final Label progress = Widgets.text("");
    private final VBox cleanupBox = new VBox(6, progress, new HBox(10, bar, stopOrResume));
    private @Nullable Cleanup cleanup;

    HeldJobsDialog(Fleet fleet, String operator, Window owner, String node, Consumer<String> status) {
        this.fleet = fleet;
        this.operator = operator;

        this.node = node;
        this.status = status;
        table.setId("held");
        table.setAccessibleText("Held jobs by owner and reason");
        table.getStyleClass().add(Styles.DENSE);
        table.setPrefHeight(220);
        table.setColumnResizePolicy(TableView.CONSTRAINED_RESIZE_POLICY_FLEX_LAST_COLUMN);
        table.getColumns()
                .setAll(List.of(
                        column("Jobs", 80, group -> Sizes.count(group.jobs())),
                        column("Owner", 120, HeldGroup::owner),
                        column("Code", 60, group -> Long.toString(group.code())),
                        column("Reason", 0, HeldGroup::reason)));
        table.getColumns().get(0).getStyleClass().add("figure");
        table.getSelectionModel().selectedItemProperty().addListener(observable -> refresh());
        Widgets.markDestructive(remove);
        stopOrResume.setId("stop-or-resume");
        VBox.setVgrow(table, Priority.ALWAYS);
        bar.setMaxWidth(Double.MAX_VALUE);
        HBox.setHgrow(bar, Priority.ALWAYS);
        ((HBox) bar.getParent()).setAlignment(Pos.CENTER_LEFT);
        cleanupBox.setMinHeight(70);
        dialog = Widgets.dialog(
                owner,
                "Held jobs",
                Widgets.text("Held jobs on " + node, Styles.TITLE_4),
                table,
                new HBox(6, release, remove, stop, list),
                cleanupBox);
        ((Region) dialog.getDialogPane().getContent()).setPrefWidth(860);
        dialog.getDialogPane().getButtonTypes().add(ButtonType.CLOSE);
        dialog.setResizable(true);
    }

    void show() {
        Timeline pulse = Widgets.every(500, this::refresh);
        dialog.setOnHidden(event -> pulse.stop());
        list();
        refresh();
        dialog.show();
    }

    private void list() {
        list.setDisable(true);
        table.getItems().clear();
        table.setPlaceholder(Widgets.text("Asking the schedd. With a large queue that takes minutes.", "hint"));
        Widgets.onUi(
                fleet.askToChange(node, Request.GetHeld::new, HeldGroup[].class),
                groups -> {
                    table.getItems().setAll(groups);
                    table.setPlaceholder(Widgets.text("No job is held.", "hint"));
                    list.setDisable(false);
                },
                problem -> {
                    table.setPlaceholder(Widgets.text(Tone.WARNING.signed(problem)));
                    list.setDisable(false);
                });
    }

    private void act(String action, String verb) {
        HeldGroup group = table.getSelectionModel().getSelectedItem();
        if (group != null) showFixDialog(Fix.of(action, verb + " " + Sizes.count(group.jobs()) + " jobs", group.id()));
    }

    /** Refuses the owner's new jobs. A cap on their job count would let the flood back in once the queue was cleared. */
    private void stopOwner() {
        String owner = table.getSelectionModel().getSelectedItem().owner();
        ConfirmDialog.show(
                dialog.getDialogPane().getScene().getWindow(),
                "Stop",
                "Take no new jobs from " + owner + " on " + node + "?",
                "Their jobs in the queue stay, and other owners can submit as usual. It ends by itself. If other owners are stopped already, all end at the latest of their times.",
                "For",
                "24 h",
                time -> refuse(owner, DurationInput.seconds("the time", time, Request.SetPolicy.MAX_DAYS)),
                () -> status.accept("The policy of " + node + " now refuses new jobs from " + owner + "."));
    }

    private CompletableFuture<?> refuse(String owner, int seconds) {
        String key = PolicyJson.KNOB_PREFIX + Knob.REFUSE_JOBS_OF;
        return fleet.ask(node, Request.GetPolicy::new, PolicyState.class).thenCompose(now -> {
            String owners = Stream.concat(
                            Stream.of(PolicyKeys.of(now.policy())
                                    .path(key)
                                    .asText()
                                    .split(",", -1)),
                            Stream.of(owner))
                    .filter(name -> !name.isEmpty())
                    .distinct()
                    .collect(joining(","));
            // The owners share one setting, and so one expiry.
            long earlierEnd = now.override() == null ? 0 : now.override().keys().getOrDefault(key, 0L);
            int forSeconds = (int) Math.max(
                    seconds,
                    (earlierEnd - fleet.node(node).map(NodeState::heardMillis).orElse(earlierEnd)) / 1000);
            return fleet.askToChange(
                    node,
                    id -> new Request.SetPolicy(
                            id,
                            Wire.JSON.createObjectNode().put(key, owners),
                            now.revision(),
                            false,
                            operator,
                            "A flood of held jobs.",
                            forSeconds),
                    PolicyState.class);
        });
    }

    private void showFixDialog(Fix fix) {
        new FixDialog(fleet, operator, dialog.getDialogPane().getScene().getWindow(), List.of(node), fix, status)
                .show();
    }

    private void stopOrResume() {
        Fix fix = new Fix(running() ? Fix.CANCEL_CLEANUP : Fix.RESUME_CLEANUP, null, null, null);
        Widgets.onUi(
                fleet.askToChange(node, id -> new Request.ApplyFix(id, fix, null, operator), FixResult.class),
                result -> status.accept(result.summary()),
                status);
    }

    private boolean running() {
        return cleanup != null && cleanup.state().equals(Cleanup.RUNNING);
    }

    private void refresh() {
        Cleanup now =
                fleet.node(node).map(state -> state.roster().health().cleanup()).orElse(null);
        cleanup = now;
        boolean off = running() || table.getSelectionModel().getSelectedItem() == null;
        release.setDisable(off);
        remove.setDisable(off);
        stop.setDisable(table.getSelectionModel().getSelectedItem() == null);
        cleanupBox.setVisible(now != null);
        if (now == null) return;
        boolean finished = now.state().equals(Cleanup.DONE);
        if (finished) table.getItems().remove(now.group());
        progress.setText(Printable.of(HealthText.of(now)));
        bar.setProgress((double) now.doneJobs() / Math.max(1, now.group().jobs()));
        stopOrResume.setText(running() ? "Stop" : "Resume");
        stopOrResume.setVisible(!finished);
    }

    /** @param width 0 to take the remaining width */
    private static TableColumn<HeldGroup, String> column(String title, double width, Function<HeldGroup, String> text) {
        TableColumn<HeldGroup, String> column = new TableColumn<>(title);
        if (width > 0) {
            column.setMinWidth(width);
            column.setMaxWidth(width);
        }
        column.setSortable(false);
        column.setCellValueFactory(cell -> new ReadOnlyStringWrapper(Printable.of(text.apply(cell.getValue()))));
        return column;
    }
}
