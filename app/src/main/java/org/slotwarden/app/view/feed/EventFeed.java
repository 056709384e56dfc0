package org.slotwarden.app.view.feed;

import static java.util.Objects.requireNonNullElse;

import atlantafx.base.theme.Styles;
import java.time.Instant;
import java.time.InstantSource;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import javafx.beans.property.ReadOnlyObjectWrapper;
import javafx.collections.ObservableList;
import javafx.scene.control.TableCell;
import javafx.scene.control.TableColumn;
import javafx.scene.control.TableRow;
import javafx.scene.control.TableView;
import javafx.scene.input.KeyCode;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.fleet.FeedEntry;
import org.slotwarden.app.fleet.Fleet;
import org.slotwarden.app.view.common.Kinds;
import org.slotwarden.app.view.common.Widgets;
import org.slotwarden.protocol.model.Event;
import org.slotwarden.protocol.model.Severity;
import org.slotwarden.protocol.text.Printable;
import org.slotwarden.styles.Tone;

/** The live feed of events from all nodes, newest first. */
public final class EventFeed {
    private static final Comparator<FeedEntry> NEWEST_FIRST = Comparator.comparingLong(
                    (FeedEntry entry) -> entry.event().atMillis())
            .thenComparingLong(entry -> entry.event().seq())
            .reversed();

    private final TableView<FeedEntry> view = new TableView<>();
    private final InstantSource clock;

    /** @param chosen told of a row that the operator clicks */
    public EventFeed(InstantSource clock, Consumer<FeedEntry> chosen) {
        this.clock = clock;
        view.setId("feed");
        view.setAccessibleText("Events");
        view.setFixedCellSize(26);
        view.getStyleClass().add(Styles.DENSE);
        view.setPlaceholder(
                Widgets.text("No events yet. OOM kills, stuck tasks, holds and policy changes appear here.", "hint"));
        view.setColumnResizePolicy(TableView.CONSTRAINED_RESIZE_POLICY_FLEX_LAST_COLUMN);
        view.getColumns()
                .setAll(List.of(
                        column("Time", 105, entry -> time(entry.event().atMillis()), false),
                        column("Node", 170, FeedEntry::node, false),
                        column(
                                "Slot",
                                84,
                                entry -> requireNonNullElse(
                                        entry.event().finding().slot(), ""),
                                false),
                        column(
                                "Owner",
                                92,
                                entry -> Widgets.shortOwner(
                                        entry.event().finding().owner()),
                                false),
                        column(
                                "Event",
                                185,
                                entry -> tone(entry)
                                        .signed(Kinds.title(
                                                entry.event().finding().kind())),
                                true),
                        column(
                                "What happened",
                                0,
                                entry -> prefix(entry.event())
                                        + entry.event().finding().summary(),
                                false)));
        view.setRowFactory(unused -> {
            TableRow<FeedEntry> row = new TableRow<>();
            row.setOnMouseClicked(event -> Optional.ofNullable(row.getItem()).ifPresent(chosen));
            return row;
        });
        view.setOnKeyPressed(event -> {
            if (event.getCode() == KeyCode.ENTER)
                Optional.ofNullable(view.getSelectionModel().getSelectedItem()).ifPresent(chosen);
        });
    }

    public TableView<FeedEntry> view() {
        return view;
    }

    public void add(List<FeedEntry> entries) {
        ObservableList<FeedEntry> items = view.getItems();
        // A kill is over when it happens; that its incident has aged out is no news.
        List<FeedEntry> sorted = entries.stream()
                .filter(entry ->
                        !resolved(entry) || !entry.event().finding().kind().startsWith("oom."))
                // Nor is standing advice, which every node has from its start and which its pane shows.
                .filter(entry -> entry.event().key() == null
                        || entry.event().finding().severity() != Severity.ADVICE
                        || entry.event().finding().kind().startsWith("oom.")
                        || entry.event().finding().kind().equals("job.over-limit"))
                .sorted(NEWEST_FIRST)
                .toList();
        if (sorted.isEmpty()) return;
        if (items.isEmpty() || NEWEST_FIRST.compare(sorted.get(sorted.size() - 1), items.get(0)) <= 0) {
            items.addAll(0, sorted);
        } else {
            FeedEntry selected = view.getSelectionModel().getSelectedItem();
            items.setAll(Stream.concat(items.stream(), sorted.stream())
                    .sorted(NEWEST_FIRST)
                    .toList());
            if (selected != null) view.getSelectionModel().select(selected);
        }
        if (items.size() > Fleet.MAX_FEED_ENTRIES) items.remove(Fleet.MAX_FEED_ENTRIES, items.size());
    }

    private String time(long millis) {
        ZonedDateTime at = Instant.ofEpochMilli(millis).atZone(ZoneId.systemDefault());
        boolean today = at.toLocalDate().equals(LocalDate.ofInstant(clock.instant(), at.getZone()));
        return DateTimeFormatter.ofPattern(today ? "HH:mm:ss" : "MMM d HH:mm", Locale.ENGLISH)
                .format(at);
    }

    private static boolean resolved(FeedEntry entry) {
        return entry.event().type().equals(Event.RESOLVED);
    }

    private static String prefix(Event event) {
        if (event.type().equals(Event.ACKNOWLEDGED) && event.actor() != null)
            return "Acknowledged by " + event.actor().describe()
                    + (event.note() == null ? ": " : " (" + event.note() + "): ");
        return event.type().equals(Event.RESOLVED) ? "Resolved: " : "";
    }

    private static Tone tone(FeedEntry entry) {
        return (resolved(entry) || entry.event().type().equals(Event.ACKNOWLEDGED))
                ? Tone.MUTED
                : Widgets.tone(entry.event().finding().severity());
    }

    /** @param width 0 to take what is left */
    private static TableColumn<FeedEntry, FeedEntry> column(
            String title, double width, Function<FeedEntry, String> text, boolean toned) {
        TableColumn<FeedEntry, FeedEntry> column = new TableColumn<>(title);
        if (width > 0) {
            column.setMinWidth(width);
            column.setPrefWidth(width);
            column.setMaxWidth(width);
        }
        column.setSortable(false);
        column.getStyleClass().add("toned");
        column.setCellValueFactory(cell -> new ReadOnlyObjectWrapper<>(cell.getValue()));
        column.setCellFactory(unused -> new TableCell<>() {
            @Override
            protected void updateItem(@Nullable FeedEntry entry, boolean empty) {
                super.updateItem(entry, empty);
                setText(entry == null ? null : Printable.of(text.apply(entry)));
                (entry != null && (toned || resolved(entry)) ? tone(entry) : Tone.PLAIN).apply(this);
            }
        });
        return column;
    }
}
