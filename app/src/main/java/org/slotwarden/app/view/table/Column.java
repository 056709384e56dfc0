package org.slotwarden.app.view.table;

import static org.slotwarden.protocol.text.Sizes.MIB;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.export.Cells;
import org.slotwarden.app.fleet.NaturalOrder;
import org.slotwarden.app.view.common.Bar;
import org.slotwarden.styles.Tone;

/**
 * A column: what it shows, how it sorts and what it exports.
 *
 * @param width the preferred width; spare width goes to the columns that stretch
 * @param value a number, a text or null, for sorting and export
 * @param unit the unit of an exported number, or empty
 * @param bar if set, the bar is drawn in place of the text
 */
public record Column<R>(
        String title,
        double width,
        boolean stretches,
        String style,
        Function<R, String> text,
        Function<R, @Nullable Object> value,
        String unit,
        @Nullable Function<R, Tone> tone,
        @Nullable Function<R, @Nullable Bar> bar) {
    public static <R> Column<R> text(String title, double width, Function<R, String> text) {
        return new Column<>(title, width, false, "words", text, text::apply, "", null, null);
    }

    public static <R> Column<R> figure(
            String title, double width, Function<R, String> text, Function<R, @Nullable Long> number, String unit) {
        return new Column<>(title, width, false, "figure", text, number::apply, unit, null, null);
    }

    public static <R> Column<R> size(String title, Function<R, String> text, Function<R, @Nullable Long> bytes) {
        return figure(
                title,
                82,
                text,
                row -> {
                    Long size = bytes.apply(row);
                    return (size == null || size == Long.MAX_VALUE) ? null : (Long) ((size + MIB / 2) / MIB);
                },
                "MiB");
    }

    /** A column of memory bars, which sorts by how full each bar is. */
    public static <R> Column<R> bar(
            String title, double width, Function<R, @Nullable Bar> bar, Function<R, @Nullable Long> wholeBytes) {
        Function<R, Optional<Bar>> known = row -> Optional.ofNullable(bar.apply(row));
        return new Column<>(
                title,
                width,
                true,
                "gauge",
                row -> known.apply(row).map(Bar::describe).orElse(""),
                row -> known.apply(row)
                        .map(shown -> shown.percentOf(wholeBytes.apply(row)))
                        .orElse(null),
                "%",
                null,
                bar);
    }

    public Column<R> stretching() {
        return new Column<>(title, width, true, style, text, value, unit, tone, bar);
    }

    public Column<R> toned(Function<R, Tone> byRow) {
        return new Column<>(title, width, stretches, style, text, value, unit, byRow, bar);
    }

    public Column<R> valued(Function<R, @Nullable Object> byRow) {
        return new Column<>(title, width, stretches, style, text, byRow, unit, tone, bar);
    }

    /** Whether the first click sorts the largest, or the worst, to the top. */
    boolean largestFirst() {
        return !style.equals("words") || tone != null;
    }

    /** Unknown and empty values sort last in both directions. */
    Comparator<R> order(boolean descending) {
        Comparator<Object> values = (a, b) -> a instanceof Long x && b instanceof Long y
                ? x.compareTo(y)
                : NaturalOrder.compare(a.toString(), b.toString());
        Comparator<R> byValue = Comparator.comparing(
                row -> {
                    Object own = value.apply(row);
                    return "".equals(own) ? null : own;
                },
                Comparator.nullsLast(descending ? values.reversed() : values));
        if (tone == null) return byValue;
        Comparator<R> byTone = Comparator.comparing(tone);
        return (descending ? byTone.reversed() : byTone).thenComparing(byValue);
    }

    public static <R> String csv(List<Column<R>> columns, Stream<R> rows) {
        List<String> header = columns.stream()
                .map(column -> column.unit.isEmpty() ? column.title : column.title + " (" + column.unit + ")")
                .toList();
        return Cells.csv(Stream.concat(
                Stream.of(header),
                rows.map(row ->
                        columns.stream().map(column -> column.value.apply(row)).toList())));
    }
}
