package org.slotwarden.app.view.feed;

import atlantafx.base.theme.Styles;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javafx.collections.FXCollections;
import javafx.scene.control.ComboBox;
import javafx.scene.control.Label;
import javafx.scene.control.TextField;
import javafx.scene.control.ToggleButton;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.filter.Filter;
import org.slotwarden.app.fleet.Fleet;
import org.slotwarden.app.incident.FeedEntry;
import org.slotwarden.app.incident.IncidentLog;
import org.slotwarden.app.incident.Silences;
import org.slotwarden.app.view.common.Command;
import org.slotwarden.app.view.common.FilteredPage;
import org.slotwarden.app.view.common.ViewRefresher;
import org.slotwarden.app.view.common.Widgets;
import org.slotwarden.app.view.table.Column;
import org.slotwarden.app.view.table.LiveTree;
import org.slotwarden.app.view.table.Opened;
import org.slotwarden.protocol.text.Amounts;
import org.slotwarden.protocol.text.BadInputException;
import org.slotwarden.protocol.text.Causes;
import org.slotwarden.protocol.text.Printable;
import org.slotwarden.protocol.text.Sizes;
import org.slotwarden.styles.Tone;

/** The live feed of all nodes' incidents and actions, newest first. */
public final class Feed extends FilteredPage {
    private final Fleet fleet;
    private final IncidentLog incidents;
    private final Silences silences;
    private final InstantSource clock;

    private final LiveTree<FeedRow> table;
    private final ComboBox<FeedOutline.Scope> scope =
            new ComboBox<>(FXCollections.observableArrayList(FeedOutline.Scope.values()));
    private final ComboBox<FeedOutline.Period> period =
            new ComboBox<>(FXCollections.observableArrayList(FeedOutline.Period.values()));
    private final TextField searchField = new TextField();
    private final ToggleButton pause = new ToggleButton("Pause");
    private final Label count = Widgets.line("", "hint");
    private final Label empty = Widgets.text("", "hint");
    private final ViewRefresher<FeedOutline.Result> rows = new ViewRefresher<>("feed", this::show);
    private Filter search = Filter.NONE;
    private @Nullable String searchProblem;
    private Opened opened = Opened.NONE;
    private FeedEntry.@Nullable Id pausedAt;
    private long shownVersion = -1;
    private long shownSecond;

    public Feed(
            Fleet fleet,
            IncidentLog incidents,
            Silences silences,
            InstantSource clock,
            Runnable selected,
            Consumer<FeedEntry> chosen,
            Supplier<List<Command>> commands) {
        this.fleet = fleet;
        this.incidents = incidents;
        this.silences = silences;
        this.clock = clock;

        table = new LiveTree<>(
                "feed",
                "Incidents and actions",
                FeedRow.COLUMNS,
                row -> row.quiet() ? LiveTree.Weight.FAINT : LiveTree.Weight.NORMAL,
                new LiveTree.Listener<>() {
                    @Override
                    public void toggled(String key, boolean open) {
                        opened = opened.with(key, open);
                        rebuild();
                    }

                    @Override
                    public void selected() {
                        selected.run();
                    }

                    @Override
                    public void chosen(FeedRow row) {
                        if (row.entries().size() == 1)
                            chosen.accept(row.entries().get(0));
                    }

                    @Override
                    public List<Command> commands() {
                        return commands.get();
                    }
                });
        table.columns().neverSort();
        table.view().setPlaceholder(empty);
        scope.setId("scope");
        scope.setAccessibleText("Which events");
        scope.setValue(FeedOutline.Scope.ALL);
        scope.valueProperty().addListener((observable, before, now) -> rebuild());
        period.setId("period");
        period.setAccessibleText("How far back");
        period.setValue(FeedOutline.Period.ANY);
        period.valueProperty().addListener((observable, before, now) -> rebuild());
        searchField.setId("search");
        searchField.setPromptText("Search the feed");
        searchField.setAccessibleText("Search the feed");
        searchField.textProperty().addListener((observable, before, text) -> search(text));
        searchField.setOnAction(event -> focus());
        pause.setId("pause");
        pause.selectedProperty().addListener((observable, before, on) -> {
            pause.setText(on ? "Resume" : "Pause");
            pausedAt = on
                    ? incidents.entries().stream()
                            .findFirst()
                            .map(FeedEntry::id)
                            .orElse(new FeedEntry.Id(0, "", 0))
                    : null;
            rebuild();
        });
        Stream.of(scope, period, searchField, pause)
                .forEach(control -> control.getStyleClass().add(Styles.SMALL));
        count.setId("feed-count");
        stack(table.view(), Widgets.toolRow(scope, period, searchField, count, Widgets.spring(), pause), table.view());
        view.setMinHeight(110);
        rebuild();
    }

    private void search(String text) {
        try {
            search = Filter.parse(text).forIncidents();
            searchProblem = null;
        } catch (BadInputException e) {
            searchProblem = Causes.of(e);
        }
        searchField.pseudoClassStateChanged(Styles.STATE_DANGER, searchProblem != null);
        rebuild();
    }

    private FeedOutline outline() {
        return new FeedOutline(
                fleet,
                incidents,
                silences,
                clock,
                scope.getValue(),
                period.getValue(),
                filter,
                search,
                opened,
                pausedAt);
    }

    @Override
    protected void rebuild() {
        rows.ask(outline()::compute);
    }

    private void show(FeedOutline.Result result, boolean asked) {
        if (asked || !pause.isSelected()) table.show(result.rows(), asked);
        count.setText(
                searchProblem != null
                        ? Tone.WARNING.signed(Printable.of(searchProblem))
                        : pause.isSelected()
                                ? "Paused, with " + Sizes.count((long) result.waiting()) + " waiting"
                                : Amounts.count(result.entries(), "event"));
        empty.setText(
                filter.isEmpty()
                                && search.isEmpty()
                                && scope.getValue() == FeedOutline.Scope.ALL
                                && period.getValue() == FeedOutline.Period.ANY
                        ? "No events yet. OOM kills, stuck tasks, holds and policy changes appear here."
                        : "No event matches. Clear the filter or the search, or choose all events at any time.");
    }

    public LiveTree<FeedRow> table() {
        return table;
    }

    @Override
    public void setFilter(Filter next) {
        super.setFilter(next.forIncidents());
    }

    /** Cheap to call often: recomputes only if the log has changed or a new second has begun. */
    @Override
    public void refresh() {
        long version = incidents.version();
        long second = clock.millis() / 1000;
        if ((version == shownVersion && second == shownSecond) || !rows.refresh()) return;
        shownVersion = version;
        shownSecond = second;
    }

    @Override
    public List<Command> commands() {
        List<Command> commands = new ArrayList<>(List.of(
                Command.of(pause.isSelected() ? "Resume the feed" : "Pause the feed", "p", pause::fire),
                Command.of("Search the feed", "Shortcut+F", searchField::requestFocus),
                Command.of("Go to the feed", "f", this::focus)));
        for (FeedOutline.Scope one : FeedOutline.Scope.values())
            commands.add(Command.of("Feed: " + one.toString().toLowerCase(Locale.ROOT), () -> scope.setValue(one)));
        return commands;
    }

    @Override
    public Supplier<String> csv() {
        FeedOutline outline = outline();
        return () -> Column.csv(FeedRow.EXPORTED, outline.everyRow());
    }
}
