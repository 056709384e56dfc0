package org.slotwarden.app.view.capacity;

import static java.util.stream.Collectors.joining;

import atlantafx.base.theme.Styles;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javafx.geometry.Insets;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.control.TextArea;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Priority;
import javafx.scene.layout.VBox;
import org.slotwarden.app.capacity.Answer;
import org.slotwarden.app.view.chart.BarsView;
import org.slotwarden.app.view.common.StatusLine;
import org.slotwarden.app.view.common.ViewRefresher;
import org.slotwarden.app.view.common.Widgets;
import org.slotwarden.app.view.table.Branch;
import org.slotwarden.app.view.table.Column;
import org.slotwarden.app.view.table.LiveTree;
import org.slotwarden.core.condor.jobs.OwnerNote;
import org.slotwarden.core.condor.jobs.SubmitLines;
import org.slotwarden.core.sizing.Advice;
import org.slotwarden.core.sizing.Sizing;
import org.slotwarden.protocol.text.Amounts;
import org.slotwarden.protocol.text.Printable;
import org.slotwarden.protocol.text.Sizes;

/** Each class's advice, and for the selected one its peaks and the note for its owner. */
final class AdvicePane {
    private static final List<Column<Advice>> COLUMNS = List.of(
            Column.<Advice>text(
                            "Class", 120, advice -> Printable.of(advice.peaks().name()))
                    .stretching(),
            Column.<Advice>text(
                            "Owner", 170, advice -> Printable.of(advice.peaks().owner()))
                    .stretching(),
            Column.figure("Jobs", 64, advice -> Sizes.count(advice.jobs()), Advice::jobs, ""),
            Column.figure("Request", 92, advice -> Amounts.mib(advice.oldRequestMiB()), Advice::oldRequestMiB, "MiB"),
            Column.figure("Advised", 92, advice -> Amounts.mib(advice.requestMiB()), Advice::requestMiB, "MiB"),
            Column.figure(
                    "Saving",
                    140,
                    advice -> Amounts.memoryTime((double) advice.savedMiBSeconds()),
                    advice -> Math.round(Amounts.gibHours((double) advice.savedMiBSeconds())),
                    "GiB-hours"),
            Column.<Advice>text(
                            "Retries (MiB)",
                            130,
                            advice -> advice.retryMiB().stream()
                                    .map(String::valueOf)
                                    .collect(joining(", ")))
                    .stretching());

    private final LiveTree<Advice> table;
    private final ViewRefresher<List<Branch<Advice>>> rows;
    private final BarsView histogram = new BarsView();
    private final Label title = Widgets.line("", Styles.TEXT_BOLD);
    private final TextArea note = new TextArea();
    private final HBox detail;
    private final VBox view;
    private List<Advice> advice = List.of();

    AdvicePane(StatusLine status) {
        table = new LiveTree<>(
                "advice",
                "Advised requests by class of job",
                COLUMNS,
                row -> LiveTree.Weight.NORMAL,
                new LiveTree.Listener<>() {
                    @Override
                    public void selected() {
                        showSelected();
                    }
                });
        rows = new ViewRefresher<>("advice", (branches, asked) -> {
            table.show(branches, asked);
            if (table.first().isEmpty() && !branches.isEmpty())
                table.select(branches.get(0).key());
            showSelected();
        });
        table.view()
                .setPlaceholder(Widgets.text(
                        "No advice. A class needs " + Sizing.MIN_JOBS
                                + " finished jobs, and a request that is worth changing.",
                        "hint"));
        table.view().setPrefHeight(130);
        table.columns().onSort(() -> show(advice));
        note.setId("note");
        note.setAccessibleText("Note for the owner");
        note.setEditable(false);
        note.setWrapText(true);
        note.setPrefHeight(60);
        note.getStyleClass().add(Styles.TEXT_SMALL);
        Button copy = Widgets.small("Copy note for the owner", () -> {
            Widgets.copy(note.getText());
            status.say("Copied the note.");
        });
        detail = new HBox(20, half(title, histogram), half(copy, note));
        detail.setPadding(new Insets(8, 12, 6, 12));
        detail.setPrefHeight(170);
        detail.setVisible(false);
        view = new VBox(table.view(), detail);
        view.setMinHeight(0);
        view.getChildren().forEach(part -> VBox.setVgrow(part, Priority.ALWAYS));
    }

    private static VBox half(Node top, Node main) {
        VBox half = new VBox(4, top, main);
        half.setPrefWidth(300);
        HBox.setHgrow(half, Priority.ALWAYS);
        VBox.setVgrow(main, Priority.ALWAYS);
        return half;
    }

    Node view() {
        return view;
    }

    LiveTree<Advice> table() {
        return table;
    }

    void show(List<Advice> next) {
        advice = next;
        Supplier<Stream<Advice>> sorted = sorted();
        rows.ask(() -> sorted.get()
                .map(one -> Branch.leaf(
                        one.peaks().owner() + "\0" + one.peaks().name() + "\0" + one.oldRequestMiB() + "\0"
                                + one.peaks().cores(),
                        one))
                .toList());
    }

    private Supplier<Stream<Advice>> sorted() {
        List<Advice> all = advice;
        Optional<Comparator<Advice>> order = table.columns().order();
        return () -> order.map(all.stream()::sorted).orElseGet(all::stream);
    }

    private void showSelected() {
        detail.setVisible(table.first().isPresent());
        table.first().ifPresent(one -> {
            title.setText("Peaks of " + OwnerNote.title(one.peaks()));
            histogram.show(Answer.histogram(one));
            note.setText(OwnerNote.of(one, SubmitLines.FOR_ANY_SITE));
        });
    }

    Supplier<String> csv() {
        Supplier<Stream<Advice>> sorted = sorted();
        return () -> Column.csv(COLUMNS, sorted.get());
    }
}
