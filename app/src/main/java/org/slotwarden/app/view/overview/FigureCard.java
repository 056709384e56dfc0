package org.slotwarden.app.view.overview;

import atlantafx.base.theme.Styles;
import java.util.Locale;
import java.util.Set;
import javafx.geometry.Pos;
import javafx.scene.Node;
import javafx.scene.control.Label;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Priority;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;
import org.slotwarden.app.capacity.Bars;
import org.slotwarden.app.view.chart.BarsView;
import org.slotwarden.app.view.common.Widgets;

/** One large figure, with its trend below it. */
final class FigureCard {
    private final Label figure = Widgets.line("…", "large-figure");
    private final Label note = Widgets.line("", "hint");
    private final BarsView trend = new BarsView();
    private final VBox view;

    /** @param clicked called on a click on the trend */
    FigureCard(String title, Runnable clicked) {
        figure.setId("figure-" + title.toLowerCase(Locale.ROOT).replaceFirst("\\W.*", ""));
        figure.setMinWidth(Region.USE_PREF_SIZE);
        trend.setPrefHeight(78);
        trend.setMinHeight(78);
        trend.setCursor(javafx.scene.Cursor.HAND);
        trend.onColumnClicked(column -> clicked.run());
        HBox line = new HBox(8, figure, note);
        line.setAlignment(Pos.BASELINE_LEFT);
        view = new VBox(Widgets.line(title, Styles.TEXT_BOLD), line, trend);
        view.getStyleClass().add("figure-card");
        view.setPrefWidth(100);
        view.setMinWidth(0);
        HBox.setHgrow(view, Priority.ALWAYS);
    }

    Node view() {
        return view;
    }

    void show(String value, String beside) {
        figure.setText(value);
        note.setText(beside);
    }

    void showTrend(Bars bars, Set<Integer> marks) {
        trend.show(bars);
        trend.setMarks(marks, -1);
    }
}
