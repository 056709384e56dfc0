package org.slotwarden.app.view.detail;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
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
import org.slotwarden.app.view.common.Offer;
import org.slotwarden.app.view.common.Widgets;
import org.slotwarden.protocol.model.RunSummary;

/** The pane beside the tree, for whatever was chosen last. */
public final class DetailPane {
    private final VBox content = new VBox();
    private final BorderPane view = new BorderPane();
    private final VBox cards = new VBox(12);
    private final List<CardView> cardViews = new ArrayList<>();
    private final Consumer<Offer> taken;
    private @Nullable Details shown;

    /** @param taken told of a button on a card */
    public DetailPane(Consumer<Offer> taken) {
        this.taken = taken;
        content.getChildren().setAll(new VBox(), cards, new VBox());
        cards.managedProperty().bind(cards.visibleProperty());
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

    public void showNode(NodeState node, @Nullable RunSummary run, List<NodeState> fleet, long nowMillis) {
        show(run == null ? Details.ofNode(node, fleet, nowMillis) : Details.ofRun(node, run, nowMillis));
    }

    public void showEvent(FeedEntry entry, @Nullable NodeState node, List<NodeState> fleet) {
        show(Details.ofEvent(entry, node, fleet));
    }

    private void show(Details details) {
        if (details.equals(shown)) return;
        shown = details;
        content.getChildren()
                .set(
                        0,
                        new VBox(
                                2,
                                Widgets.text(details.heading(), "heading"),
                                Widgets.text(details.subheading(), "hint")));
        while (cardViews.size() > details.cards().size())
            cards.getChildren().remove(cardViews.remove(cardViews.size() - 1).view());
        while (cardViews.size() < details.cards().size()) {
            CardView card = new CardView(taken);
            cardViews.add(card);
            cards.getChildren().add(card.view());
        }
        for (int i = 0; i < cardViews.size(); i++)
            cardViews.get(i).show(details.cards().get(i));
        cards.setVisible(!cardViews.isEmpty());
        List<Node> parts = new ArrayList<>();
        if (details.bar() != null) {
            MemoryBar bar = new MemoryBar();
            bar.show(details.bar());
            parts.add(bar);
        }
        details.sections().forEach((title, facts) -> {
            if (!facts.isEmpty())
                parts.add(new VBox(4, Widgets.text(title.toUpperCase(Locale.ROOT), "section"), grid(facts)));
        });
        content.getChildren().set(2, new VBox(12, parts.toArray(Node[]::new)));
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
