package org.slotwarden.app.view.chart;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import java.time.InstantSource;
import java.util.List;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Stream;
import javafx.animation.PauseTransition;
import javafx.scene.Node;
import javafx.scene.control.Hyperlink;
import javafx.scene.control.Label;
import javafx.scene.control.ToggleButton;
import javafx.scene.layout.HBox;
import javafx.scene.layout.VBox;
import javafx.util.Duration;
import org.controlsfx.control.SegmentedButton;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.fleet.Fleet;
import org.slotwarden.app.fleet.NodeState;
import org.slotwarden.app.fleet.Runs;
import org.slotwarden.app.incident.FeedEntry;
import org.slotwarden.app.incident.IncidentLog;
import org.slotwarden.app.past.Context;
import org.slotwarden.app.past.Contexts;
import org.slotwarden.app.past.Point;
import org.slotwarden.app.past.Series;
import org.slotwarden.app.past.Stretch;
import org.slotwarden.app.view.common.Kinds;
import org.slotwarden.app.view.common.Times;
import org.slotwarden.app.view.common.Widgets;
import org.slotwarden.protocol.model.RunSummary;
import org.slotwarden.protocol.text.Printable;
import org.slotwarden.protocol.text.Sizes;

/** A chart with its choice of period and its readout. It fetches the history, and then follows the node's reports. */
public final class ChartPanel {
    private static final int MAX_MARKS = 200;

    private final Fleet fleet;
    private final IncidentLog incidents;
    private final Contexts contexts;
    private final InstantSource clock;

    private final BiConsumer<FeedEntry.Id, Context> contextArrived;
    private final Chart chart = new Chart(this::updateReadout);
    private final Label readout = Widgets.text("", "hint", "readout");
    private final Label title = Widgets.line("", "section");
    private final Hyperlink whole = new Hyperlink("Show whole");
    private final SegmentedButton periods =
            Widgets.segments(period("15 min", 15), period("2 h", 120), period("24 h", 1440));
    private final VBox view;
    /** Delays the fetch, so that holding an arrow key in the tree does not query every node passed. */
    private final PauseTransition settle = new PauseTransition(Duration.millis(150));

    private long periodMillis = 900_000;
    private @Nullable Topic topic;
    private @Nullable Series series;
    private List<Mark> marks = List.of();
    private String idleText = "";
    private boolean heldJobs;
    private boolean wasOffline;
    private int reloads;

    /** @param contextArrived receives an incident's fetched context, which has more than the chart shows */
    public ChartPanel(
            Fleet fleet,
            IncidentLog incidents,
            Contexts contexts,
            InstantSource clock,
            BiConsumer<FeedEntry.Id, Context> contextArrived) {
        this.fleet = fleet;
        this.incidents = incidents;
        this.contexts = contexts;
        this.clock = clock;

        this.contextArrived = contextArrived;
        periods.getButtons().get(0).setSelected(true);
        whole.setOnAction(event -> chart.showWhole());
        whole.setVisible(false);
        whole.managedProperty().bind(whole.visibleProperty());
        readout.setId("readout");
        HBox head = Widgets.row(8, title, Widgets.spring(), whole, periods);
        view = new VBox(4, head, chart, readout);
        Stream.of(view, chart, periods).forEach(node -> node.managedProperty().bind(node.visibleProperty()));
        view.setVisible(false);
        settle.setOnFinished(event -> fetch());
    }

    private ToggleButton period(String label, long minutes) {
        ToggleButton button = new ToggleButton(label);
        button.setAccessibleText("History of the last " + label);
        button.setOnAction(event -> {
            button.setSelected(true);
            periodMillis = minutes * 60_000;
            reload();
        });
        return button;
    }

    public Node view() {
        return view;
    }

    /** @param events the feed entries of the topic's node, newest first */
    public void show(@Nullable Topic next, List<FeedEntry> events) {
        view.setVisible(next != null);
        if (!Objects.equals(next, topic)) {
            topic = next;
            reload();
        }
        if (next == null) return;
        NodeState node = fleet.node(next.node()).orElse(null);
        // Reload after a reconnect: the node kept recording while it was disconnected.
        if (wasOffline && node != null && node.connected()) reload();
        wasOffline = node != null && node.present() && !node.connected();
        if (series == null) return;
        if (node != null && next.untilMillis() == null && next.incident() == null) follow(series, node, next.runId());
        boolean all = requireNonNull(series).wholeNode();
        marks = events.stream()
                .filter(entry -> all
                        || entry.finding().runId() == null
                        || entry.finding().runId().equals(next.runId()))
                .limit(MAX_MARKS)
                .map(entry -> new Mark(
                        entry.happenedMillis(),
                        Widgets.tone(entry.finding().severity()),
                        Kinds.title(entry.finding().kind())))
                .toList();
        draw();
    }

    private void follow(Series known, NodeState node, @Nullable String runId) {
        RunSummary run = runId == null ? null : node.roster().runs().get(runId);
        Long limit = run == null ? known.limitBytes() : Runs.limitBytes(run);
        Point.now(node, runId).ifPresent(point -> series = known.then(point, point.atMillis() - periodMillis, limit));
    }

    private void reload() {
        reloads++;
        series = null;
        wasOffline = false;
        if (topic == null) return;
        periods.setVisible(topic.incident() == null);
        title.setText(topic.incident() == null ? "HISTORY" : "AROUND THAT MOMENT");
        idleText = "Reading its history…";
        chart.show(Series.EMPTY, false, List.of());
        chart.showWhole();
        settle.playFromStart();
    }

    private void fetch() {
        Topic asked = topic;
        if (asked == null) return;
        int thisReload = reloads;
        NodeState node = fleet.node(asked.node()).orElse(null);
        Consumer<String> failed = why -> {
            if (thisReload != reloads) return;

            idleText = "There is no chart: " + why + ".";
            chart.setVisible(false);
            updateReadout();
        };
        Consumer<Series> arrived = fetched -> {
            if (thisReload != reloads) return;
            series = fetched;
            idleText = "Point at it for figures, and drag to zoom.";
            heldJobs = asked.heldJobs();
            if (heldJobs) title.setText(asked.incident() == null ? "HELD JOBS" : "HELD JOBS AROUND THAT MOMENT");
            else if (asked.incident() != null)
                title.setText(fetched.wholeNode() ? "THE NODE AROUND THAT MOMENT" : "THE JOB AROUND THAT MOMENT");
            chart.setVisible(true);
            draw();
        };
        FeedEntry entry = asked.incident() == null
                ? null
                : incidents.get(asked.incident()).orElse(null);
        if (entry != null) {
            Widgets.onUi(
                    contexts.of(entry),
                    context -> {
                        arrived.accept(context.series());
                        if (thisReload == reloads) contextArrived.accept(entry.id(), context);
                    },
                    failed);
        } else if (node != null) {
            // Prefer the node's clock, which may differ from the console's.
            long now = node.detail() != null ? node.detail().atMillis() : clock.millis();
            Widgets.onUi(
                    Stretch.fetch(
                                    fleet,
                                    node.name(),
                                    requireNonNullElse(asked.untilMillis(), now) - periodMillis,
                                    requireNonNullElse(asked.untilMillis(), Long.MAX_VALUE),
                                    asked.runId())
                            .thenApply(stretch -> Series.of(stretch, node, asked.runId())),
                    arrived,
                    failed);
        }
    }

    private void draw() {
        chart.show(requireNonNullElse(series, Series.EMPTY), heldJobs, marks);
        updateReadout();
    }

    private void updateReadout() {
        whole.setVisible(chart.zoomed());
        readout.setText(chart.pointAtCursor().map(this::describe).orElse(Printable.of(idleText)));
    }

    private String describe(Point point) {
        if (heldJobs)
            return Times.brief(point.atMillis(), clock.millis()) + "  " + Sizes.count(point.heldJobs()) + " held jobs";
        boolean node = series != null && series.wholeNode();
        long used = point.privateMiB() + point.sharedMiB() + requireNonNullElse(point.swapMiB(), 0L);
        return Times.brief(point.atMillis(), clock.millis()) + "  private " + size(point.privateMiB())
                + ", shared " + size(point.sharedMiB())
                + (node ? ", outside jobs " + size(point.outsideMiB()) : ", swap " + size(point.swapMiB())) + ", cache "
                + size(point.cacheMiB())
                + (requireNonNullElse(point.peakMiB(), 0L) > used + 1 ? ", peak " + size(point.peakMiB()) : "")
                + chart.marksAtCursor().stream()
                        .limit(2)
                        .map(mark -> "  " + mark.tone().signed(Printable.of(mark.title())))
                        .collect(joining());
    }

    private static String size(@Nullable Long mib) {
        return Sizes.brief(Runs.bytes(mib));
    }
}
