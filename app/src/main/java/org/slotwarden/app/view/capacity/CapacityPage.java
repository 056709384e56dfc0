package org.slotwarden.app.view.capacity;

import static java.util.stream.Collectors.joining;

import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javafx.geometry.Insets;
import javafx.scene.Node;
import javafx.scene.control.Label;
import javafx.scene.control.ToggleButton;
import javafx.scene.layout.Priority;
import javafx.scene.layout.VBox;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.capacity.Answer;
import org.slotwarden.app.capacity.Capacity;
import org.slotwarden.app.capacity.CapacitySums;
import org.slotwarden.app.capacity.Days;
import org.slotwarden.app.capacity.JobClass;
import org.slotwarden.app.capacity.Use;
import org.slotwarden.app.fleet.Fleet;
import org.slotwarden.app.fleet.NodeNames;
import org.slotwarden.app.fleet.NodeState;
import org.slotwarden.app.incident.IncidentLog;
import org.slotwarden.app.past.FleetQuery;
import org.slotwarden.app.view.common.Command;
import org.slotwarden.app.view.common.FilteredPage;
import org.slotwarden.app.view.common.StatusLine;
import org.slotwarden.app.view.common.ViewRefresher;
import org.slotwarden.app.view.common.Widgets;
import org.slotwarden.app.view.table.Columns;
import org.slotwarden.protocol.text.Printable;

/** What is wasted, what to request instead, and each owner's use now. */
public final class CapacityPage extends FilteredPage {
    private static final int DAYS = 30;

    /** A new filter queries every node again, so wait this long after the last keystroke. */
    private static final long TYPING_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    private static final long FRESH_NANOS = TimeUnit.MINUTES.toNanos(15);

    private final Fleet fleet;
    private final InstantSource clock;

    private final StatusLine status;
    private final SummaryPane summary = new SummaryPane();
    private final AdvicePane advice;
    private final OwnersPage owners;
    private final ToggleButton summaryTab = new ToggleButton("Summary");
    private final ToggleButton adviceTab = new ToggleButton("Advice");
    private final ToggleButton ownersTab = new ToggleButton("Owners");
    private final Node groupings;
    private final Node tools;
    private final Label basis = Widgets.text("Asking the nodes…", "hint");
    private final ViewRefresher<Capacity> results = new ViewRefresher<>("capacity", (result, asked) -> show(result));
    private final ViewRefresher<List<Answer>> answers =
            new ViewRefresher<>("answers", (result, asked) -> summary.show(result));
    private Answer.By by = Answer.By.OWNER;
    private @Nullable Capacity capacity;
    private @Nullable FleetQuery<?> lastQuery;
    private String askedFilter = "";
    private long askedNodes;
    private long askedNanos;
    private long typedNanos = System.nanoTime();

    /** @param chosen receives the filter text for the chosen owner's jobs */
    public CapacityPage(
            Fleet fleet, IncidentLog incidents, InstantSource clock, StatusLine status, Consumer<String> chosen) {
        this.fleet = fleet;
        this.clock = clock;

        this.status = status;
        advice = new AdvicePane(status);
        owners = new OwnersPage(fleet, incidents, clock, status, chosen);
        groupings = Widgets.segments(
                Stream.of(Answer.By.values()).map(this::grouping).toArray(ToggleButton[]::new));
        tools = Widgets.toolRow(Widgets.segments(summaryTab, adviceTab, ownersTab), groupings);
        basis.setPadding(new Insets(0, 12, 6, 12));
        tabs().forEach(tab -> tab.setOnAction(event -> open(tab)));
        open(summaryTab);
    }

    private Stream<ToggleButton> tabs() {
        return Stream.of(summaryTab, adviceTab, ownersTab);
    }

    private ToggleButton grouping(Answer.By one) {
        ToggleButton button = new ToggleButton("By " + one.label().toLowerCase(Locale.ROOT));
        button.setSelected(one == Answer.By.OWNER);
        button.setOnAction(event -> {
            button.setSelected(true);
            by = one;
            answer();
        });
        return button;
    }

    private void open(ToggleButton tab) {
        tab.setSelected(true);
        groupings.setVisible(summaryTab.isSelected());
        Node main = ownersTab.isSelected() ? owners.view() : adviceTab.isSelected() ? advice.view() : summary.view();
        if (ownersTab.isSelected()) stack(owners.table().view(), tools, main);
        else stack(adviceTab.isSelected() ? advice.table().view() : summaryTab, tools, main, basis);
        VBox.setVgrow(main, Priority.ALWAYS);
        rebuild();
    }

    @Override
    protected void rebuild() {
        typedNanos = System.nanoTime();
        if (ownersTab.isSelected()) owners.setFilter(filter);
    }

    @Override
    public void refresh() {
        if (ownersTab.isSelected()) owners.refresh();
        else if (queryDue()) ask();
    }

    private boolean queryDue() {
        if (lastQuery == null) return true;
        if (!filter.text().equals(askedFilter)) return System.nanoTime() - typedNanos > TYPING_NANOS;
        return lastQuery.result().isDone()
                && (connectedNodes() > askedNodes || System.nanoTime() - askedNanos > FRESH_NANOS);
    }

    private long connectedNodes() {
        return fleet.nodes().stream().filter(NodeState::connected).count();
    }

    private void ask() {
        if (lastQuery != null) lastQuery.cancel();
        askedFilter = filter.text();
        askedNodes = connectedNodes();
        askedNanos = System.nanoTime();
        long nowMillis = clock.millis();
        CapacitySums sums = new CapacitySums(Days.upTo(nowMillis, DAYS), filter);
        FleetQuery<?> query = sums.ask(fleet);
        lastQuery = query;
        basis.setText("Asking the nodes…");
        status.follow("Reading the nodes' totals", query, result -> {
            if (query.equals(lastQuery)) results.ask(() -> sums.result(result.problems()));
        });
    }

    private void show(Capacity next) {
        capacity = next;
        String why = NodeNames.byValue(next.problems()).entrySet().stream()
                .limit(2)
                .map(one -> " " + NodeNames.of(one.getValue()) + ": " + one.getKey() + ".")
                .collect(joining());
        basis.setText(next.basis() + Printable.of(why) + " " + Answer.ASSUMPTION);
        advice.show(next.advice());
        answer();
    }

    private void answer() {
        Capacity known = capacity;
        Answer.By grouping = by;
        if (known != null) answers.ask(() -> SummaryPane.answers(known, grouping));
    }

    public Columns<?> ownerColumns() {
        return owners.table().columns();
    }

    public Columns<?> adviceColumns() {
        return advice.table().columns();
    }

    @Override
    public List<Command> commands() {
        List<Command> commands = new ArrayList<>();
        tabs().forEach(tab ->
                commands.add(Command.of("Capacity: " + tab.getText().toLowerCase(Locale.ROOT), () -> open(tab))));
        if (ownersTab.isSelected()) commands.addAll(owners.commands());
        else commands.add(Command.of("Capacity: ask the nodes again", this::ask));
        if (adviceTab.isSelected()) commands.addAll(advice.table().columns().commands());
        return commands;
    }

    @Override
    public Supplier<String> csv() {
        if (ownersTab.isSelected()) return owners.csv();
        Map<JobClass, Use> classes = capacity == null ? Map.of() : capacity.byClass();
        return adviceTab.isSelected() ? advice.csv() : () -> SummaryPane.csv(classes);
    }
}
