package org.slotwarden.app.view.chart;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Set;
import java.util.function.IntConsumer;
import javafx.scene.canvas.GraphicsContext;
import javafx.scene.text.TextAlignment;
import org.slotwarden.app.capacity.Bars;
import org.slotwarden.app.view.common.Drawing;

/** Draws {@link Bars} with their axes. The figures of the bar under the pointer replace the legend. */
public final class BarsView extends Drawing {
    private static final double LINE = 16;
    private static final double ROW = 30;
    private static final double MARK = 4;

    private Bars bars = new Bars(true, "", "", "", List.of());
    private Set<Integer> marks = Set.of();
    private int chosenMark = -1;
    private int pointed = -1;
    private double left;

    public BarsView() {
        super("series", "series-strong", "text", "hint", "grid", "focus", "track");
        setMinSize(0, 0);
        setPrefSize(200, 100);
        setFocusTraversable(false);
        setOnMouseMoved(event -> point(at(event.getX(), event.getY())));
        setOnMouseExited(event -> point(-1));
    }

    private int at(double x, double y) {
        int index = (int) Math.floor(
                bars.rows()
                        ? (y - LINE) / ROW
                        : (x - left) / (getWidth() - left) * bars.items().size());
        return index < bars.items().size() ? index : -1;
    }

    private void point(int index) {
        if (index == pointed) return;
        pointed = index;
        setAccessibleHelp(index < 0 ? null : words(bars.items().get(index)));
        redraw();
    }

    private static String words(Bars.Item item) {
        return item.label() + ": " + item.text();
    }

    public void show(Bars next) {
        if (next.equals(bars)) return;
        bars = next;
        if (pointed >= next.items().size()) pointed = -1;
        setAccessibleText(next.items().stream().map(BarsView::words).collect(joining("; ")));
        redraw();
    }

    /** Marks columns as days of a policy change. */
    public void setMarks(Set<Integer> columns, int chosen) {
        marks = columns;
        chosenMark = chosen;
        redraw();
    }

    public void onColumnClicked(IntConsumer listener) {
        setOnMouseClicked(event -> {
            int column = at(event.getX(), event.getY());
            if (column >= 0) listener.accept(column);
        });
    }

    @Override
    protected void draw(GraphicsContext pen) {
        if (bars.items().isEmpty()) return;
        if (pointed >= 0) write(pen, "text", words(bars.items().get(pointed)), 0, LINE / 2, TextAlignment.LEFT);
        else if (bars.plain().isEmpty())
            write(pen, "hint", bars.strong() + ", each day", 0, LINE / 2, TextAlignment.LEFT);
        else legend(pen, "series-strong", bars.strong(), legend(pen, "series", bars.plain(), 0));
        if (bars.rows()) rows(pen);
        else columns(pen);
    }

    /** Draws one legend entry, and returns the x at which the next entry starts. */
    private double legend(GraphicsContext pen, String colour, String meaning, double x) {
        box(pen, colour, x, LINE / 2 - 4, 8, 8);
        write(pen, "hint", meaning, x + 12, LINE / 2, TextAlignment.LEFT);
        return x + 24 + width(meaning);
    }

    private void rows(GraphicsContext pen) {
        double unit = getWidth() / bars.scale();
        double y = LINE;
        for (Bars.Item item : bars.items()) {
            if (y + ROW > getHeight()) return;
            String label = item.label().substring(0, Math.min(80, item.label().length()));
            while (label.length() > 2 && width(label + "  " + item.text()) > getWidth())
                label = label.substring(0, label.length() - 2) + "…";
            write(pen, "text", label, 0, y + 11, TextAlignment.LEFT);
            write(pen, "hint", item.text(), getWidth(), y + 11, TextAlignment.RIGHT);
            box(pen, "series-strong", 0, y + 20, item.strong() * unit, 9);
            box(pen, "series", item.strong() * unit, y + 20, item.plain() * unit, 9);
            y += ROW;
        }
    }

    private void columns(GraphicsContext pen) {
        List<Bars.Item> items = bars.items();
        double top = LINE + 3 * MARK;
        double base = getHeight() - LINE;
        // Put the scale's unit on a separate line, to keep the axis narrow.
        String[] scale = bars.top().split(" ", 2);
        left = Math.max(width(scale[0]), scale.length > 1 ? width(scale[1]) : 0) + 6;
        double unit = Math.max(0, base - top) / bars.scale();
        double step = (getWidth() - left) / items.size();
        if (pointed >= 0) box(pen, "track", left + pointed * step, top, step, base - top);
        for (int line = 0; line < scale.length; line++)
            write(pen, "hint", scale[line], left - 6, top + 12 * line, TextAlignment.RIGHT);
        write(pen, "hint", "0", left - 6, base - 2, TextAlignment.RIGHT);
        box(pen, "grid", left, top - 1, getWidth() - left, 1);
        box(pen, "grid", left, base, getWidth() - left, 1);
        box(pen, "grid", left - 1, top - 1, 1, base - top + 2);
        for (int i = 0; i < items.size(); i++) {
            // At least 2 pixels high, so that a few jobs among thousands are visible.
            double strong = items.get(i).strong() > 0 ? Math.max(2, items.get(i).strong() * unit) : 0;
            double plain = items.get(i).plain() * unit;
            box(pen, "series-strong", left + (i + 0.1) * step, base - strong, step * 0.8, strong);
            box(pen, "series", left + (i + 0.1) * step, base - strong - plain, step * 0.8, plain);
        }
        for (int column : marks) mark(pen, column == chosenMark, Math.floor(left + (column + 0.5) * step), top, base);
        String first = items.get(0).label();
        write(
                pen,
                "hint",
                first,
                Math.max(0, Math.min(left, getWidth() - 2 * width(first) - 8)),
                base + LINE / 2 + 1,
                TextAlignment.LEFT);
        write(pen, "hint", items.get(items.size() - 1).label(), getWidth(), base + LINE / 2 + 1, TextAlignment.RIGHT);
    }

    private void mark(GraphicsContext pen, boolean chosen, double x, double top, double base) {
        box(pen, chosen ? "focus" : "hint", x, top, 1, chosen ? base - top : 0);
        pen.fillPolygon(
                new double[] {x - MARK, x + MARK + 1, x + 0.5},
                new double[] {top - 2 * MARK - 1, top - 2 * MARK - 1, top - 1},
                3);
    }

    private void box(GraphicsContext pen, String colour, double x, double y, double width, double height) {
        pen.setFill(paint(colour));
        pen.fillRect(x, y, width, height);
    }

    private void write(GraphicsContext pen, String colour, String text, double x, double y, TextAlignment side) {
        pen.setFill(paint(colour));
        pen.setTextAlign(side);
        pen.fillText(text, x, y);
    }

    private static double width(String text) {
        javafx.scene.text.Text shape = new javafx.scene.text.Text(text);
        shape.setFont(SMALL);
        return shape.getLayoutBounds().getWidth();
    }
}
