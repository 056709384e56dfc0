package org.slotwarden.app.report;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.capacity.Bars;
import org.slotwarden.protocol.text.Sizes;

/**
 * One part of a report, as plain text that has yet to be escaped.
 *
 * @param rows the table's rows; with no rows, the table is left out
 * @param chart drawn only in formats that support charts
 */
public record Section(
        String heading,
        String text,
        List<String> header,
        List<List<String>> rows,
        @Nullable Bars chart) {
    private static final int MAX_ROWS = 50;

    static Section words(String heading, String text, @Nullable Bars chart) {
        return new Section(heading, text, List.of(), List.of(), chart);
    }

    static Section table(String heading, String ifEmpty, List<String> header, Stream<List<String>> rows) {
        List<List<String>> all = rows.toList();
        return new Section(
                heading,
                all.isEmpty()
                        ? ifEmpty
                        : all.size() > MAX_ROWS
                                ? "These are the first " + MAX_ROWS + " of " + Sizes.count((long) all.size())
                                        + ". The JSON report has them all."
                                : "",
                header,
                all.subList(0, Math.min(MAX_ROWS, all.size())),
                null);
    }
}
