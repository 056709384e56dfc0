package org.slotwarden.app.view.policy;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import atlantafx.base.theme.Styles;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import javafx.beans.property.BooleanProperty;
import javafx.beans.property.SimpleBooleanProperty;
import javafx.collections.FXCollections;
import javafx.scene.Node;
import javafx.scene.control.CheckBox;
import javafx.scene.control.Label;
import javafx.scene.control.ListCell;
import javafx.scene.control.ListView;
import javafx.scene.control.Tooltip;
import javafx.scene.input.KeyCode;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Priority;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.fleet.Fleet;
import org.slotwarden.app.fleet.NodeState;
import org.slotwarden.app.incident.Remedy;
import org.slotwarden.app.view.common.Widgets;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.Fix;
import org.slotwarden.protocol.text.Amounts;
import org.slotwarden.protocol.text.Printable;

/** The nodes that have a cause open, each with a check box and its own value for the fix. */
final class SimilarNodesList {
    private record Line(
            String node,
            Remedy remedy,
            String summary,
            @Nullable String whyOff,
            BooleanProperty ticked) {}

    private final List<Line> lines = new ArrayList<>();
    private final Runnable changed;
    private final VBox view;

    SimilarNodesList(Fleet fleet, Remedy remedy, Runnable changed) {
        this.changed = changed;
        Map<String, Finding> findings = remedy.standing(fleet.nodes());
        findings.forEach((node, finding) -> {
            String whyOff = fleet.node(node).map(NodeState::whyReadOnly).orElse(null);
            lines.add(new Line(
                    node,
                    new Remedy(remedy.cause(), requireNonNull(finding.fix())),
                    finding.summary(),
                    whyOff,
                    new SimpleBooleanProperty(whyOff == null)));
        });
        for (NodeState node : fleet.nodes())
            if (remedy.suitsOthers()
                    && node.connected()
                    && !findings.containsKey(node.name())
                    && node.roster().findings().stream().noneMatch(remedy::undoneBy))
                lines.add(new Line(
                        node.name(),
                        remedy.asPrecaution(),
                        "It has not run away here. The preview says whether it runs, and how much it holds.",
                        node.whyReadOnly(),
                        new SimpleBooleanProperty(false)));
        ListView<Line> list = new ListView<>(FXCollections.observableList(lines));
        list.setId("similar");
        list.setAccessibleText("Similar nodes");
        list.setPlaceholder(Widgets.text("No connected node has this problem now.", "hint"));
        list.setCellFactory(unused -> new Cell());
        list.setOnKeyPressed(event -> {
            Line line = list.getSelectionModel().getSelectedItem();
            if (event.getCode() == KeyCode.SPACE && line != null)
                tick(List.of(line), !line.ticked().get());
        });
        VBox.setVgrow(list, Priority.ALWAYS);
        long unknown = fleet.nodes().stream()
                .filter(node -> node.present() && !node.connected())
                .count();
        view = new VBox(
                8,
                Widgets.row(
                        8,
                        Widgets.text(
                                "Each node that has the problem gets the value that its own agent has worked out. Nothing changes before you have seen the preview."
                                        + (unknown == 0
                                                ? ""
                                                : " Not connected, and so not searched: "
                                                        + Amounts.count(unknown, "node") + "."),
                                "hint"),
                        Widgets.spring(),
                        Widgets.small("All", () -> tick(lines, true)),
                        Widgets.small("None", () -> tick(lines, false))),
                list);
    }

    private void tick(List<Line> which, boolean on) {
        which.forEach(line -> line.ticked().set(on && line.whyOff() == null));
        changed.run();
    }

    Node view() {
        return view;
    }

    /** The remedy for each ticked node, by node name. */
    Map<String, Remedy> ticked() {
        Map<String, Remedy> remedies = new LinkedHashMap<>();
        for (Line line : lines) if (line.ticked().get()) remedies.put(line.node(), line.remedy());
        return remedies;
    }

    /** The fix's knob values, such as "RESERVED_MEMORY = 2560", or else its label. */
    static String value(Fix fix) {
        return fix.knobs() == null
                ? requireNonNullElse(fix.label(), fix.action())
                : new TreeMap<>(fix.knobs())
                        .entrySet().stream()
                                .map(knob -> knob.getKey() + " = " + knob.getValue())
                                .collect(joining(", "));
    }

    private final class Cell extends ListCell<Line> {
        private final CheckBox box = new CheckBox();
        private final Label value = Widgets.line("", Styles.TEXT_BOLD);
        private final Label why = Widgets.line("", "hint");
        private final Tooltip inFull = new Tooltip();
        private final HBox row = Widgets.row(16, box, value, why);
        private @Nullable Line shown;

        Cell() {
            box.setMnemonicParsing(false);
            box.setPrefWidth(200);
            box.setMinWidth(Region.USE_PREF_SIZE);
            box.setOnAction(event -> changed.run());
            value.setMinWidth(Region.USE_PREF_SIZE);
            inFull.setWrapText(true);
            inFull.setMaxWidth(600);
            why.setTooltip(inFull);
            // Truncate a long summary instead of widening the list.
            setPrefWidth(0);
        }

        @Override
        protected void updateItem(@Nullable Line line, boolean empty) {
            super.updateItem(line, empty);
            if (shown != null) box.selectedProperty().unbindBidirectional(shown.ticked());
            shown = empty ? null : line;
            setGraphic(shown == null ? null : row);
            if (shown == null) return;
            box.selectedProperty().bindBidirectional(shown.ticked());
            box.setText(Printable.of(shown.node()));
            box.setDisable(shown.whyOff() != null);
            value.setText(Printable.of(value(shown.remedy().fix())));
            why.setText(Printable.of(
                    shown.whyOff() == null ? shown.summary() : "Changes are off: " + shown.whyOff() + "."));
            inFull.setText(why.getText());
        }
    }
}
