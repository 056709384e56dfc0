package org.slotwarden.app.view.overview;

import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import javafx.geometry.Rectangle2D;
import javafx.scene.canvas.GraphicsContext;
import javafx.scene.input.KeyCode;
import javafx.scene.text.Font;
import javafx.scene.text.FontWeight;
import org.slotwarden.app.view.common.Drawing;
import org.slotwarden.protocol.text.Printable;
import org.slotwarden.styles.Tone;

/** Draws a tile for each node. The pointer or the arrow keys highlight a tile, and a click or Enter opens its node. */
public final class HeatMap extends Drawing {
    private static final Font NAME = Font.font(null, FontWeight.BOLD, 12);

    private final Consumer<Tile> pointed;
    private List<Tile> tiles = List.of();
    private Tiling tiling = new Tiling(List.of(), 0);
    private String current = "";

    HeatMap(Consumer<Tile> pointed, Consumer<String> chosen) {
        super(
                "text",
                "hint",
                "track",
                "series",
                "grid",
                "warning",
                "warning-soft",
                "critical",
                "critical-soft",
                "focus");
        this.pointed = pointed;
        setId("map");
        setAccessibleText("Heat map of the nodes. The arrow keys move, and Enter goes to a node.");
        setOnMouseMoved(event -> point(tiling.at(event.getX(), event.getY())));
        setOnMouseClicked(event -> {
            int at = tiling.at(event.getX(), event.getY());
            if (at >= 0) chosen.accept(tiles.get(at).node());
        });
        setOnKeyPressed(event -> {
            int at = index(current);
            if (tiles.isEmpty() || !(event.getCode().isArrowKey() || event.getCode() == KeyCode.ENTER)) return;
            event.consume();
            if (at < 0) point(0);
            else if (event.getCode() == KeyCode.ENTER) chosen.accept(current);
            else
                point(
                        switch (event.getCode()) {
                            case LEFT -> Math.max(0, at - 1);
                            case RIGHT -> Math.min(tiles.size() - 1, at + 1);
                            default -> tiling.vertically(at, event.getCode() == KeyCode.UP ? -1 : 1);
                        });
        });
    }

    private int index(String node) {
        return IntStream.range(0, tiles.size())
                .filter(i -> tiles.get(i).node().equals(node))
                .findFirst()
                .orElse(-1);
    }

    private void point(int index) {
        if (index < 0 || tiles.get(index).node().equals(current)) return;
        current = tiles.get(index).node();
        setAccessibleText(Printable.of(tiles.get(index).readout()));
        pointed.accept(tiles.get(index));
        redraw();
    }

    void show(List<Tile> next) {
        if (next.equals(tiles)) return;
        tiles = next;
        redraw();
    }

    Optional<Tile> pointedAt() {
        return tiles.stream().filter(tile -> tile.node().equals(current)).findFirst();
    }

    /** The bounds of a node's tile, in this region's coordinates. */
    public Optional<Rectangle2D> placeOf(String node) {
        return index(node) < 0 || tiling.places().size() != tiles.size()
                ? Optional.empty()
                : Optional.of(tiling.places().get(index(node)));
    }

    @Override
    protected void draw(GraphicsContext pen) {
        tiling = Tiling.of(tiles, getWidth(), getHeight());
        for (int i = 0; i < tiles.size(); i++) {
            Rectangle2D place = tiling.places().get(i);
            Tile tile = tiles.get(i);
            if (tiling.labelWidth() > 0
                    && (i == 0 || !tile.group().equals(tiles.get(i - 1).group())))
                write(
                        pen,
                        NAME,
                        "hint",
                        tile.group(),
                        0,
                        place.getMinY() + Math.min(14, place.getHeight() / 2),
                        tiling.labelWidth() - 8);
            draw(pen, tile, place);
        }
    }

    private void draw(GraphicsContext pen, Tile tile, Rectangle2D place) {
        double x = place.getMinX();
        double y = place.getMinY();
        double width = place.getWidth();
        double height = place.getHeight();
        String trouble = tile.tone() == Tone.CRITICAL ? "critical" : tile.tone() == Tone.WARNING ? "warning" : null;
        boolean roomy = height >= 40;
        if (!tile.stale()) {
            pen.setFill(paint(trouble == null ? "track" : trouble + "-soft"));
            pen.fillRect(x, y, width, height);
            pen.setFill(paint(trouble == null ? "series" : trouble + "-soft"));
            double filled = Math.round(height * tile.share());
            pen.fillRect(x, y + height - filled, width, filled);
        }
        // A tile that is too small for a sign has only its colour and its frame.
        if (trouble != null && height < 10) {
            pen.setFill(paint(trouble));
            pen.fillRect(x, y, width, height);
        } else if (trouble != null || tile.stale() || !tile.takesJobs()) {
            pen.setStroke(paint(trouble != null ? trouble : tile.stale() ? "grid" : "hint"));
            pen.setLineWidth(1);
            pen.strokeRect(x + 0.5, y + 0.5, width - 1, height - 1);
        }
        String sign = tile.stale()
                ? "✕ "
                : !tile.takesJobs() ? "⊘ " : tile.tone().signed(" ").strip() + (trouble == null ? "" : " ");
        if (roomy) {
            write(
                    pen,
                    NAME,
                    tile.stale() ? "hint" : "text",
                    tile.node().replaceFirst("^(\\D[^.]*)\\..*", "$1"),
                    x + 7,
                    y + 14,
                    width - 12);
            String value = sign + tile.value();
            List<String> lines = height >= 56 ? splitIntoLines(value, letters(SMALL, width - 10)) : List.of(value);
            for (int i = 0; i < lines.size(); i++)
                write(
                        pen,
                        SMALL,
                        trouble == null ? "hint" : trouble,
                        lines.get(i),
                        x + 7,
                        y + height - 13 * (lines.size() - i),
                        width - 10);
        } else if (height >= 10 && !sign.isEmpty()) {
            write(
                    pen,
                    SMALL,
                    trouble == null ? "hint" : trouble,
                    sign.strip(),
                    x + width / 2 - 4.5,
                    y + height / 2,
                    100);
        }
        if (tile.node().equals(current)) {
            pen.setStroke(paint("focus"));
            pen.setLineWidth(2);
            pen.strokeRect(x - 1, y - 1, width + 2, height + 2);
        }
    }

    /** Splits text into at most two lines: after a colon, as in "Stuck: file system", or after the last word that fits. */
    static List<String> splitIntoLines(String text, int letters) {
        int colon = text.indexOf(": ");
        if (colon < 0 && text.length() <= letters) return List.of(text);
        int space = colon >= 0 ? colon + 1 : text.lastIndexOf(' ', letters);
        boolean noWordBefore = space <= 1;
        return noWordBefore ? List.of(text) : List.of(text.substring(0, space), text.substring(space + 1));
    }

    private static int letters(Font font, double room) {
        return (int) (room / (font.getSize() * 0.54));
    }

    private void write(GraphicsContext pen, Font font, String colour, String text, double x, double y, double room) {
        String shown = Printable.of(text);
        int fits = letters(font, room);
        pen.setFont(font);
        pen.setFill(paint(colour));
        pen.fillText(shown.length() <= fits ? shown : shown.substring(0, fits - 1) + "…", x, y, room);
    }
}
