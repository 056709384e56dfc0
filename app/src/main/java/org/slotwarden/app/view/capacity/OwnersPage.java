package org.slotwarden.app.view.capacity;

import static java.util.stream.Collectors.joining;

import java.time.InstantSource;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import javafx.scene.control.Label;
import javafx.scene.control.ToggleButton;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.filter.Field;
import org.slotwarden.app.filter.Filter;
import org.slotwarden.app.fleet.Fleet;
import org.slotwarden.app.incident.IncidentLog;
import org.slotwarden.app.past.FleetQuery;
import org.slotwarden.app.past.OwnerUse;
import org.slotwarden.app.view.common.Bar;
import org.slotwarden.app.view.common.Command;
import org.slotwarden.app.view.common.FilteredPage;
import org.slotwarden.app.view.common.StatusLine;
import org.slotwarden.app.view.common.ViewRefresher;
import org.slotwarden.app.view.common.Widgets;
import org.slotwarden.app.view.table.Branch;
import org.slotwarden.app.view.table.Column;
import org.slotwarden.app.view.table.LiveTree;
import org.slotwarden.protocol.text.Amounts;
import org.slotwarden.protocol.text.Sizes;
import org.slotwarden.styles.Tone;

/** Requested against used memory, by owner. */
public final class OwnersPage extends FilteredPage {
    private static final long DAY_MILLIS = 86_400_000;
    private static final long ASK_AGAIN_MILLIS = 10_000;
    private static final long ASK_AGAIN_MILLIS_PER_NODE = 60;
    private static final List<Column<OwnerUse>> COLUMNS = List.of(
            Column.text("Owner", 250, OwnerUse::owner).stretching(),
            count("Jobs", OwnerUse::jobs),
            Column.<OwnerUse>bar(
                    "Share",
                    170,
                    use -> Bar.ofRun(use.usedBytes(), 0, 0, 0, use.requestedBytes()),
                    OwnerUse::requestedBytes),
            size("Request", OwnerUse::requestedBytes),
            size("Used", OwnerUse::usedBytes),
            size("Unused", OwnerUse::unusedBytes),
            count("Over", OwnerUse::overJobs),
            Column.text("Reading", 200, OwnersPage::assessment)
                    .toned(use -> use.overJobs() > 0 ? Tone.WARNING : use.overAsks() ? Tone.ADVICE : Tone.MUTED)
                    .stretching());

    private final Fleet fleet;
    private final IncidentLog incidents;
    private final InstantSource clock;

    private final StatusLine status;
    private final LiveTree<OwnerUse> table;
    private final ToggleButton now = new ToggleButton("Running now");
    private final ToggleButton day = new ToggleButton("Last 24 hours");
    private final Label basis = Widgets.line("", "hint");
    private final ViewRefresher<List<Branch<OwnerUse>>> rows;
    private Collection<OwnerUse> peaks = List.of();
    private @Nullable FleetQuery<?> lastQuery;
    private long askedMillis;

    /** @param chosen receives the filter text for the chosen owner's jobs */
    public OwnersPage(
            Fleet fleet, IncidentLog incidents, InstantSource clock, StatusLine status, Consumer<String> chosen) {
        this.fleet = fleet;
        this.incidents = incidents;
        this.clock = clock;

        this.status = status;
        table = new LiveTree<>(
                "owners",
                "Requested and used memory by owner",
                COLUMNS,
                use -> LiveTree.Weight.NORMAL,
                new LiveTree.Listener<>() {
                    @Override
                    public void chosen(OwnerUse use) {
                        chosen.accept(Filter.term(Field.OWNER, use.owner()));
                    }
                });
        rows = new ViewRefresher<>("owners", table::show);
        table.view()
                .setPlaceholder(
                        Widgets.text("No jobs to sum up. Clear the filter, or choose the other period.", "hint"));
        now.setSelected(true);
        now.setOnAction(event -> choose(now));
        day.setOnAction(event -> choose(day));
        stack(table.view(), Widgets.toolRow(Widgets.segments(now, day), basis), table.view());
        table.columns().onSort(this::rebuild);
    }

    private static Column<OwnerUse> size(String title, ToLongFunction<OwnerUse> bytes) {
        return Column.size(title, use -> Sizes.brief(bytes.applyAsLong(use)), bytes::applyAsLong);
    }

    private static Column<OwnerUse> count(String title, ToLongFunction<OwnerUse> jobs) {
        return Column.figure(title, 64, use -> Sizes.count(jobs.applyAsLong(use)), jobs::applyAsLong, "");
    }

    private static String assessment(OwnerUse use) {
        return Stream.of(
                        use.overJobs() == 0 ? "" : Amounts.count(use.overJobs(), "job") + " overran",
                        use.overAsks() ? use.unusedBytes() * 100 / use.requestedBytes() + "% unused" : "")
                .filter(part -> !part.isEmpty())
                .collect(joining("; "));
    }

    private void choose(ToggleButton period) {
        period.setSelected(true);
        if (lastQuery != null) lastQuery.cancel();
        lastQuery = null;
        peaks = List.of();
        rebuild();
        if (now.isSelected()) return;
        basis.setText("Asking the nodes…");
        askNodes();
    }

    private void askNodes() {
        askedMillis = clock.millis();
        FleetQuery<Collection<OwnerUse>> query = OwnerUse.since(fleet, incidents, clock.millis() - DAY_MILLIS);
        lastQuery = query;
        status.follow("Reading the last 24 hours", query, result -> {
            if (!query.equals(lastQuery)) return;
            peaks = OwnerUse.sum(result.answers().values());
            basis.setText("Each job's peak, on " + result.answers().size() + " of "
                    + Amounts.count(query.size(), "node") + ". The filter does not apply.");
            rebuild();
        });
    }

    private Supplier<List<OwnerUse>> work() {
        Filter through = filter;
        Collection<OwnerUse> past = day.isSelected() ? peaks : null;
        Comparator<OwnerUse> order = table.columns()
                .order()
                .orElse(Comparator.comparingLong(OwnerUse::unusedBytes).reversed())
                .thenComparing(OwnerUse::owner);
        return () -> (past != null ? past : OwnerUse.now(fleet.nodes(), through))
                .stream().sorted(order).toList();
    }

    @Override
    protected void rebuild() {
        if (now.isSelected()) basis.setText("Use at this moment, without cache. A young job may still grow.");
        Supplier<List<OwnerUse>> work = work();
        rows.ask(() ->
                work.get().stream().map(use -> Branch.leaf(use.owner(), use)).toList());
    }

    public LiveTree<OwnerUse> table() {
        return table;
    }

    @Override
    public void refresh() {
        rows.refreshSlowly();
        if (lastQuery != null
                && lastQuery.result().isDone()
                && clock.millis() - askedMillis > ASK_AGAIN_MILLIS + ASK_AGAIN_MILLIS_PER_NODE * lastQuery.size())
            askNodes();
    }

    @Override
    public List<Command> commands() {
        return Stream.concat(
                        Stream.of(now, day)
                                .map(period -> Command.of(
                                        "Owners: " + period.getText().toLowerCase(Locale.ROOT), () -> choose(period))),
                        table.columns().commands().stream())
                .toList();
    }

    @Override
    public Supplier<String> csv() {
        Supplier<List<OwnerUse>> work = work();
        return () -> Column.csv(COLUMNS, work.get().stream());
    }
}
