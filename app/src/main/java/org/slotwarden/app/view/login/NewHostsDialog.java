package org.slotwarden.app.view.login;

import static java.util.stream.Collectors.joining;

import atlantafx.base.theme.Styles;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import javafx.animation.Animation;
import javafx.animation.KeyFrame;
import javafx.animation.Timeline;
import javafx.application.Platform;
import javafx.beans.property.BooleanProperty;
import javafx.beans.property.SimpleBooleanProperty;
import javafx.beans.property.SimpleStringProperty;
import javafx.scene.control.Button;
import javafx.scene.control.ButtonBar;
import javafx.scene.control.ButtonType;
import javafx.scene.control.Dialog;
import javafx.scene.control.Label;
import javafx.scene.control.TableColumn;
import javafx.scene.control.TableView;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Priority;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;
import javafx.stage.Window;
import org.slotwarden.app.fleet.NaturalOrder;
import org.slotwarden.app.view.common.Widgets;
import org.slotwarden.protocol.text.Amounts;
import org.slotwarden.protocol.text.Printable;

/**
 * Gathers the hosts that are not in known_hosts into one dialog. The list changes only when the operator asks, so that only
 * hosts that the operator has seen are trusted.
 */
final class NewHostsDialog {
    /** Hosts arrive in a burst. The dialog opens when the burst pauses, or after MOST_TICKS at the latest. */
    private static final int QUIET_TICKS = 2;

    private static final int MOST_TICKS = 16;
    private static final int TICK_MILLIS = 250;

    private record NewHost(
            String host, String type, String fingerprint, BooleanProperty trusted, CompletableFuture<Boolean> answer) {}

    private final Window owner;
    private final Queue<NewHost> arrived = new ConcurrentLinkedQueue<>();
    private final AtomicBoolean active = new AtomicBoolean();

    NewHostsDialog(Window owner) {
        this.owner = owner;
    }

    /** Thread-safe. Each call adds one row, so there is a row for each waiting thread. */
    CompletableFuture<Boolean> ask(String host, String type, String fingerprint) {
        NewHost entry =
                new NewHost(host, type, fingerprint, new SimpleBooleanProperty(true), new CompletableFuture<>());
        arrived.add(entry);
        begin();
        return entry.answer();
    }

    private void begin() {
        if (!arrived.isEmpty() && active.compareAndSet(false, true)) Platform.runLater(() -> new Review().ticks.play());
    }

    private final class Review {
        final Timeline ticks = new Timeline(new KeyFrame(javafx.util.Duration.millis(TICK_MILLIS), event -> tick()));
        final TableView<NewHost> table = new TableView<>();
        final Label heading = Widgets.text("", Styles.TEXT_BOLD);
        final Button more = Widgets.small("", this::take);
        final Dialog<ButtonType> dialog;
        final Button trust;
        int age;
        int quiet;
        int counted;

        Review() {
            ticks.setCycleCount(Animation.INDEFINITE);
            TableColumn<NewHost, Boolean> tick = new TableColumn<>("Trust");
            tick.setCellValueFactory(cell -> cell.getValue().trusted());
            tick.setCellFactory(javafx.scene.control.cell.CheckBoxTableCell.forTableColumn(tick));
            tick.setPrefWidth(60);
            table.getColumns()
                    .setAll(List.of(
                            tick,
                            column("Host", 230, NewHost::host),
                            column("Key", 150, NewHost::type),
                            column("Fingerprint", 430, NewHost::fingerprint)));
            table.setId("new-hosts");
            table.setAccessibleText("New hosts");
            table.setEditable(true);
            table.setPrefHeight(240);
            table.getStyleClass().add(Styles.DENSE);
            table.setColumnResizePolicy(TableView.CONSTRAINED_RESIZE_POLICY_FLEX_LAST_COLUMN);
            VBox.setVgrow(table, Priority.ALWAYS);
            Button copy = Widgets.small(
                    "Copy the list",
                    () -> Widgets.copy(table.getItems().stream()
                            .map(host ->
                                    Printable.of(host.host() + " " + host.type() + " " + host.fingerprint()) + "\n")
                            .collect(joining())));
            dialog = Widgets.dialog(
                    owner,
                    "New hosts",
                    heading,
                    Widgets.text(
                            "Trust a host only if this is its key. There, ssh-keygen -lf prints the fingerprint of a key in /etc/ssh.",
                            "hint"),
                    table,
                    new HBox(8, copy, more));
            ((Region) dialog.getDialogPane().getContent()).setPrefWidth(900);
            dialog.setResizable(true);
            trust = Widgets.confirmButton(dialog, "Trust");
            // A dialog that opens by itself must not be accepted by an Enter meant for something else.
            trust.setDefaultButton(false);
            dialog.setOnHidden(event -> end());
        }

        private static TableColumn<NewHost, String> column(String title, int width, Function<NewHost, String> text) {
            TableColumn<NewHost, String> column = new TableColumn<>(title);
            column.setCellValueFactory(cell -> new SimpleStringProperty(Printable.of(text.apply(cell.getValue()))));
            column.setPrefWidth(width);
            return column;
        }

        void tick() {
            int waiting = arrived.size();
            quiet = waiting == counted ? quiet + 1 : 0;
            counted = waiting;
            if (!dialog.isShowing() && (quiet >= QUIET_TICKS || ++age >= MOST_TICKS)) {
                take();
                dialog.show();
            } else if (dialog.isShowing()
                    && arrived.isEmpty()
                    && table.getItems().stream().allMatch(host -> host.answer().isDone())) {
                dialog.close();
            }
            label();
        }

        void take() {
            List<NewHost> all = new ArrayList<>(table.getItems());
            for (NewHost host; (host = arrived.poll()) != null; ) all.add(host);
            all.sort(Comparator.comparing(NewHost::host, NaturalOrder::compare));
            table.getItems().setAll(all);
            label();
        }

        void label() {
            List<NewHost> hosts = table.getItems();
            heading.setText(
                    hosts.size() == 1
                            ? Printable.of(hosts.get(0).host()) + " is not in known_hosts."
                            : Amounts.count(hosts.size(), "host") + " are not in known_hosts.");
            trust.setText("Trust "
                    + Amounts.count(
                            hosts.stream().filter(host -> host.trusted().get()).count(), "host"));
            more.setVisible(!arrived.isEmpty());
            more.setText("List the " + arrived.size() + " more that have answered");
        }

        /** Hosts that were not yet listed get a new dialog. Cancelling rejects them too. */
        void end() {
            ticks.stop();
            boolean confirmed =
                    dialog.getResult() != null && dialog.getResult().getButtonData() == ButtonBar.ButtonData.OK_DONE;
            if (!confirmed) take();
            table.getItems()
                    .forEach(host ->
                            host.answer().complete(confirmed && host.trusted().get()));
            active.set(false);
            begin();
        }
    }
}
