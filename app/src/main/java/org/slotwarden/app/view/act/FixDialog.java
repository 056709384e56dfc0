package org.slotwarden.app.view.act;

import static java.util.Objects.requireNonNullElse;

import atlantafx.base.theme.Styles;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.ButtonType;
import javafx.scene.control.ComboBox;
import javafx.scene.control.Dialog;
import javafx.scene.control.ScrollPane;
import javafx.scene.control.TextField;
import javafx.scene.layout.VBox;
import javafx.stage.Window;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.fleet.Fleet;
import org.slotwarden.app.fleet.NodeNames;
import org.slotwarden.app.past.FleetQuery;
import org.slotwarden.app.view.common.Confirmation;
import org.slotwarden.app.view.common.QueryProgress;
import org.slotwarden.app.view.common.Widgets;
import org.slotwarden.protocol.model.Fix;
import org.slotwarden.protocol.model.FixPlan;
import org.slotwarden.protocol.model.FixResult;
import org.slotwarden.protocol.text.Amounts;
import org.slotwarden.protocol.text.Printable;
import org.slotwarden.protocol.wire.Request;
import org.slotwarden.styles.Tone;

/** Previews a fix on the chosen nodes, applies it, and shows the results. */
final class FixDialog {
    private static final String BY_HAND = "Until somebody reopens it";
    private final Fleet fleet;
    private final String operator;

    private final List<String> nodes;
    private Fix fix;
    private final Consumer<String> status;
    private Runnable tried = () -> {};
    private final Dialog<ButtonType> dialog;
    private final Button confirm;
    private final VBox outcome = new VBox(8);
    private final ComboBox<String> time = new ComboBox<>();
    private final TextField reason = new TextField();
    private final Map<String, FixPlan> plans = new TreeMap<>();
    private final Map<String, String> done = new TreeMap<>();
    private final Map<String, String> problems = new TreeMap<>();
    /** The progress of the query that the dialog waits for. */
    private @Nullable Node waiting;
    /** Counts the previews, so that a late answer to an earlier one is dropped. */
    private int previews;

    FixDialog(Fleet fleet, String operator, Window owner, List<String> nodes, Fix fix, Consumer<String> status) {
        this.fleet = fleet;
        this.operator = operator;

        this.nodes = nodes;
        this.fix = fix;
        this.status = status;
        String label = requireNonNullElse(fix.label(), fix.action());
        reason.setId("answer");
        reason.setAccessibleText("Reason");
        reason.textProperty().addListener(observable -> refresh());
        ScrollPane scroll = Widgets.growingScroll(outcome, 200);
        dialog = Widgets.dialog(
                owner,
                label,
                Widgets.text(label + " · " + NodeNames.of(nodes), Styles.TITLE_4),
                scroll,
                new VBox(
                        4,
                        Widgets.text(
                                fix.closes()
                                        ? "Why. Other operators will see it"
                                        : "Why, for the audit record (optional)",
                                "hint"),
                        reason));
        if (fix.closes())
            ((VBox) dialog.getDialogPane().getContent()).getChildren().add(1, closingTime());
        dialog.setResizable(true);
        confirm = Confirmation.button(
                dialog,
                Printable.of(label) + (nodes.size() > 1 ? " (" + Amounts.count(nodes.size(), "node") + ")" : ""),
                button -> apply());
        if (fix.destroys()) Widgets.markDestructive(confirm);
    }

    /** @param task runs once every node has answered the request to apply the fix, even with an error */
    FixDialog afterwards(Runnable task) {
        tried = task;
        return this;
    }

    void show() {
        preview();
        dialog.show();
        reason.requestFocus();
    }

    private void preview() {
        Fix asked = fix;
        plans.clear();
        problems.clear();
        int thisPreview = ++previews;
        FleetQuery<FixPlan> query = new FleetQuery<>(
                nodes, node -> fleet.askToChange(node, id -> new Request.PreviewFix(id, asked), FixPlan.class));
        waiting = QueryProgress.ofPreview(dialog, query, result -> {
            if (thisPreview != previews) return;
            plans.putAll(result.answers());
            answered(result);
        });
        refresh();
    }

    private Node closingTime() {
        time.getItems().setAll(BY_HAND, "For 1 hour", "For 4 hours", "For 12 hours", "For 1 day", "For 3 days");
        time.setId("closed-for");
        time.setAccessibleText("How long it stays closed");
        time.setValue(BY_HAND);
        time.valueProperty().addListener((observable, before, now) -> {
            fix = now.equals(BY_HAND)
                    ? new Fix(Fix.CLOSE_NODE, fix.label(), null, null)
                    : new Fix(Fix.CLOSE_NODE_FOR, fix.label(), now.replace("For ", ""), null);
            preview();
        });
        return Widgets.row(8, Widgets.line("Keep it closed"), time);
    }

    private void apply() {
        List<String> ready = List.copyOf(plans.keySet());
        String why = reason.getText();
        time.setDisable(true);
        plans.clear();
        Fix asked = fix;
        FleetQuery<FixResult> query = new FleetQuery<>(
                ready,
                node -> fleet.askToChange(node, id -> new Request.ApplyFix(id, asked, why, operator), FixResult.class));
        waiting = QueryProgress.ofChange(query, this::applied);
        refresh();
    }

    private void applied(FleetQuery.Result<FixResult> result) {
        result.answers().forEach((node, answer) -> done.put(node, answer.summary()));
        answered(result);
        tried.run();
        NodeNames.byValue(done).forEach((summary, where) -> status.accept(NodeNames.of(where) + ": " + summary));
        // Stay open if any node failed or the results differ, so that the operator can read them.
        if (problems.isEmpty() && Set.copyOf(done.values()).size() == 1) dialog.close();
        else ((Button) dialog.getDialogPane().lookupButton(ButtonType.CANCEL)).setText("Close");
    }

    private void answered(FleetQuery.Result<?> result) {
        problems.putAll(result.problems());
        waiting = null;
        refresh();
    }

    private void refresh() {
        List<Node> cards = new ArrayList<>();
        if (waiting != null) cards.add(waiting);
        NodeNames.byValue(problems)
                .forEach((cause, where) -> cards.add(Widgets.card(Tone.WARNING, "Not done" + on(where), cause, null)));
        NodeNames.byValue(done)
                .forEach((summary, where) -> cards.add(Widgets.card(Tone.PLAIN, "Done" + on(where), summary, null)));
        NodeNames.byValue(plans).forEach((plan, where) -> {
            cards.add(Widgets.card(Tone.PLAIN, "What will happen" + on(where), String.join(" ", plan.steps()), null));
            if (!plan.warnings().isEmpty())
                cards.add(Widgets.card(Tone.WARNING, "Before you do", String.join(" ", plan.warnings()), null));
        });
        outcome.getChildren().setAll(cards);
        confirm.setDisable(waiting != null
                || plans.isEmpty()
                || (fix.closes() && reason.getText().isBlank()));
    }

    private String on(List<String> where) {
        return nodes.size() == 1 ? "" : " on " + NodeNames.of(where);
    }
}
