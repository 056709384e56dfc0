package org.slotwarden.app.view.detail;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import javafx.geometry.HPos;
import javafx.scene.Node;
import javafx.scene.control.ScrollPane;
import javafx.scene.layout.BorderPane;
import javafx.scene.layout.ColumnConstraints;
import javafx.scene.layout.GridPane;
import javafx.scene.layout.Priority;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.fleet.FeedEntry;
import org.slotwarden.app.fleet.NodeState;
import org.slotwarden.app.view.common.MemoryBar;
import org.slotwarden.app.view.common.Widgets;
import org.slotwarden.protocol.model.RunSummary;

/** The pane beside the tree, for whatever was chosen last. */
public final class DetailPane {
    private final VBox content = new VBox();
    private final BorderPane view = new BorderPane();
    private @Nullable Details shown;

    public DetailPane() {
        content.setId("details");
        content.getStyleClass().add("details");
        ScrollPane scroll = new ScrollPane(content);
        scroll.setFitToWidth(true);
        view.setCenter(scroll);
        view.setMinWidth(260);
    }

    public BorderPane view() {
        return view;
    }

    public void showFleet(List<NodeState> nodes) {
        show(Details.ofFleet(nodes));
    }

    public void showNode(NodeState node, @Nullable RunSummary run, long nowMillis) {
        show(run == null ? Details.ofNode(node, nowMillis) : Details.ofRun(node, run, nowMillis));
    }

    public void showEvent(FeedEntry entry) {
        show(Details.ofEvent(entry));
    }

    private void show(Details details) {
        if (details.equals(shown)) return;
        shown = details;
        List<Node> parts = new ArrayList<>(List.of(
                new VBox(2, Widgets.text(details.heading(), "heading"), Widgets.text(details.subheading(), "hint"))));
        details.cards()
                .forEach(card -> parts.add(Widgets.card(card.tone(), card.title(), card.summary(), card.remedy())));
        if (details.bar() != null) {
            MemoryBar bar = new MemoryBar();
            bar.show(details.bar());
            parts.add(bar);
        }
        details.sections().forEach((title, facts) -> {
            if (!facts.isEmpty())
                parts.add(new VBox(4, Widgets.text(title.toUpperCase(Locale.ROOT), "section"), grid(facts)));
        });
        content.getChildren().setAll(parts);
    }

    private static GridPane grid(Map<String, String> facts) {
        GridPane grid = new GridPane();
        grid.getStyleClass().add("facts");
        ColumnConstraints values = new ColumnConstraints();
        values.setHgrow(Priority.ALWAYS);
        values.setHalignment(HPos.RIGHT);
        grid.getColumnConstraints().addAll(new ColumnConstraints(120, Region.USE_COMPUTED_SIZE, 200), values);
        facts.forEach(
                (label, value) -> grid.addRow(grid.getRowCount(), Widgets.text(label, "hint"), Widgets.text(value)));
        return grid;
    }
}
