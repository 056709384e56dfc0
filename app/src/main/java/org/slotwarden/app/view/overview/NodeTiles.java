package org.slotwarden.app.view.overview;

import atlantafx.base.theme.Styles;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import javafx.collections.FXCollections;
import javafx.scene.Node;
import javafx.scene.control.ComboBox;
import javafx.scene.control.Label;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Priority;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;
import org.slotwarden.app.store.Settings;
import org.slotwarden.app.view.common.Command;
import org.slotwarden.app.view.common.Widgets;
import org.slotwarden.protocol.text.Printable;
import org.slotwarden.protocol.text.Sizes;

/** The heat map, with the choice of the measure that colours it and the figures of the node under the pointer. */
final class NodeTiles {
    private final HeatMap map;
    private final ComboBox<Tile.Measure> measure =
            new ComboBox<>(FXCollections.observableArrayList(Tile.Measure.values()));
    private final Label title = Widgets.line("", Styles.TEXT_BOLD);
    private final Label legend = Widgets.line("", "hint", "help");
    private final Label readout = Widgets.line("", "hint");
    private final VBox view;

    /** @param chosen receives the name of the node that the operator opens */
    NodeTiles(Settings settings, Consumer<String> chosen, Runnable measureChanged) {
        map = new HeatMap(tile -> readout.setText(Printable.of(tile.readout())), chosen);
        measure.setId("measure");
        measure.setAccessibleText("Colour by");
        measure.getStyleClass().add(Styles.SMALL);
        measure.setMinWidth(Region.USE_PREF_SIZE);
        measure.setValue(settings.get("measure", Tile.Measure.class).orElse(Tile.Measure.FINDING));
        measure.valueProperty().addListener((observable, before, now) -> {
            settings.put("measure", now);
            measureChanged.run();
        });
        title.setMinWidth(Region.USE_PREF_SIZE);
        map.setMinSize(0, 0);
        map.setPrefSize(100, 100);
        HBox tools = Widgets.row(10, title, Widgets.spring(), legend, measure);
        tools.getStyleClass().add("tile-tools");
        view = new VBox(6, tools, map, readout);
        view.setMinSize(0, 0);
        VBox.setVgrow(map, Priority.ALWAYS);
        VBox.setVgrow(view, Priority.ALWAYS);
    }

    Node view() {
        return view;
    }

    Tile.Measure measure() {
        return measure.getValue();
    }

    void show(List<Tile> tiles, String ifNone) {
        map.show(tiles);
        title.setText("Nodes (" + Sizes.count((long) tiles.size()) + ")");
        legend.setText(measure.getValue().legend);
        readout.setText(Printable.of(map.pointedAt()
                .map(Tile::readout)
                .orElse(tiles.isEmpty() ? ifNone : "Point at a node for its figures, or click it.")));
    }

    List<Command> commands() {
        return Arrays.stream(Tile.Measure.values())
                .map(one ->
                        Command.of("Colour by " + one.toString().toLowerCase(Locale.ROOT), () -> measure.setValue(one)))
                .toList();
    }
}
