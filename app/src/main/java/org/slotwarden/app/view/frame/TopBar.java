package org.slotwarden.app.view.frame;

import static java.util.Objects.requireNonNull;

import java.time.InstantSource;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import javafx.geometry.Insets;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.control.MenuButton;
import javafx.scene.control.ToggleButton;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Priority;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;
import org.slotwarden.app.fleet.Fleet;
import org.slotwarden.app.incident.FeedEntry;
import org.slotwarden.app.incident.IncidentLog;
import org.slotwarden.app.incident.Silences;
import org.slotwarden.app.view.common.Command;
import org.slotwarden.app.view.common.ViewRefresher;
import org.slotwarden.app.view.common.Widgets;
import org.slotwarden.protocol.model.Severity;
import org.slotwarden.protocol.text.Amounts;
import org.slotwarden.protocol.text.Sizes;

/** The bar at the top of the window: the page tabs, the filter and the menu. */
public final class TopBar {
    /** @param open incidents that nobody has acknowledged or silenced */
    private record Counts(long open, int hinted) {}

    private final Fleet fleet;
    private final IncidentLog incidents;
    private final Silences silences;
    private final InstantSource clock;

    private final Map<PageTab, ToggleButton> tabs = new EnumMap<>(PageTab.class);

    private final Label readOnly = Widgets.line("Read-only", "badge");
    private final Button policy;
    private final HBox view = new HBox();
    private final Label unsearched = Widgets.line("", "hint");
    private final VBox whole = new VBox(view, unsearched);
    private int hintedNodes;
    private boolean filtering;
    private final ViewRefresher<Counts> counter = new ViewRefresher<>("counts", (next, asked) -> show(next));

    public TopBar(
            Fleet fleet,
            IncidentLog incidents,
            Silences silences,
            InstantSource clock,
            boolean demo,
            Node filter,
            Consumer<PageTab> chosen,
            Runnable openPolicy,
            Supplier<List<Command>> menuCommands) {
        this.fleet = fleet;
        this.incidents = incidents;
        this.silences = silences;
        this.clock = clock;

        HBox row = new HBox(2);
        for (PageTab tab : PageTab.values()) {
            ToggleButton button = new ToggleButton(tab.label());
            button.setId("tab-" + tab.name().toLowerCase(Locale.ROOT));
            button.getStyleClass().add("tab-button");
            button.setMinWidth(Region.USE_PREF_SIZE);
            button.setOnAction(event -> chosen.accept(tab));
            tabs.put(tab, button);
            row.getChildren().add(button);
        }
        policy = Widgets.button("Policy…", openPolicy);
        policy.setId("policy");
        policy.setMinWidth(Region.USE_PREF_SIZE);
        MenuButton menu = new MenuButton("Menu");
        menu.setId("menu");
        menu.setMinWidth(Region.USE_PREF_SIZE);
        Widgets.fillWhenShown(menu, menuCommands);

        unsearched.setVisible(false);
        unsearched.managedProperty().bind(unsearched.visibleProperty());
        unsearched.setPadding(new Insets(4, 10, 0, 10));
        readOnly.managedProperty().bind(readOnly.visibleProperty());
        readOnly.setMinWidth(Region.USE_PREF_SIZE);
        HBox.setHgrow(filter, Priority.ALWAYS);
        view.getStyleClass().add("top-bar");
        view.getChildren().addAll(row, filter, readOnly, policy, menu);
        if (demo) {
            Label simulated = Widgets.line("Simulated", "badge");
            simulated.setMinWidth(Region.USE_PREF_SIZE);
            view.getChildren().add(2, simulated);
        }
        counter.ask(this::count);
        refresh();
    }

    private Counts count() {

        int hinted = fleet.hintedNodes();
        long now = clock.millis();
        long open = incidents.entries().stream()
                .filter(entry -> entry.finding().severity() != Severity.ADVICE
                        && entry.resolvedMillis() == null
                        && entry.state(fleet.node(entry.node()).orElse(null), now) == FeedEntry.State.OPEN
                        && !silences.covers(entry))
                .count();
        return new Counts(open, hinted);
    }

    public void setFiltering(boolean on) {
        filtering = on;
        unsearched.setVisible(hintedNodes > 0);
        unsearched.setText("The jobs, incidents and policies of " + Amounts.count(hintedNodes, "node")
                + (on ? " were not searched" : " are not shown")
                + ": the collector gives only their health. Select a node to connect to it.");
    }

    private void show(Counts next) {
        hintedNodes = next.hinted();
        setFiltering(filtering);

        requireNonNull(tabs.get(PageTab.INCIDENTS))
                .setText(PageTab.INCIDENTS.label() + (next.open() == 0 ? "" : " (" + Sizes.count(next.open()) + ")"));
    }

    public Node view() {
        return whole;
    }

    public void select(PageTab chosen) {
        tabs.forEach((tab, button) -> button.setSelected(tab == chosen));
    }

    public void setSelectedNodes(int count) {
        policy.setText(
                count == 0
                        ? filtering ? "Policy for matches…" : "Policy for all…"
                        : "Policy for " + Amounts.count(count, "node") + "…");
    }

    public void refresh() {
        readOnly.setVisible(fleet.readOnly());
        counter.refreshSlowly();
    }
}
