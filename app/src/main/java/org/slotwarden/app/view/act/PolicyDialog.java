package org.slotwarden.app.view.act;

import static java.util.Objects.requireNonNull;

import atlantafx.base.theme.Styles;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import javafx.event.ActionEvent;
import javafx.geometry.Pos;
import javafx.scene.control.Button;
import javafx.scene.control.ButtonType;
import javafx.scene.control.CheckBox;
import javafx.scene.control.Dialog;
import javafx.scene.control.Label;
import javafx.scene.control.RadioButton;
import javafx.scene.control.ScrollPane;
import javafx.scene.control.ToggleButton;
import javafx.scene.control.ToggleGroup;
import javafx.scene.layout.Priority;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;
import javafx.stage.Window;
import org.controlsfx.control.SegmentedButton;
import org.slotwarden.app.view.common.ModeCounts;
import org.slotwarden.app.view.common.Widgets;
import org.slotwarden.app.workspace.Workspace;
import org.slotwarden.protocol.model.PolicyPreview;
import org.slotwarden.protocol.model.PolicyState;
import org.slotwarden.protocol.wire.Request;
import org.slotwarden.protocol.wire.Wire;

/** Changes Slotwarden's mode on some nodes, after showing which running jobs that would hold. */
public final class PolicyDialog {
    private static final Map<String, String> MEANINGS = Map.of(
            "observe", "Slotwarden only watches and records. HTCondor's own limits are put back.",
            "soft",
                    "A job may stay over its limit while the node has room. When it runs short, the job furthest over is held. Page cache never counts.",
            "hard",
                    "A job whose own memory passes its limit is held, and its owner is told why. Page cache never counts.");
    private static final String KNOB = "CGROUP_IGNORE_CACHE_MEMORY";

    private final Workspace workspace;
    private final List<String> nodes;
    private final Consumer<String> status;
    private final Dialog<ButtonType> dialog;
    private final Button apply;
    private final Label meaning = Widgets.text("");
    private final VBox outcome = new VBox(8);
    private final RadioButton newOnly =
            new RadioButton("New jobs only. Running jobs keep their terms where those are laxer.");
    private final RadioButton runningToo = new RadioButton("Running jobs too");
    private final CheckBox setKnob = new CheckBox("Also set " + KNOB + " where HTCondor has it");
    private final Map<String, PolicyPreview> previews = new TreeMap<>();
    private final Round round;
    private String mode = "";

    public PolicyDialog(Workspace workspace, Window owner, List<String> nodes, Consumer<String> status) {
        this.workspace = workspace;
        this.nodes = nodes;
        this.status = status;
        round = new Round(workspace, this::refresh);
        SegmentedButton modes = new SegmentedButton();
        for (String name : List.of("observe", "soft", "hard")) {
            ToggleButton button = new ToggleButton(name);
            button.setId("mode-" + name);
            button.setOnAction(event -> {
                button.setSelected(true);
                preview(name);
            });
            modes.getButtons().add(button);
        }
        new ToggleGroup().getToggles().addAll(newOnly, runningToo);
        newOnly.setSelected(true);
        runningToo.setId("cover-running");
        runningToo.selectedProperty().addListener(observable -> refresh());
        setKnob.setMnemonicParsing(false);
        setKnob.managedProperty().bind(setKnob.visibleProperty());
        outcome.setId("preview");
        meaning.setMinHeight(38);
        meaning.setAlignment(Pos.TOP_LEFT);
        ScrollPane scroll = new ScrollPane(outcome);
        scroll.setFitToWidth(true);
        scroll.setPrefHeight(230);
        VBox.setVgrow(scroll, Priority.ALWAYS);
        dialog = Widgets.dialog(
                owner,
                "Policy",
                Widgets.text(
                        "Slotwarden's mode on " + (nodes.size() == 1 ? nodes.get(0) : nodes.size() + " nodes"),
                        Styles.TITLE_4),
                Widgets.text(
                        "Nodes in each mode now: "
                                + ModeCounts.of(nodes.stream()
                                        .flatMap(name -> workspace.fleet().node(name).stream())
                                        .toList())
                                + ". This is not HTCondor's CGROUP_MEMORY_LIMIT_POLICY.",
                        "hint"),
                modes,
                meaning,
                scroll,
                setKnob,
                new VBox(6, newOnly, runningToo));
        dialog.setResizable(true);
        ((Region) dialog.getDialogPane().getContent()).setPrefWidth(620);
        apply = Widgets.confirmButton(dialog, "Apply");

        apply.addEventFilter(ActionEvent.ACTION, event -> {
            event.consume();
            apply();
        });
        refresh();
    }

    public void show() {
        dialog.show();
    }

    private void preview(String chosen) {
        mode = chosen;
        round.problems().clear();
        ObjectNode changes = Wire.JSON.createObjectNode().put("mode", mode);
        previews.clear();
        round.ask(
                nodes,
                name -> id -> new Request.PreviewPolicy(id, changes, null),
                PolicyPreview.class,
                previews::put,
                () -> {});
    }

    private void apply() {
        Map<String, PolicyPreview> seen = Map.copyOf(previews);
        boolean cover = runningToo.isSelected();
        boolean knob = setKnob.isVisible() && setKnob.isSelected();
        List<String> changed = new ArrayList<>();
        previews.clear();
        round.ask(
                seen.keySet(),
                name -> {
                    PolicyPreview preview = requireNonNull(seen.get(name));
                    ObjectNode changes = Wire.JSON.createObjectNode().put("mode", mode);
                    // An agent that offers the knob as a fix has others, which a whole new "htcondor" would unset.
                    if (knob && preview.warnings().stream().anyMatch(warning -> warning.fix() != null))
                        changes.put("htcondor." + KNOB, true);
                    else if (knob && offersKnob(preview))
                        changes.putObject("htcondor").put(KNOB, true);
                    return id -> new Request.SetPolicy(
                            id, changes, preview.revision(), cover, workspace.operator(), null, null);
                },
                PolicyState.class,
                (name, state) -> changed.add(name),
                () -> {
                    String done = "Slotwarden's mode is now " + mode + " on " + changed.size() + " of "
                            + Widgets.count(nodes.size(), "node") + ".";
                    status.accept(done);
                    if (round.problems().isEmpty()) dialog.close();
                    else outcome.getChildren().add(0, Widgets.text(done, Styles.TEXT_BOLD));
                });
    }

    private void refresh() {
        meaning.setText(MEANINGS.getOrDefault(
                mode, "Choose a mode to see what it would do. Nothing changes until you apply it."));
        outcome.getChildren()
                .setAll(
                        round.waiting() > 0
                                ? List.of(Widgets.text(
                                        "Waiting for " + Widgets.count(round.waiting(), "node") + "…", "hint"))
                                : PreviewCards.of(previews, round.problems(), mode, runningToo.isSelected()));
        setKnob.setVisible(previews.values().stream().anyMatch(PolicyDialog::offersKnob));
        long holds = runningToo.isSelected()
                ? previews.values().stream()
                        .flatMap(preview -> preview.overLimit().stream())
                        .filter(job -> job.outcome().equals("hold"))
                        .count()
                : 0;
        apply.setText(holds == 0 ? "Apply" : "Apply and hold " + Widgets.count((int) holds, "job"));
        apply.setDisable(round.waiting() > 0 || previews.isEmpty());
    }

    private static boolean offersKnob(PolicyPreview preview) {
        return preview.warnings().stream()
                .anyMatch(warning -> KNOB.equals(warning.evidence().get("knob")));
    }
}
