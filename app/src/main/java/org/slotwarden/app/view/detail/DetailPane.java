package org.slotwarden.app.view.detail;

import atlantafx.base.theme.Styles;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import javafx.scene.control.Button;
import javafx.scene.control.ContextMenu;
import javafx.scene.control.Label;
import javafx.scene.control.ScrollPane;
import javafx.scene.input.ContextMenuEvent;
import javafx.scene.layout.BorderPane;
import javafx.scene.layout.HBox;
import javafx.scene.layout.VBox;
import javafx.scene.text.Text;
import org.slotwarden.app.fleet.Fleet;
import org.slotwarden.app.incident.FeedEntry;
import org.slotwarden.app.incident.IncidentLog;
import org.slotwarden.app.past.Context;
import org.slotwarden.app.past.Contexts;
import org.slotwarden.app.store.Settings;
import org.slotwarden.app.view.chart.ChartPanel;
import org.slotwarden.app.view.chart.Topic;
import org.slotwarden.app.view.common.Command;
import org.slotwarden.app.view.common.MemoryBar;
import org.slotwarden.app.view.common.Offer;
import org.slotwarden.app.view.common.ViewRefresher;
import org.slotwarden.app.view.common.Widgets;
import org.slotwarden.protocol.text.Printable;
import org.slotwarden.styles.Tone;

/** The pane at the right, for whatever was chosen last. */
public final class DetailPane {
    /** @param events the feed entries of the chart's node */
    private record Computed(Details details, List<FeedEntry> events) {}

    /** The key of the setting that unfolds every card. */
    public static final String UNFOLD = "unfoldCards";

    private final IncidentLog incidents;
    private final Settings settings;

    private final Button close = Widgets.small("✕", () -> {});
    private boolean shownUnfolded;
    private final Consumer<Offer> taken;
    private final Label heading = Widgets.text("", "heading");
    private final Label subheading = Widgets.text("", "hint");
    private final CardList cards;
    private final CardList advice;
    private final MemoryBar bar = new MemoryBar();
    private final ChartPanel chart;
    private final FactsView facts = new FactsView();
    private final ScrollPane scroll = new ScrollPane();
    private final BorderPane view = new BorderPane(scroll);
    private final ViewRefresher<Computed> computer =
            new ViewRefresher<>("details", (computed, asked) -> show(computed));
    private Details shown = Details.ofCards("", "", List.of());
    private Map<FeedEntry.Id, Context> context = Map.of();

    /** @param taken receives the offer that the operator chooses on a card */
    public DetailPane(
            Fleet fleet,
            IncidentLog incidents,
            Contexts contexts,
            Settings settings,
            InstantSource clock,
            Consumer<Offer> taken) {
        this.incidents = incidents;
        this.settings = settings;

        this.taken = taken;
        cards = new CardList(taken);
        advice = new CardList(taken);
        chart = new ChartPanel(fleet, incidents, contexts, clock, (id, arrived) -> {
            context = Map.of(id, arrived);
            refresh();
        });
        VBox content = new VBox(
                new HBox(new VBox(2, heading, subheading), Widgets.spring(), close),
                bar,
                cards.view(),
                chart.view(),
                facts.view(),
                advice.view());
        close.setId("close-pane");
        close.setAccessibleText("Close the details");
        close.getStyleClass().add(Styles.FLAT);
        close.managedProperty().bind(close.visibleProperty());
        content.setId("details");
        content.getStyleClass().add("details");
        bar.managedProperty().bind(bar.visibleProperty());
        bar.setPrefWidth(100);
        scroll.setContent(content);
        scroll.setFitToWidth(true);
        scroll.setAccessibleText("Details");
        ContextMenu menu = new ContextMenu();
        scroll.setContextMenu(menu);
        scroll.addEventFilter(ContextMenuEvent.CONTEXT_MENU_REQUESTED, event -> {
            menu.getItems()
                    .setAll(Command.of("Copy all as Markdown", () -> taken.accept(new Offer.CopyingMarkdown()))
                            .menuItem());
            if (event.getPickResult().getIntersectedNode() instanceof Text text)
                menu.getItems()
                        .add(
                                0,
                                Command.of("Copy", () -> Widgets.copy(text.getText()))
                                        .menuItem());
        });
        view.setMinWidth(300);
    }

    public BorderPane view() {
        return view;
    }

    /** @param subject called on every refresh, off the UI thread */
    public void follow(Supplier<Details> subject) {
        computer.ask(() -> {
            Details details = subject.get();
            return new Computed(
                    details,
                    details.topic() == null
                            ? List.of()
                            : incidents.of(details.topic().node()));
        });
    }

    public void setOnClose(Runnable closed) {
        close.setOnAction(event -> closed.run());
    }

    public void setClosable(boolean on) {
        close.setVisible(on);
    }

    /** Whether cards start unfolded. */
    public boolean unfolds() {
        return settings.get(UNFOLD, Boolean.class).orElse(false);
    }

    public void switchFolding() {
        settings.put(UNFOLD, !unfolds());
    }

    public void refresh() {
        computer.refresh();
    }

    public Details shown() {
        return shown;
    }

    public List<Command> commands() {
        return shown.commands(taken);
    }

    private void show(Computed computed) {
        Details details = computed.details();
        Topic topic = details.topic();
        Context around = topic == null || topic.incident() == null ? null : context.get(topic.incident());
        if (around != null) details = details.withSectionsFirst(IncidentDetails.neighbours(around));
        chart.show(topic, computed.events());
        boolean unfold = unfolds();
        if (details.equals(shown) && unfold == shownUnfolded) return;
        shownUnfolded = unfold;
        if (!details.heading().equals(shown.heading())) scroll.setVvalue(0);
        shown = details;
        heading.setText(Printable.of(details.heading()));
        subheading.setText(Printable.of(details.subheading()));
        // A node's advice cards go last, so that they do not push the figures out of sight.
        boolean ofNode = topic != null && topic.runId() == null && topic.incident() == null;
        cards.show(
                details.cards().stream()
                        .filter(card -> !ofNode || card.tone() != Tone.ADVICE)
                        .toList(),
                unfold);
        advice.show(
                details.cards().stream()
                        .filter(card -> ofNode && card.tone() == Tone.ADVICE)
                        .toList(),
                unfold);
        bar.setVisible(details.bar() != null);
        if (details.bar() != null) bar.show(details.bar());
        facts.show(details.sections(), unfold);
    }
}
