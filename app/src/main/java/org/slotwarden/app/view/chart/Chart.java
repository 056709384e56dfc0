package org.slotwarden.app.view.chart;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import javafx.scene.canvas.GraphicsContext;
import javafx.scene.input.KeyCode;
import javafx.scene.input.KeyEvent;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.past.Point;
import org.slotwarden.app.past.Series;
import org.slotwarden.app.view.common.Drawing;

/** An interactive plot. Dragging or the wheel zooms, and the pointer or the arrow keys move the cursor. */
final class Chart extends Drawing {
    private static final long LEAST_SPAN_MILLIS = 10_000;

    private final Runnable changed;
    private Series series = Series.EMPTY;
    private boolean heldJobs;
    private List<Mark> marks = List.of();
    private @Nullable Span zoom;
    private @Nullable Long cursorMillis;
    private double dragFromX = Double.NaN;
    private double dragToX;

    /** @param changed called when the cursor or the zoom changes */
    Chart(Runnable changed) {
        super(
                "private",
                "shared",
                "swap",
                "services",
                "cache",
                "series-strong",
                "page",
                "text",
                "hint",
                "grid",
                "warning",
                "critical",
                "focus");
        this.changed = changed;
        setId("chart");
        setAccessibleText("A chart over time. The arrow keys read it, plus and minus zoom, and 0 shows it whole.");
        setPrefHeight(170);
        setMinHeight(170);
        setOnMouseMoved(event -> cursor(time(event.getX())));
        setOnMouseExited(event -> cursor(null));
        setOnMousePressed(event -> {
            requestFocus();
            dragFromX = event.getX();
            dragToX = dragFromX;
        });
        setOnMouseDragged(event -> {
            dragToX = event.getX();
            redraw();
        });
        setOnMouseReleased(event -> {
            double from = dragFromX;
            dragFromX = Double.NaN;
            if (Math.abs(event.getX() - from) > 5)
                zoomTo(time(Math.min(from, event.getX())), time(Math.max(from, event.getX())));
            else if (event.getClickCount() == 2) showWhole();
        });
        setOnScroll(event -> {
            // Until the chart has the focus, the wheel scrolls the pane unless the shortcut key is down.
            if (!isFocused() && !event.isShortcutDown()) return;
            event.consume();
            if (event.getDeltaY() != 0) zoomBy(event.getDeltaY() > 0 ? 0.7 : 1 / 0.7);
        });
        setOnKeyPressed(this::pressed);
    }

    private void pressed(KeyEvent event) {
        switch (event.getCode()) {
            case LEFT, RIGHT -> {
                List<Point> shown = shown();
                int at = pointAtCursor().map(shown::indexOf).orElse(shown.size())
                        + (event.getCode() == KeyCode.LEFT ? -1 : 1);
                if (!shown.isEmpty())
                    cursor(shown.get(Math.max(0, Math.min(shown.size() - 1, at)))
                            .atMillis());
            }
            case PLUS, EQUALS, ADD -> zoomBy(0.5);
            case MINUS, SUBTRACT -> zoomBy(2);
            case DIGIT0 -> showWhole();
            default -> {
                return;
            }
        }
        event.consume();
    }

    void show(Series whole, boolean ofHeldJobs, List<Mark> nextMarks) {
        Series next = ofHeldJobs ? whole.withHeldJobs() : whole;
        if (next.equals(series) && ofHeldJobs == heldJobs && nextMarks.equals(marks)) return;
        heldJobs = ofHeldJobs;
        series = next;
        marks = nextMarks;
        redraw();
    }

    void showWhole() {
        zoom = null;
        cursor(cursorMillis);
    }

    boolean zoomed() {
        return zoom != null;
    }

    private void zoomBy(double factor) {
        Span now = span();
        long centre = cursorMillis != null ? cursorMillis : now.toMillis();
        zoomTo(
                centre - Math.round((centre - now.fromMillis()) * factor),
                centre + Math.round((now.toMillis() - centre) * factor));
    }

    private void zoomTo(long from, long to) {
        Span whole = whole();
        long start = Math.max(whole.fromMillis(), Math.min(from, to - LEAST_SPAN_MILLIS));
        Span next = new Span(start, Math.min(whole.toMillis(), Math.max(to, start + LEAST_SPAN_MILLIS)));
        zoom = next.equals(whole) || next.millis() <= 0 ? null : next;
        cursor(cursorMillis);
    }

    private void cursor(@Nullable Long millis) {
        cursorMillis = millis;
        redraw();
        changed.run();
    }

    Optional<Point> pointAtCursor() {
        Long at = cursorMillis;
        return at == null
                ? Optional.empty()
                : shown().stream().min(Comparator.comparingLong(point -> Math.abs(point.atMillis() - at)));
    }

    List<Mark> marksAtCursor() {
        Long at = cursorMillis;
        return at == null
                ? List.of()
                : marks.stream()
                        .filter(mark -> Math.abs(x(mark.atMillis()) - x(at)) <= 6)
                        .toList();
    }

    /** The unzoomed span. It extends to a job's last mark, which comes just after the job's last point. */
    private Span whole() {
        List<Point> points = series.points();
        if (points.isEmpty()) return new Span(0, LEAST_SPAN_MILLIS);
        long last = points.get(points.size() - 1).atMillis();
        long end = marks.stream()
                .mapToLong(mark -> mark.atMillis() + 2000)
                .filter(at -> at > last && at - last < 15_000)
                .max()
                .orElse(last);
        return new Span(Math.min(points.get(0).atMillis(), end - LEAST_SPAN_MILLIS), end);
    }

    private Span span() {
        return zoom != null ? zoom : whole();
    }

    private List<Point> shown() {
        return plot().points();
    }

    private Plot plot() {
        return new Plot(series, heldJobs, span(), getWidth(), getHeight(), this::paint);
    }

    private double x(long millis) {
        return plot().x(millis);
    }

    private long time(double x) {
        return plot().time(x);
    }

    @Override
    protected void draw(GraphicsContext pen) {
        Plot plot = plot();
        if (plot.points().isEmpty()) return;
        plot.draw(pen, marks, isFocused());
        pointAtCursor().ifPresent(point -> plot.shade(pen, x(point.atMillis()) - 0.5, x(point.atMillis()) + 0.5, 1));
        if (!Double.isNaN(dragFromX)) plot.shade(pen, Math.min(dragFromX, dragToX), Math.max(dragFromX, dragToX), 0.25);
    }
}
