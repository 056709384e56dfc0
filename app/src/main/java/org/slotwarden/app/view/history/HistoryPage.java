package org.slotwarden.app.view.history;

import atlantafx.base.theme.Styles;
import java.time.InstantSource;
import java.time.LocalDate;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javafx.scene.Node;
import javafx.scene.control.DatePicker;
import javafx.scene.control.Label;
import javafx.scene.control.ListCell;
import javafx.scene.control.ListView;
import javafx.scene.layout.ColumnConstraints;
import javafx.scene.layout.GridPane;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Priority;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;
import javafx.util.StringConverter;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.capacity.Days;
import org.slotwarden.app.fleet.Fleet;
import org.slotwarden.app.history.Counts;
import org.slotwarden.app.history.Metric;
import org.slotwarden.app.history.PolicyMark;
import org.slotwarden.app.history.PoolHistory;
import org.slotwarden.app.view.chart.BarsView;
import org.slotwarden.app.view.common.Command;
import org.slotwarden.app.view.common.FilteredPage;
import org.slotwarden.app.view.common.Widgets;
import org.slotwarden.app.view.table.Column;
import org.slotwarden.protocol.text.Printable;

/** What the pool did on each day of a range, with a mark for each policy change. */
public final class HistoryPage extends FilteredPage {
    /** How many days of history nodes keep. */
    private static final int MAX_DAYS = 400;

    private static final List<Metric> CHARTED =
            List.of(Metric.USED, Metric.JOBS, Metric.CLOSED, Metric.KILLS, Metric.HOLDS, Metric.HANGS);

    private final HistoryLoader loader;
    private final DatePicker from = datePicker("from", "First day");
    private final DatePicker to = datePicker("to", "Last day");
    private final Map<Metric, BarsView> charts = new EnumMap<>(Metric.class);
    private final Map<Metric, Label> totals = new EnumMap<>(Metric.class);
    private final ListView<PolicyMark> marks = new ListView<>();
    private final Comparison comparison = new Comparison();
    private final Label basis = Widgets.text("Asking the nodes…", "hint", "basis");
    private final InstantSource clock;
    private @Nullable PoolHistory history;
    private boolean settingDates;

    public HistoryPage(Fleet fleet, InstantSource clock) {
        this.clock = clock;
        loader = new HistoryLoader(fleet, clock, now -> Days.upTo(now, 30), this::show);
        HBox tools = Widgets.toolRow(Widgets.line("From", "hint"), from, Widgets.line("to", "hint"), to);
        for (int count : List.of(7, 30, 90))
            tools.getChildren().add(Widgets.small("Last " + count + " days", () -> showLast(count)));
        showLast(30);
        Stream.of(from, to).forEach(picker -> picker.valueProperty().addListener(observable -> datesChanged()));

        GridPane grid = new GridPane(20, 12);
        grid.getStyleClass().add("page-body");
        grid.setMinSize(0, 0);
        for (int i = 0; i < CHARTED.size(); i++) grid.add(panel(CHARTED.get(i)), i % 3, i / 3);
        grid.add(changes(), 0, 2);
        grid.add(comparison.view(), 1, 2, 2, 1);
        for (int i = 0; i < 3; i++) {
            ColumnConstraints third = new ColumnConstraints();
            third.setPercentWidth(100.0 / 3);
            grid.getColumnConstraints().add(third);
        }
        stack(marks, tools, grid, basis);
        VBox.setVgrow(grid, Priority.ALWAYS);
    }

    private static DatePicker datePicker(String id, String name) {
        DatePicker picker = new DatePicker();
        picker.setId(id);
        picker.setAccessibleText(name);
        picker.setPrefWidth(140);
        picker.setConverter(new StringConverter<>() {
            @Override
            public String toString(@Nullable LocalDate date) {
                return date == null ? "" : date.toString();
            }

            @Override
            public LocalDate fromString(String text) {
                try {
                    return LocalDate.parse(text.strip());
                } catch (DateTimeParseException e) {
                    return picker.getValue();
                }
            }
        });
        return picker;
    }

    private Node panel(Metric metric) {
        BarsView chart = new BarsView();
        chart.setId("history-" + metric.name().toLowerCase(Locale.ROOT));
        chart.onColumnClicked(this::chooseMarkNear);
        charts.put(metric, chart);
        Label total = Widgets.line("", "hint");
        totals.put(metric, total);
        Label title = Widgets.line(metric == Metric.USED ? "Memory" : metric.title(), Styles.TEXT_BOLD);
        title.setMinWidth(Region.USE_PREF_SIZE);
        VBox panel = new VBox(2, Widgets.row(8, title, Widgets.spring(), total), chart);
        VBox.setVgrow(chart, Priority.ALWAYS);
        GridPane.setVgrow(panel, Priority.ALWAYS);
        return panel;
    }

    private Node changes() {
        marks.setId("marks");
        marks.setAccessibleText("Policy changes");
        marks.getStyleClass().add(Styles.DENSE);
        marks.setPrefHeight(120);
        marks.setPlaceholder(Widgets.text("No policy was changed on these days.", "hint"));
        marks.setCellFactory(unused -> new ListCell<>() {
            @Override
            protected void updateItem(@Nullable PolicyMark mark, boolean empty) {
                super.updateItem(mark, empty);
                setPrefWidth(0);
                setText(empty || mark == null ? null : "▼ " + Printable.of(mark.title()));
            }
        });
        marks.getSelectionModel().selectedItemProperty().addListener(observable -> drawMarks());
        VBox.setVgrow(marks, Priority.ALWAYS);
        return new VBox(4, Widgets.line("Policy changes", Styles.TEXT_BOLD), marks);
    }

    private void showLast(int count) {
        Days days = Days.upTo(clock.millis(), count);
        settingDates = true;
        from.setValue(LocalDate.ofEpochDay(days.first()));
        to.setValue(LocalDate.ofEpochDay(days.last()));
        settingDates = false;
        loader.setDays(now -> Days.upTo(now, count));
    }

    private void datesChanged() {
        if (settingDates || from.getValue() == null || to.getValue() == null) return;
        long last = Math.max(from.getValue().toEpochDay(), to.getValue().toEpochDay());
        long first = Math.min(from.getValue().toEpochDay(), to.getValue().toEpochDay());
        loader.setDays(now -> new Days(Math.max(first, last - MAX_DAYS + 1), last));
    }

    private void show(PoolHistory next) {
        history = next;
        Counts all = next.over(next.days());
        charts.forEach((metric, chart) -> chart.show(metric == Metric.USED ? next.memoryChart() : next.chart(metric)));
        totals.forEach((metric, total) -> total.setText(metric.text(metric.in(all))
                + (metric.in(all) == null ? "" : metric == Metric.USED ? " used" : " in all")));
        basis.setText(next.basis());
        PolicyMark chosen = marks.getSelectionModel().getSelectedItem();
        marks.getItems()
                .setAll(next.marks().stream()
                        .sorted(Comparator.comparingLong(PolicyMark::firstMillis)
                                .reversed())
                        .toList());
        marks.getItems().stream()
                .filter(mark -> chosen != null && mark.what().equals(chosen.what()) && mark.day() == chosen.day())
                .findFirst()
                .or(() ->
                        marks.getItems().stream().filter(PolicyMark::comparable).findFirst())
                .ifPresent(marks.getSelectionModel()::select);
        drawMarks();
    }

    private void drawMarks() {
        PoolHistory known = history;
        if (known == null) return;
        PolicyMark chosen = marks.getSelectionModel().getSelectedItem();
        comparison.show(chosen);
        charts.values()
                .forEach(chart -> chart.setMarks(known.markedColumns(), chosen == null ? -1 : known.column(chosen)));
    }

    private void chooseMarkNear(int column) {
        PoolHistory known = history;
        if (known == null) return;
        marks.getItems().stream()
                .min(Comparator.comparingInt(mark -> Math.abs(known.column(mark) - column)))
                .filter(mark -> Math.abs(known.column(mark) - column)
                        <= 1 + known.days().count() / 60)
                .ifPresent(mark -> {
                    marks.getSelectionModel().select(mark);
                    marks.scrollTo(mark);
                });
    }

    @Override
    protected void rebuild() {
        loader.setFilter(filter);
    }

    @Override
    public void refresh() {
        loader.refresh();
    }

    @Override
    public List<Command> commands() {
        return List.of(Command.of("History: ask the nodes again", loader::restart));
    }

    @Override
    public Supplier<String> csv() {
        PoolHistory known = history;
        if (known == null) return () -> "";
        List<Column<Long>> columns = new ArrayList<>(List.of(Column.text("day", 0, Days::date)));
        for (Metric metric : Metric.values())
            columns.add(Column.text(metric.key(), 0, day -> {
                Double value = metric.in(known.on(day));
                return value == null
                        ? ""
                        : String.format(Locale.ROOT, "%.2f", value).replace(".00", "");
            }));
        return () -> Column.csv(columns, known.days().each().boxed());
    }
}
