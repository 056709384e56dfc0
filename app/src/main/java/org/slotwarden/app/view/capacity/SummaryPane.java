package org.slotwarden.app.view.capacity;

import static java.util.Objects.requireNonNullElse;

import atlantafx.base.theme.Styles;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import javafx.geometry.Insets;
import javafx.geometry.VPos;
import javafx.scene.Node;
import javafx.scene.control.Label;
import javafx.scene.layout.ColumnConstraints;
import javafx.scene.layout.GridPane;
import javafx.scene.layout.Priority;
import org.slotwarden.app.capacity.Answer;
import org.slotwarden.app.capacity.Capacity;
import org.slotwarden.app.capacity.JobClass;
import org.slotwarden.app.capacity.Use;
import org.slotwarden.app.view.chart.BarsView;
import org.slotwarden.app.view.common.Widgets;
import org.slotwarden.app.view.table.Column;
import org.slotwarden.protocol.text.Amounts;

/** The capacity questions side by side, each with its answer and a chart. */
final class SummaryPane {
    private static final List<Column<Map.Entry<JobClass, Use>>> EXPORTED = List.of(
            Column.text("Owner", 0, row -> requireNonNullElse(row.getKey().owner(), "")),
            Column.text(
                    "Accounting group",
                    0,
                    row -> requireNonNullElse(row.getKey().group(), "")),
            Column.text("Class", 0, row -> requireNonNullElse(row.getKey().name(), "")),
            exported("Jobs", "", Use::jobs),
            exported("Requested", "GiB-hours", use -> Amounts.gibHours(use.requestedMiBSeconds())),
            exported("Never used", "GiB-hours", use -> Amounts.gibHours(use.unusedMiBSeconds())),
            exported("Cores", "hours", use -> use.coreSeconds() / 3600),
            exported("CPU", "hours", use -> use.cpuSeconds() / 3600));

    private static final int COLUMNS = 2;

    private final GridPane view = new GridPane();
    private final List<Label> questions = new ArrayList<>();
    private final List<Label> sentences = new ArrayList<>();
    private final List<BarsView> charts = new ArrayList<>();

    SummaryPane() {
        view.setHgap(20);
        view.setVgap(6);
        view.setPadding(new Insets(10, 12, 6, 12));
        view.setMinSize(0, 0);
    }

    private void layOut(int count) {
        Stream.of(questions, sentences, charts, view.getChildren(), view.getColumnConstraints())
                .forEach(List::clear);
        for (int i = 0; i < count; i++) {
            questions.add(Widgets.text("", Styles.TEXT_BOLD));
            sentences.add(Widgets.text(""));
            charts.add(new BarsView());
            view.addColumn(i % COLUMNS, questions.get(i), sentences.get(i), charts.get(i));
            GridPane.setVgrow(charts.get(i), Priority.ALWAYS);
        }
        ColumnConstraints share = new ColumnConstraints();
        share.setPercentWidth(100.0 / COLUMNS);
        view.getColumnConstraints().addAll(Collections.nCopies(COLUMNS, share));
        view.getChildren().forEach(part -> GridPane.setValignment(part, VPos.TOP));
    }

    private static Column<Map.Entry<JobClass, Use>> exported(String title, String unit, ToDoubleFunction<Use> figure) {
        return Column.figure(title, 0, row -> "", row -> Math.round(figure.applyAsDouble(row.getValue())), unit);
    }

    Node view() {
        return view;
    }

    static List<Answer> answers(Capacity capacity, Answer.By by) {
        return Stream.concat(
                        Stream.of(Answer.unused(capacity, by), Answer.idleCores(capacity), Answer.change(capacity)),
                        Answer.overcommit(capacity).stream())
                .toList();
    }

    void show(List<Answer> answers) {
        if (answers.size() != questions.size()) layOut(answers.size());
        for (int i = 0; i < answers.size(); i++) {
            questions.get(i).setText(answers.get(i).question());
            sentences.get(i).setText(answers.get(i).sentence());
            charts.get(i).show(answers.get(i).chart());
        }
    }

    static String csv(Map<JobClass, Use> classes) {
        return Column.csv(
                EXPORTED,
                classes.entrySet().stream()
                        .sorted(Comparator.comparingDouble(
                                row -> -row.getValue().unusedMiBSeconds())));
    }
}
