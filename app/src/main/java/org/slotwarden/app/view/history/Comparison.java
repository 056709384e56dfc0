package org.slotwarden.app.view.history;

import atlantafx.base.theme.Styles;
import java.util.List;
import javafx.scene.Node;
import javafx.scene.control.Label;
import javafx.scene.layout.GridPane;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.history.Metric;
import org.slotwarden.app.history.PolicyMark;
import org.slotwarden.app.view.common.Widgets;
import org.slotwarden.protocol.text.Amounts;
import org.slotwarden.protocol.text.Printable;

/** The days before a policy change beside the days after it. */
final class Comparison {
    private final Label heading = Widgets.line("", Styles.TEXT_BOLD);
    private final Label basis = Widgets.text("", "hint", "help");
    private final GridPane table = new GridPane(24, 3);
    private final VBox view = new VBox(4, heading, basis, table);

    Comparison() {
        table.setId("comparison");
        view.setMinHeight(150);
    }

    Node view() {
        return view;
    }

    void show(@Nullable PolicyMark mark) {
        table.getChildren().clear();
        heading.setText(mark == null ? "" : Printable.of("Before and after " + mark.what()));
        basis.setText(
                mark == null
                        ? ""
                        : !mark.comparable()
                                ? "There is no whole day on both sides of this change yet."
                                : "Per day on the " + Amounts.count(mark.nodes(), "changed node") + ", over "
                                        + Amounts.count(Math.max(1, mark.after().nodeDays() / mark.nodes()), "day")
                                        + " on each side. Other things may have changed too.");
        if (mark == null || !mark.comparable()) return;
        List<Metric> metrics = List.of(
                Metric.KILLS, Metric.HOLDS, Metric.HANGS, Metric.CLOSED, Metric.JOBS, Metric.REQUESTED, Metric.USED);
        for (int i = 0; i < metrics.size(); i++) {
            Label name = Widgets.line(metrics.get(i).title(), "hint");
            name.setMinWidth(Region.USE_PREF_SIZE);
            table.add(name, i / 4 * 2, i % 4);
            table.add(Widgets.line(mark.change(metrics.get(i))), i / 4 * 2 + 1, i % 4);
        }
    }
}
