package org.slotwarden.app.view.tree;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.fleet.Runs;
import org.slotwarden.app.view.table.Column;
import org.slotwarden.protocol.model.Figure;
import org.slotwarden.protocol.model.RunSummary;

/** The columns of the fleet tree. */
final class TreeColumns {
    private static final List<Column<Row>> FIXED = List.of(
            Column.text("Name", 160, Row::name).stretching(),
            Column.text("Job", 84, Row::job),
            Column.text("Owner", 88, Row::owner),
            Column.bar("Memory", 115, Row::bar, row -> row.figures().limitBytes()),
            Column.size("Used", Row::used, row -> row.figures().usedBytes()),
            Column.size("Limit", Row::limit, row -> row.figures().limitBytes()),
            Column.size(
                    "Cache",
                    row -> row.size(row.figures().cacheBytes()),
                    row -> row.figures().cacheBytes()),
            Column.size(
                    "Swap",
                    row -> row.size(row.figures().swapBytes()),
                    row -> row.figures().swapBytes()),
            ofRun("Accounting group", Runs::accountingGroup),
            ofRun("Schedd", run -> Runs.schedd(run.globalJobId())),
            Column.text("Mode", 70, Row::mode),
            Column.text("State", 215, Row::state).toned(Row::tone).stretching());

    /** The {@link Figure} columns come last, so that adding a figure moves no column of an export. */
    static final List<Column<Row>> ALL = Stream.concat(
                    FIXED.stream(), Stream.of(Figure.values()).map(TreeColumns::ofFigure))
            .toList();

    /** An export has no indentation, so extra columns give each row's level and node. */
    static final List<Column<Row>> EXPORTED = Stream.concat(
                    Stream.of(
                            Column.<Row>text(
                                    "Level", 0, row -> row.level().name().toLowerCase(Locale.ROOT)),
                            Column.text("Node", 0, Row::node),
                            Column.<Row>text("Stale", 0, row -> row.stale() ? "yes" : "")),
                    ALL.stream())
            .toList();

    private TreeColumns() {}

    /** A cell is empty if the figure is zero or unknown, which the roster does not tell apart. */
    private static Column<Row> ofFigure(Figure figure) {
        Function<Row, @Nullable Long> value = row -> row.figures().declared() == null
                ? null
                : row.figures().declared().get(figure.key());
        Function<Row, String> text =
                value.andThen(known -> known == null ? "" : figure.unit().text(known));
        return figure.unit() == Figure.Unit.BYTES
                ? Column.size(figure.title(), text, value)
                : Column.figure(figure.title(), 82, text, value, figure.unit() == Figure.Unit.PERCENT ? "%" : "");
    }

    private static Column<Row> ofRun(String title, Function<RunSummary, @Nullable String> text) {
        return Column.<Row>text(
                        title,
                        140,
                        row -> row.level() != Row.Level.SLOT || row.run() == null
                                ? ""
                                : requireNonNullElse(text.apply(row.run()), ""))
                .stretching();
    }
}
