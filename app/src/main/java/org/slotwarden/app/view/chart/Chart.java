package org.slotwarden.app.view.chart;

import static java.util.Objects.requireNonNullElse;
import static org.slotwarden.protocol.text.Sizes.MIB;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.function.LongToDoubleFunction;
import javafx.scene.canvas.GraphicsContext;
import javafx.scene.input.KeyCode;
import javafx.scene.input.KeyEvent;
import javafx.scene.text.TextAlignment;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.past.Point;
import org.slotwarden.app.past.Series;
import org.slotwarden.app.view.common.Drawing;
import org.slotwarden.app.view.common.Times;
import org.slotwarden.protocol.text.Sizes;
import org.slotwarden.styles.Tone;

/** Draws a series stacked, with its limit and the marks of events. Dragging or the wheel zooms, and the pointer or the arrow keys read it. */
final class Chart extends Drawing {
    private static final List<String> LAYERS = List.of("private", "shared", "swap", "services", "cache");
    private static final double LEFT = 54;
    private static final double TOP = 16;
    private static final double BOTTOM = 18;
    private static final double RIGHT = 4;
    private static final long LEAST_SPAN_MILLIS = 10_000;
    /** Points further apart than this are not joined: the agent was not running. */
    private static final long GAP_MILLIS = 600_000;

    private static final List<Long> TICK_SECONDS =
            List.of(5L, 15L, 30L, 60L, 120L, 300L, 600L, 900L, 1800L, 3600L, 10_800L, 21_600L, 43_200L);

    /** An event on the time axis. */
    record Mark(long atMillis, Tone tone, String title) {}

    private record Span(long fromMillis, long toMillis) {
        long millis() {
            return toMillis - fromMillis;
        }
    }

    private final Runnable changed;
    private Series series = Series.EMPTY;
    private List<Mark> marks = List.of();
    private @Nullable Span zoom;
    private @Nullable Long cursorMillis;
    private double dragFromX = Double.NaN;
    private double dragToX;

    /** @param changed told when the cursor or the zoom has moved */
    Chart(Runnable changed) {
        super(
                "private",
                "shared",
                "swap",
                "services",
                "cache",
                "page",
                "text",
                "hint",
                "grid",
                "warning",
                "critical",
                "focus");
        this.changed = changed;
        setId("chart");
        setAccessibleText("Memory over time. The arrow keys read it, plus and minus zoom, and 0 shows it whole.");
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
            // The wheel alone scrolls the pane, until the chart has been clicked.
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

    void show(Series next, List<Mark> nextMarks) {
        if (next.equals(series) && nextMarks.equals(marks)) return;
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

    /** A job's last mark comes just after its last point. */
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
        Span span = span();
        return series.points().stream()
                .filter(point -> point.atMillis() >= span.fromMillis() && point.atMillis() <= span.toMillis())
                .toList();
    }

    private double plotWidth() {
        return Math.max(1, getWidth() - LEFT - RIGHT);
    }

    private double x(long millis) {
        return x(millis, span());
    }

    private double x(long millis, Span span) {
        return LEFT + plotWidth() * (millis - span.fromMillis()) / span.millis();
    }

    private long time(double x) {
        return span().fromMillis() + Math.round(Math.max(0, Math.min(1, (x - LEFT) / plotWidth())) * span().millis());
    }

    @Override
    protected void draw(GraphicsContext pen) {
        Span span = span();
        List<Point> points = thinned(span);
        if (points.isEmpty()) return;
        long limitMiB = requireNonNullElse(series.limitBytes(), 0L) / MIB;
        double topMiB = 1.06
                * Math.max(
                        Math.max(4, limitMiB),
                        points.stream()
                                .mapToLong(point -> Math.max(
                                        stacked(point, LAYERS.size()), requireNonNullElse(point.peakMiB(), 0L)))
                                .max()
                                .orElse(0));
        double floor = getHeight() - BOTTOM;
        LongToDoubleFunction y = mib -> floor - (floor - TOP) * mib / topMiB;
        axes(pen, span, topMiB, y);
        pen.setTextAlign(TextAlignment.CENTER);
        for (int from = 0, to = 1; from < points.size(); from = to++) {
            while (to < points.size()
                    && points.get(to).atMillis() - points.get(to - 1).atMillis()
                            <= Math.max(GAP_MILLIS, 3 * span.millis() / (long) plotWidth())) to++;
            stack(pen, points.subList(from, to), span, y);
        }
        if (limitMiB > 0) {
            double at = Math.round(y.applyAsDouble(limitMiB)) + 0.5;
            // On the page's colour, so that it shows over any layer.
            line(pen, "page", LEFT, at, LEFT + plotWidth(), at, 0);
            line(pen, "text", LEFT, at, LEFT + plotWidth(), at, 5);
            double wide = series.wholeNode() ? 50 : 32;
            pen.setFill(paint("page"));
            pen.fillRect(LEFT + plotWidth() - wide, at - 7, wide, 14);
            pen.setFill(paint("text"));
            pen.fillText(series.wholeNode() ? "memory" : "limit", LEFT + plotWidth() - wide / 2, at);
        }
        for (Mark mark : marks) {
            if (mark.atMillis() < span.fromMillis() || mark.atMillis() > span.toMillis()) continue;
            String colour =
                    mark.tone() == Tone.CRITICAL ? "critical" : mark.tone() == Tone.WARNING ? "warning" : "hint";
            double at = Math.round(x(mark.atMillis(), span)) + 0.5;
            line(pen, colour, at, TOP - 4, at, floor, 0);
            pen.setFill(paint(colour));
            pen.fillText(mark.tone().signed(" ").strip(), at, 6);
        }
        pointAtCursor().ifPresent(point -> line(pen, "focus", x(point.atMillis()), TOP, x(point.atMillis()), floor, 0));
        if (isFocused()) line(pen, "focus", LEFT, floor + 0.5, LEFT + plotWidth(), floor + 0.5, 0);
        if (Double.isNaN(dragFromX)) return;
        pen.setGlobalAlpha(0.25);
        pen.setFill(paint("focus"));
        pen.fillRect(Math.min(dragFromX, dragToX), TOP, Math.abs(dragToX - dragFromX), floor - TOP);
    }

    /** Of the points in one pixel, the one with the most in use, so that no spike is lost. */
    private List<Point> thinned(Span span) {
        Map<Long, Point> byPixel = new TreeMap<>();
        for (Point point : shown())
            byPixel.merge(
                    Math.round(x(point.atMillis(), span)),
                    point,
                    BinaryOperator.maxBy(Comparator.comparingLong(
                            one -> Math.max(stacked(one, LAYERS.size() - 1), requireNonNullElse(one.peakMiB(), 0L)))));
        return List.copyOf(byPixel.values());
    }

    private static long stacked(Point point, int layers) {
        return Arrays.stream(point.layersMiB(), 0, layers).sum();
    }

    private void stack(GraphicsContext pen, List<Point> points, Span span, LongToDoubleFunction y) {
        double floor = y.applyAsDouble(0);
        for (int layer = LAYERS.size() - 1; layer >= 0; layer--) {
            int index = layer;
            if (points.stream().allMatch(point -> point.layersMiB()[index] == 0)) continue;
            pen.setFill(paint(LAYERS.get(layer)));
            pen.beginPath();
            // A pixel to the left, so that a lone point shows.
            double left = x(points.get(0).atMillis(), span) - 1;
            pen.moveTo(left, floor);
            pen.lineTo(left, y.applyAsDouble(stacked(points.get(0), layer + 1)));
            for (Point point : points)
                pen.lineTo(x(point.atMillis(), span), y.applyAsDouble(stacked(point, layer + 1)));
            pen.lineTo(x(points.get(points.size() - 1).atMillis(), span), floor);
            pen.fill();
        }
        // A minute's frame has its last figures, and its peak apart.
        for (Point point : points) {
            double used = y.applyAsDouble(stacked(point, 3));
            double peak = y.applyAsDouble(requireNonNullElse(point.peakMiB(), 0L));
            if (used - peak > 2)
                line(pen, "private", x(point.atMillis(), span), used, x(point.atMillis(), span), peak, 0);
        }
    }

    private void axes(GraphicsContext pen, Span span, double topMiB, LongToDoubleFunction y) {
        pen.setFill(paint("hint"));
        pen.setTextAlign(TextAlignment.RIGHT);
        for (long step = Long.highestOneBit((long) topMiB) / 2, mib = 0; mib <= topMiB; mib += step) {
            double at = Math.round(y.applyAsDouble(mib)) + 0.5;
            line(pen, "grid", LEFT, at, LEFT + plotWidth(), at, 0);
            pen.fillText(mib == 0 ? "0" : Sizes.brief(mib * MIB).replace(".0 ", " "), LEFT - 5, at);
        }
        pen.setTextAlign(TextAlignment.CENTER);
        long step = 1000
                * TICK_SECONDS.stream()
                        .filter(seconds -> plotWidth() * seconds * 1000 / span.millis() >= 66)
                        .findFirst()
                        .orElse(86_400L);
        for (long at = (span.fromMillis() / step + 1) * step; at <= span.toMillis(); at += step)
            if (x(at, span) < getWidth() - 26)
                pen.fillText(Times.ofDay(at, step < 60_000), x(at, span), getHeight() - 7);
    }

    private void line(GraphicsContext pen, String colour, double x1, double y1, double x2, double y2, double dash) {
        pen.setStroke(paint(colour));
        pen.setLineDashes(dash > 0 ? new double[] {dash, 3} : new double[0]);
        pen.strokeLine(x1, y1, x2, y2);
    }
}
