package org.slotwarden.app.view.policy;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import java.time.InstantSource;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javafx.scene.Node;
import javafx.scene.control.Label;
import javafx.scene.control.ToggleButton;
import javafx.scene.layout.Region;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.filter.Filter;
import org.slotwarden.app.filter.Subjects;
import org.slotwarden.app.fleet.Fleet;
import org.slotwarden.app.incident.IncidentLog;
import org.slotwarden.app.past.FleetQuery;
import org.slotwarden.app.policy.AuditEntry;
import org.slotwarden.app.view.common.Command;
import org.slotwarden.app.view.common.StatusLine;
import org.slotwarden.app.view.common.Times;
import org.slotwarden.app.view.common.Widgets;
import org.slotwarden.app.view.table.Branch;
import org.slotwarden.app.view.table.Column;
import org.slotwarden.app.view.table.LiveTree;
import org.slotwarden.protocol.model.Event;
import org.slotwarden.protocol.text.Amounts;
import org.slotwarden.styles.Tone;

/** Every change and action across the fleet, from the nodes' audit records and this console's incident log. */
final class AuditPage extends TablePage<AuditEntry> {
    private static final int MAX_ROWS = 5000;
    private static final long DAY_MILLIS = 86_400_000;

    private final Fleet fleet;
    private final IncidentLog incidents;
    private final InstantSource clock;

    private final StatusLine status;
    private final Map<ToggleButton, Integer> periods = new LinkedHashMap<>();
    private final ToggleButton automatic = new ToggleButton("Enforcement too");
    private final Label basis = Widgets.line("", "hint");

    private final Node periodButtons;

    private Map<String, List<Event>> read = Map.of();
    private long fromMillis;
    private @Nullable FleetQuery<?> lastQuery;
    private long seenVersion;

    AuditPage(Fleet fleet, IncidentLog incidents, InstantSource clock, StatusLine status) {
        super("audit", "Changes and actions", columns(clock), entry -> LiveTree.Weight.NORMAL);
        this.fleet = fleet;
        this.incidents = incidents;
        this.clock = clock;

        this.status = status;
        for (int days : List.of(1, 7, 90)) {
            ToggleButton button = new ToggleButton(Amounts.count(days, "day"));
            button.setSelected(days == 7);
            button.setOnAction(event -> choose(button));
            periods.put(button, days);
        }
        periodButtons = Widgets.segments(periods.keySet().toArray(ToggleButton[]::new));
        automatic.setMinWidth(Region.USE_PREF_SIZE);
        automatic.setOnAction(event -> rebuild());

        table.view()
                .setPlaceholder(Widgets.text(
                        "No change or action in this period. Choose a longer one, or clear the filter.", "hint"));
    }

    private static List<Column<AuditEntry>> columns(InstantSource clock) {
        return List.of(
                Column.<AuditEntry>text(
                                "When", 115, entry -> Times.brief(entry.event().atMillis(), clock.millis()))
                        .valued(entry -> Times.full(entry.event().atMillis())),
                Column.text("Node", 80, AuditEntry::node),
                Column.text("Who", 170, AuditEntry::who).stretching(),
                Column.text("What", 320, AuditEntry::what).stretching(),
                Column.<AuditEntry>text(
                                "Why",
                                140,
                                entry -> requireNonNullElse(entry.event().note(), ""))
                        .stretching(),
                Column.text("Result", 92, AuditEntry::result)
                        .toned(entry -> entry.wentWrong() ? Tone.WARNING : Tone.PLAIN));
    }

    void reload() {
        periods.keySet().stream().filter(ToggleButton::isSelected).findFirst().ifPresent(this::choose);
    }

    private void choose(ToggleButton period) {
        period.setSelected(true);
        if (lastQuery != null) lastQuery.cancel();
        fromMillis = clock.millis() - requireNonNull(periods.get(period)) * DAY_MILLIS;
        basis.setText("Asking the nodes…");
        rebuild();
        FleetQuery<List<Event>> query = AuditEntry.since(fleet, fromMillis);
        lastQuery = query;
        status.follow("Reading the audit records", query, result -> {
            if (!query.equals(lastQuery)) return;
            read = result.answers();
            basis.setText("From " + result.answers().size() + " of " + Amounts.count(query.size(), "node"));
            rebuild();
        });
    }

    @Override
    public void refresh() {
        if (seenVersion == incidents.version()) return;
        if (tryRefresh()) seenVersion = incidents.version();
    }

    @Override
    Supplier<List<Branch<AuditEntry>>> work() {
        Filter through = filter.forIncidents();
        Map<String, List<Event>> records = read;
        long from = fromMillis;
        boolean all = automatic.isSelected();
        Comparator<AuditEntry> newest = Comparator.comparingLong(
                        (AuditEntry entry) -> entry.event().atMillis())
                .thenComparingLong(entry -> entry.event().seq())
                .reversed();
        Comparator<AuditEntry> order = table.columns().order().orElse(newest);
        return () -> Stream.concat(
                        records.entrySet().stream()
                                .flatMap(node ->
                                        node.getValue().stream().map(event -> new AuditEntry(node.getKey(), event))),
                        incidents.entries().stream()
                                .filter(entry -> entry.event().type().equals(Event.ACTION)
                                        || entry.event().type().equals(Event.POLICY))
                                .map(entry -> new AuditEntry(entry.node(), entry.event())))
                .filter(entry -> entry.event().atMillis() >= from
                        && (all || !AuditEntry.automatic(entry.event()))
                        && matches(through, entry))
                .collect(toMap(AuditEntry::key, entry -> entry, (a, b) -> a))
                .values()
                .stream()
                .sorted(newest)
                .limit(MAX_ROWS)
                .sorted(order)
                .map(entry -> Branch.leaf(entry.key(), entry))
                .toList();
    }

    private boolean matches(Filter through, AuditEntry entry) {
        return through.isEmpty()
                || through.matches(new Subjects.OfFinding(
                        entry.node(),
                        fleet.node(entry.node()).orElse(null),
                        entry.event().finding(),
                        entry.who() + " " + requireNonNullElse(entry.event().note(), "") + " " + entry.result()));
    }

    @Override
    String fullText(AuditEntry entry) {
        return entry.who() + ": " + entry.what()
                + (entry.event().note() == null ? "" : " Why: " + entry.event().note());
    }

    @Override
    List<Node> tools() {
        return List.of(periodButtons, automatic, basis);
    }

    @Override
    List<Command> actions() {
        return Stream.concat(
                        periods.keySet().stream()
                                .map(period -> Command.of("Audit: the last " + period.getText(), () -> choose(period))),
                        Stream.of(Command.of(
                                "Audit: " + (automatic.isSelected() ? "without" : "with") + " enforcement",
                                automatic::fire)))
                .toList();
    }
}
