package org.slotwarden.app.view.overview;

import atlantafx.base.theme.Styles;
import java.time.InstantSource;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javafx.scene.control.Hyperlink;
import javafx.scene.control.Label;
import javafx.scene.layout.FlowPane;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Priority;
import javafx.scene.layout.VBox;
import org.slotwarden.app.capacity.Days;
import org.slotwarden.app.filter.Field;
import org.slotwarden.app.filter.Filter;
import org.slotwarden.app.fleet.Fleet;
import org.slotwarden.app.fleet.NaturalOrder;
import org.slotwarden.app.fleet.NodeNames;
import org.slotwarden.app.fleet.NodeState;
import org.slotwarden.app.history.Metric;
import org.slotwarden.app.history.PolicyMark;
import org.slotwarden.app.history.PoolHistory;
import org.slotwarden.app.incident.Silences;
import org.slotwarden.app.store.Settings;
import org.slotwarden.app.view.common.Command;
import org.slotwarden.app.view.common.FilteredPage;
import org.slotwarden.app.view.common.ViewRefresher;
import org.slotwarden.app.view.common.Widgets;
import org.slotwarden.app.view.history.HistoryLoader;
import org.slotwarden.app.view.table.Column;
import org.slotwarden.protocol.model.Cause;
import org.slotwarden.protocol.text.Amounts;
import org.slotwarden.protocol.text.Printable;
import org.slotwarden.protocol.text.Sizes;

/** The first page: a few figures with their trends, a tile for each node, the open causes, and the nodes in unusual states. */
public final class OverviewPage extends FilteredPage {
    private static final int TREND_DAYS = 30;
    private static final int WEEK_DAYS = 7;

    /** Where a click on the page leads. */
    public interface Links {
        void node(String name);

        /** Shows the open incidents of one cause. */
        void cause(Cause cause, String exampleNode);

        /** Shows the nodes that match a filter. */
        void nodes(String filter);

        void history();
    }

    private record Computed(PoolNow pool, List<Tile> tiles) {}

    private final Fleet fleet;
    private final Silences silences;
    private final InstantSource clock;

    private final Links links;
    private final FigureCard jobs;
    private final FigureCard memory;
    private final FigureCard kills;
    private final FigureCard holds;
    private final NodeTiles tiles;
    private final CauseList causes;
    private final Label causesTitle = Widgets.line("", Styles.TEXT_BOLD);
    private final FlowPane unusual = new FlowPane(16, 0);
    private final Hyperlink lastChange = new Hyperlink();
    private final HistoryLoader history;
    private final ViewRefresher<Computed> now = new ViewRefresher<>("overview", this::show);
    private Map<String, List<String>> shownUnusual = Map.of("", List.of());

    public OverviewPage(Fleet fleet, Silences silences, Settings settings, InstantSource clock, Links links) {
        this.fleet = fleet;
        this.silences = silences;
        this.clock = clock;

        this.links = links;
        jobs = new FigureCard("Jobs running", links::history);
        memory = new FigureCard("Memory in use", links::history);
        kills = new FigureCard("Kills in 7 days", links::history);
        holds = new FigureCard("Holds in 7 days", links::history);
        tiles = new NodeTiles(settings, links::node, this::rebuild);
        causes = new CauseList(cause -> links.cause(cause.cause(), cause.example()));
        history = new HistoryLoader(fleet, clock, millis -> Days.upTo(millis, TREND_DAYS), this::showTrends);
        unusual.setId("unusual");
        lastChange.setId("last-change");
        lastChange.setMnemonicParsing(false);
        lastChange.setOnAction(event -> links.history());
        lastChange.managedProperty().bind(lastChange.textProperty().isNotEmpty());

        VBox nodes = new VBox(6, tiles.view(), unusual);
        VBox trouble = new VBox(6, causesTitle, causes.view());
        causesTitle.setMinHeight(26);
        nodes.setMinWidth(0);
        nodes.setPrefWidth(300);
        trouble.setMinWidth(260);
        trouble.setPrefWidth(260);
        trouble.setMaxWidth(520);
        Stream.of(nodes, trouble).forEach(part -> HBox.setHgrow(part, Priority.ALWAYS));
        HBox lower = new HBox(20, trouble, nodes);
        lower.setMinHeight(0);
        VBox.setVgrow(lower, Priority.ALWAYS);
        VBox body =
                new VBox(8, new HBox(12, jobs.view(), memory.view(), kills.view(), holds.view()), lastChange, lower);
        body.getStyleClass().add("page-body");
        body.setMinSize(0, 0);
        stack(causes.view(), body);
        VBox.setVgrow(body, Priority.ALWAYS);
        rebuild();
    }

    @Override
    protected void rebuild() {
        history.setFilter(filter);
        now.ask(work());
    }

    private Supplier<Computed> work() {
        Filter through = filter;
        Tile.Measure by = tiles.measure();
        return () -> {
            List<NodeState> nodes =
                    fleet.nodes().stream().filter(through::shows).toList();
            long nowMillis = clock.millis();
            return new Computed(
                    PoolNow.of(nodes, through, silences),
                    nodes.stream()
                            .map(node -> Tile.of(node, by, nowMillis))
                            .sorted(Comparator.comparing(Tile::group, NaturalOrder::compare))
                            .toList());
        };
    }

    private void show(Computed computed, boolean asked) {
        PoolNow pool = computed.pool();
        jobs.show(
                Sizes.count(pool.jobs()),
                pool.cores() == 0
                        ? ""
                        : Sizes.count(pool.claimedCores()) + " of " + Sizes.count(pool.cores()) + " cores claimed");
        memory.show(
                pool.totalBytes() == 0 ? "?" : Math.round(100.0 * pool.usedBytes() / pool.totalBytes()) + "%",
                pool.totalBytes() == 0 ? "" : Sizes.brief(pool.usedBytes()) + " of " + Sizes.brief(pool.totalBytes()));
        causesTitle.setText("Open causes (" + (pool.causes().size() + pool.moreCauses()) + ")"
                + (pool.moreCauses() > 0 ? ", the worst " + pool.causes().size() : ""));
        causes.show(pool.causes(), asked);
        tiles.show(
                computed.tiles(),
                filter.isEmpty()
                        ? "No nodes. Add some from the menu at the top right."
                        : "No node matches the filter. Esc clears it.");
        if (!pool.unusual().equals(shownUnusual) && (asked || !unusual.isHover())) showUnusual(pool.unusual());
    }

    private void showUnusual(Map<String, List<String>> byState) {
        shownUnusual = byState;
        unusual.getChildren()
                .setAll(Widgets.line(
                        byState.isEmpty() ? "Every node is in its normal state." : "Not normal:",
                        byState.isEmpty() ? "hint" : Styles.TEXT_BOLD));
        PoolNow.UNUSUAL.forEach((state, title) -> {
            List<String> nodes = byState.get(state);
            if (nodes == null) return;
            Hyperlink link = new Hyperlink(Printable.of(
                    title + ": " + (nodes.size() > 2 ? Amounts.count(nodes.size(), "node") : NodeNames.of(nodes))));
            link.setMnemonicParsing(false);
            link.setOnAction(event -> links.nodes((filter.text() + " " + Filter.term(Field.STATE, state)).strip()));
            unusual.getChildren().add(link);
        });
    }

    private void showTrends(PoolHistory past) {
        Set<Integer> marks = past.markedColumns();
        jobs.showTrend(past.chart(Metric.JOBS), marks);
        memory.showTrend(past.memoryChart(), marks);
        Days week = new Days(past.days().last() - WEEK_DAYS + 1, past.days().last());
        Map.of(kills, Metric.KILLS, holds, Metric.HOLDS).forEach((card, metric) -> {
            Double recent = metric.in(past.over(week));
            Double earlier = metric.in(past.over(week.before()));
            card.show(
                    recent == null ? "?" : metric.text(recent),
                    earlier == null ? "" : metric.text(earlier) + " in the 7 days before");
            card.showTrend(past.chart(metric), marks);
        });
        lastChange.setText(past.marks().stream()
                .filter(PolicyMark::comparable)
                .reduce((earlier, later) -> later)
                .map(mark -> Printable.of("▼ " + mark.title() + ". Kills a day there: " + mark.change(Metric.KILLS)
                        + ". Holds: " + mark.change(Metric.HOLDS) + "."))
                .orElse(""));
    }

    @Override
    public void refresh() {
        now.refreshSlowly();
        history.refresh();
    }

    @Override
    public List<Command> commands() {
        return tiles.commands();
    }

    @Override
    public Supplier<String> csv() {
        Supplier<Computed> work = work();
        List<Column<Tile>> columns = List.of(
                Column.text("Group", 0, Tile::group),
                Column.text("Node", 0, Tile::node),
                Column.text(tiles.measure().toString(), 0, Tile::value));
        return () -> Column.csv(columns, work.get().tiles().stream());
    }
}
