package org.slotwarden.app.view.chart;

import static java.util.Objects.requireNonNullElse;
import static org.slotwarden.protocol.text.Sizes.MIB;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.function.LongToDoubleFunction;
import javafx.scene.canvas.GraphicsContext;
import javafx.scene.paint.Paint;
import javafx.scene.text.TextAlignment;
import org.slotwarden.app.past.Point;
import org.slotwarden.app.past.Series;
import org.slotwarden.app.view.common.Times;
import org.slotwarden.protocol.text.Sizes;
import org.slotwarden.styles.Tone;

/**
 * Draws a span of a series as stacked layers, with its limit and event marks. With heldJobs, one layer counts held jobs in
 * place of MiB.
 */
record Plot(Series series, boolean heldJobs, Span span, double width, double height, Function<String, Paint> paints) {
    private static final List<String> LAYERS = List.of("private", "shared", "swap", "services", "cache");
    private static final double LEFT = 54;
    private static final double TOP = 16;
    private static final double BOTTOM = 18;
    private static final double RIGHT = 4;
    private static final double SIGN_WIDTH = 12;
    /** Points further apart than this are not joined: the agent was not running. */
    private static final long GAP_MILLIS = 600_000;

    private static final List<Long> TICK_SECONDS =
            List.of(5L, 15L, 30L, 60L, 120L, 300L, 600L, 900L, 1800L, 3600L, 10_800L, 21_600L, 43_200L);

    List<Point> points() {
        return series.points().stream()
                .filter(point -> span.has(point.atMillis()))
                .toList();
    }

    private double innerWidth() {
        return Math.max(1, width - LEFT - RIGHT);
    }

    private double baselineY() {
        return height - BOTTOM;
    }

    double x(long millis) {
        return LEFT + innerWidth() * (millis - span.fromMillis()) / span.millis();
    }

    long time(double x) {
        return span.fromMillis() + Math.round(Math.max(0, Math.min(1, (x - LEFT) / innerWidth())) * span.millis());
    }

    void draw(GraphicsContext pen, List<Mark> marks, boolean focused) {
        List<Point> points = thinned();
        long limitMiB = requireNonNullElse(series.limitBytes(), 0L) / MIB;
        long highestMiB = points.stream()
                .mapToLong(point -> highest(point, LAYERS.size()))
                .max()
                .orElse(0);
        // Cap the axis, because a node can send any number.
        double topMiB = 1.06 * Math.min(1L << 40, Math.max(Math.max(4, limitMiB), highestMiB));
        LongToDoubleFunction y = mib -> baselineY() - (baselineY() - TOP) * mib / topMiB;
        axes(pen, topMiB, y);
        long gapMillis = Math.max(GAP_MILLIS, 3 * span.millis() / (long) innerWidth());
        int from = 0;
        for (int to = 1; to <= points.size(); to++) {
            if (to < points.size()
                    && points.get(to).atMillis() - points.get(to - 1).atMillis() <= gapMillis) continue;
            stack(pen, points.subList(from, to), y);
            from = to;
        }
        if (limitMiB > 0) limit(pen, Math.round(y.applyAsDouble(limitMiB)) + 0.5);
        List<Mark> shown =
                marks.stream().filter(mark -> span.has(mark.atMillis())).toList();
        List<Mark> signed = Mark.apart(shown, Math.round(SIGN_WIDTH * span.millis() / innerWidth()));
        for (Mark mark : shown) mark(pen, mark, signed.contains(mark));
        if (focused) line(pen, "focus", LEFT, baselineY() + 0.5, LEFT + innerWidth(), baselineY() + 0.5);
    }

    void shade(GraphicsContext pen, double fromX, double toX, double opacity) {
        pen.setGlobalAlpha(opacity);
        pen.setFill(paints.apply("focus"));
        pen.fillRect(fromX, TOP, toX - fromX, baselineY() - TOP);
    }

    /** Keeps the point with the highest use in each pixel column, so that no spike is lost. */
    private List<Point> thinned() {
        Map<Long, Point> byPixel = new TreeMap<>();
        for (Point point : points())
            byPixel.merge(
                    Math.round(x(point.atMillis())),
                    point,
                    BinaryOperator.maxBy(Comparator.comparingLong(one -> highest(one, LAYERS.size() - 1))));
        return List.copyOf(byPixel.values());
    }

    private long stacked(Point point, int layers) {
        if (heldJobs) return layers == 0 ? 0 : requireNonNullElse(point.heldJobs(), 0L);
        return Arrays.stream(point.layersMiB(), 0, layers).sum();
    }

    private long highest(Point point, int layers) {
        return Math.max(stacked(point, layers), requireNonNullElse(point.peakMiB(), 0L));
    }

    private void stack(GraphicsContext pen, List<Point> points, LongToDoubleFunction y) {
        for (int layer = LAYERS.size() - 1; layer >= 0; layer--) {
            int index = layer;
            if (points.stream().allMatch(point -> stacked(point, index + 1) == stacked(point, index))) continue;
            pen.setFill(paints.apply(heldJobs ? "series-strong" : LAYERS.get(layer)));
            pen.beginPath();
            // Start a pixel to the left, so that a lone point is visible.
            double left = x(points.get(0).atMillis()) - 1;
            pen.moveTo(left, baselineY());
            pen.lineTo(left, y.applyAsDouble(stacked(points.get(0), layer + 1)));
            for (Point point : points) pen.lineTo(x(point.atMillis()), y.applyAsDouble(stacked(point, layer + 1)));
            pen.lineTo(x(points.get(points.size() - 1).atMillis()), baselineY());
            pen.fill();
        }
        // A per-minute history frame has the minute's last figures and a separate peak. Draw a line up to the peak.
        for (Point point : points) {
            double used = y.applyAsDouble(stacked(point, 3));
            double peak = y.applyAsDouble(highest(point, 3));
            if (used - peak > 2) line(pen, "private", x(point.atMillis()), used, x(point.atMillis()), peak);
        }
    }

    /** Draws the limit on a backing of the page's colour, so that it is visible over any layer. */
    private void limit(GraphicsContext pen, double y) {
        double right = LEFT + innerWidth();
        double wide = series.wholeNode() ? 50 : 32;
        line(pen, "page", LEFT, y, right, y);
        pen.setLineDashes(5, 4);
        line(pen, "text", LEFT, y, right, y);
        pen.setLineDashes();
        pen.setFill(paints.apply("page"));
        pen.fillRect(right - wide, y - 7, wide, 14);
        write(pen, "text", series.wholeNode() ? "memory" : "limit", right - wide / 2, y);
    }

    private void mark(GraphicsContext pen, Mark mark, boolean signed) {
        String colour = mark.tone() == Tone.CRITICAL ? "critical" : mark.tone() == Tone.WARNING ? "warning" : "hint";
        double at = Math.round(x(mark.atMillis())) + 0.5;
        line(pen, colour, at, TOP - 4, at, baselineY());
        if (signed) write(pen, colour, mark.tone().signed(" ").strip(), at, 6);
    }

    private void axes(GraphicsContext pen, double topMiB, LongToDoubleFunction y) {
        pen.setTextAlign(TextAlignment.RIGHT);
        long gridStep = heldJobs ? roundCount(topMiB / 2) : Long.highestOneBit((long) topMiB) / 2;
        for (long mib = 0; mib <= topMiB; mib += gridStep) {
            double at = Math.round(y.applyAsDouble(mib)) + 0.5;
            line(pen, "grid", LEFT, at, LEFT + innerWidth(), at);
            write(
                    pen,
                    "hint",
                    mib == 0 || heldJobs
                            ? Sizes.count(mib)
                            : Sizes.brief(mib * MIB).replace(".0 ", " "),
                    LEFT - 5,
                    at);
        }
        pen.setTextAlign(TextAlignment.CENTER);
        long step = 1000
                * TICK_SECONDS.stream()
                        .filter(seconds -> innerWidth() * seconds * 1000 / span.millis() >= 66)
                        .findFirst()
                        .orElse(Math.max(1, span.millis() / 3000));
        for (long at = (span.fromMillis() / step + 1) * step; at <= span.toMillis() && x(at) < width - 26; at += step)
            write(pen, "hint", Times.ofDay(at, step < 60_000), x(at), height - 7);
    }

    /** The largest of 1, 2, 5, 10, 20 and so on that does not exceed the count. */
    private static long roundCount(double count) {
        long ten = Math.round(Math.pow(10, Math.floor(Math.log10(count))));
        return ten * (count >= 5 * ten ? 5 : count >= 2 * ten ? 2 : 1);
    }

    private void write(GraphicsContext pen, String colour, String text, double x, double y) {
        pen.setFill(paints.apply(colour));
        pen.fillText(text, x, y);
    }

    private void line(GraphicsContext pen, String colour, double x1, double y1, double x2, double y2) {
        pen.setStroke(paints.apply(colour));
        pen.strokeLine(x1, y1, x2, y2);
    }
}
