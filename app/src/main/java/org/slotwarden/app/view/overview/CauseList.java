package org.slotwarden.app.view.overview;

import atlantafx.base.theme.Styles;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import javafx.geometry.Pos;
import javafx.scene.Node;
import javafx.scene.control.Label;
import javafx.scene.control.ListCell;
import javafx.scene.control.ListView;
import javafx.scene.input.KeyCode;
import javafx.scene.layout.Priority;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.fleet.NodeNames;
import org.slotwarden.app.view.common.Kinds;
import org.slotwarden.app.view.common.Widgets;
import org.slotwarden.protocol.model.Cause;
import org.slotwarden.protocol.text.Amounts;
import org.slotwarden.protocol.text.Printable;
import org.slotwarden.styles.Tone;

/** The open causes of trouble, the worst first. The list keeps its order while the pointer is over it. */
final class CauseList {
    private final ListView<PoolNow.OpenCause> list = new ListView<>();

    CauseList(Consumer<PoolNow.OpenCause> chosen) {
        list.setId("causes");
        list.setAccessibleText("Open causes, the worst first");
        list.getStyleClass().addAll("causes", "edge-to-edge");
        list.setPlaceholder(Widgets.text("Nothing needs attention.", "hint"));
        list.setCellFactory(unused -> new Cell(chosen));
        list.setOnKeyPressed(event -> {
            PoolNow.OpenCause cause = list.getSelectionModel().getSelectedItem();
            if (event.getCode() == KeyCode.ENTER && cause != null) chosen.accept(cause);
        });
        VBox.setVgrow(list, Priority.ALWAYS);
    }

    Node view() {
        return list;
    }

    /** @param asked whether the operator asked for this update, as with a new filter */
    void show(List<PoolNow.OpenCause> ranked, boolean asked) {
        List<Cause> before =
                list.getItems().stream().map(PoolNow.OpenCause::cause).toList();
        List<PoolNow.OpenCause> next = !list.isHover() || asked
                ? ranked
                : ranked.stream()
                        .sorted(Comparator.comparingInt(
                                one -> before.contains(one.cause()) ? before.indexOf(one.cause()) : before.size()))
                        .toList();
        if (next.equals(list.getItems())) return;
        PoolNow.OpenCause selected = list.getSelectionModel().getSelectedItem();
        list.getItems().setAll(next);
        next.stream()
                .filter(one -> selected != null && one.cause().equals(selected.cause()))
                .findFirst()
                .ifPresent(list.getSelectionModel()::select);
    }

    private static final class Cell extends ListCell<PoolNow.OpenCause> {
        private final Label title = Widgets.line("", "toned", Styles.TEXT_BOLD);
        private final Label reach = Widgets.line("");
        private final Label where = Widgets.line("", "hint");
        private final VBox lines = new VBox(Widgets.row(8, title, Widgets.spring(), reach), where);

        Cell(Consumer<PoolNow.OpenCause> chosen) {
            reach.setMinWidth(Region.USE_PREF_SIZE);
            lines.setAlignment(Pos.CENTER_LEFT);
            setPrefWidth(0);
            setOnMouseClicked(event -> {
                if (!isEmpty()) chosen.accept(getItem());
            });
        }

        @Override
        protected void updateItem(PoolNow.@Nullable OpenCause cause, boolean empty) {
            super.updateItem(cause, empty);
            setGraphic(empty || cause == null ? null : lines);
            if (empty || cause == null) return;
            Tone tone = Widgets.tone(cause.severity());
            tone.apply(title);
            title.setText(tone.signed(Printable.of(Kinds.title(cause.cause().kind()))));
            reach.setText((cause.jobs() == 0 ? "" : Amounts.count(cause.jobs(), "job") + " · ")
                    + Amounts.count(cause.nodes().size(), "node"));
            where.setText(Printable.of(
                    (cause.cause().shared() ? cause.cause().source().replaceFirst("@.*", "") + " · " : "")
                            + NodeNames.of(cause.nodes())));
        }
    }
}
