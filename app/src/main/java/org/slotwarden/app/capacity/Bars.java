package org.slotwarden.app.capacity;

import java.util.List;

/**
 * A bar chart, for the window or a report to draw.
 *
 * @param rows true for labelled rows; false for columns, of which only the first and last are labelled
 * @param plain what the first part of a bar means
 * @param strong what the second, highlighted part of a bar means
 * @param top the label of the longest bar's end
 */
public record Bars(boolean rows, String plain, String strong, String top, List<Item> items) {
    /** @param text the bar's values in words. A bar with an unknown value has zero length, and says so here */
    public record Item(String label, double plain, double strong, String text) {}

    /** The length of the longest bar; never zero. */
    public double scale() {
        return Math.max(
                Double.MIN_NORMAL,
                items.stream()
                        .mapToDouble(item -> item.plain() + item.strong())
                        .max()
                        .orElse(0));
    }
}
