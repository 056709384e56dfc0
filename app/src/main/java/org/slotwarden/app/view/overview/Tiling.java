package org.slotwarden.app.view.overview;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import javafx.geometry.Rectangle2D;

/**
 * The tiles' layout: the largest size at which all fit, with each group starting a new line if there is room.
 *
 * @param labelWidth the width for the groups' names at the left; 0 if there was no room for them
 */
record Tiling(List<Rectangle2D> places, double labelWidth) {
    private static final double MARGIN = 2;
    private static final int LARGEST = 84;
    private static final int SMALLEST_IN_GROUPS = 14;
    private static final double LABEL_WIDTH = 72;

    /** @param tiles sorted by group */
    static Tiling of(List<Tile> tiles, double width, double height) {
        for (boolean grouped : List.of(true, false)) {
            for (int size = LARGEST; size >= (grouped ? SMALLEST_IN_GROUPS : 3); size -= size > 20 ? 4 : 1) {
                Tiling tiling = sized(tiles, width, size, grouped);
                if (tiles.isEmpty() || tiling.places.get(tiles.size() - 1).getMaxY() <= height - MARGIN) return tiling;
            }
        }
        return sized(tiles, width, 3, false);
    }

    private static Tiling sized(List<Tile> tiles, double width, int size, boolean grouped) {
        double left = MARGIN + (grouped ? LABEL_WIDTH : 0);
        double wide = size >= 40 ? Math.floor(size * 1.8) : size;
        double gap = size >= 40 ? 5 : size >= 10 ? 2 : 1;
        List<Rectangle2D> places = new ArrayList<>();
        double x = left;
        double y = MARGIN;
        for (int i = 0; i < tiles.size(); i++) {
            boolean newGroup = grouped
                    && i > 0
                    && !tiles.get(i).group().equals(tiles.get(i - 1).group());
            if (newGroup || (x > left && x + wide > width - MARGIN)) {
                x = left;
                y += size + (newGroup ? 3 * gap : gap);
            }
            places.add(new Rectangle2D(x, y, wide, size));
            x += wide + gap;
        }
        return new Tiling(places, grouped ? LABEL_WIDTH : 0);
    }

    /** The tile at a point, or -1. */
    int at(double x, double y) {
        return IntStream.range(0, places.size())
                .filter(i -> places.get(i).contains(x, y))
                .findFirst()
                .orElse(-1);
    }

    /** The nearest tile on the next line up (-1) or down (1), or the starting tile if there is no such line. */
    int vertically(int from, int direction) {
        Rectangle2D here = places.get(from);
        return IntStream.range(0, places.size())
                .boxed()
                .filter(i -> (places.get(i).getMinY() - here.getMinY()) * direction > 0)
                .min(Comparator.<Integer>comparingDouble(
                                i -> Math.abs(places.get(i).getMinY() - here.getMinY()))
                        .thenComparingDouble(i -> Math.abs(places.get(i).getMinX() - here.getMinX())))
                .orElse(from);
    }
}
