package org.slotwarden.app.view.act;

import static org.slotwarden.protocol.text.Sizes.MIB;

import atlantafx.base.theme.Styles;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import javafx.geometry.Insets;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.layout.FlowPane;
import javafx.scene.layout.VBox;
import javafx.stage.Window;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.fleet.Fleet;
import org.slotwarden.app.fleet.NodeState;
import org.slotwarden.app.view.common.Command;
import org.slotwarden.app.view.common.Widgets;
import org.slotwarden.protocol.model.RunStates;
import org.slotwarden.protocol.model.RunSummary;
import org.slotwarden.protocol.text.BadInputException;
import org.slotwarden.protocol.text.SizeInput;
import org.slotwarden.protocol.wire.AgentMessage;
import org.slotwarden.protocol.wire.Request;

/** The buttons and menu items that act on the selected run. Requests carry the run id, so they never hit the slot's next job. */
public final class RunActions {
    private record Subject(NodeState node, RunSummary run) {
        String name() {
            return (run.jobId() == null ? "the job" : "job " + run.jobId()) + " in " + run.slot() + " on "
                    + node.name();
        }
    }

    private final Fleet fleet;
    private final String operator;

    private final Window owner;
    private final Consumer<String> status;
    private final VBox view;
    private final Label whyOff = Widgets.text("", "hint");
    private final Button freeze = Widgets.button("Freeze…", this::freezeOrThaw);
    private final List<Button> buttons = List.of(
            Widgets.button("Hold…", this::hold),
            Widgets.button("Requeue…", this::requeue),
            freeze,
            Widgets.button("Limit…", this::limit));
    private @Nullable Subject subject;

    /** @param status receives messages for the status line */
    public RunActions(Fleet fleet, String operator, Window owner, Consumer<String> status) {
        this.fleet = fleet;
        this.operator = operator;

        this.owner = owner;
        this.status = status;
        FlowPane row = new FlowPane(6, 6);
        row.getChildren().addAll(buttons);
        buttons.subList(0, 2).forEach(Widgets::markDestructive);
        buttons.forEach(button -> button.getStyleClass().add(Styles.SMALL));
        whyOff.managedProperty().bind(whyOff.visibleProperty());
        view = new VBox(6, whyOff, row);
        view.setPadding(new Insets(8, 14, 10, 14));
        view.managedProperty().bind(view.visibleProperty());
    }

    public Node view() {
        return view;
    }

    public List<Command> commands() {
        Subject now = subject;
        return now == null
                ? List.of()
                : buttons.stream()
                        .map(button -> Command.of(button.getText(), button::fire)
                                .off(now.node().whyReadOnly()))
                        .toList();
    }

    public void select(@Nullable NodeState node, @Nullable RunSummary run) {
        subject = node == null || run == null ? null : new Subject(node, run);
        String why = node == null ? null : node.whyReadOnly();
        view.setVisible(subject != null);
        whyOff.setVisible(why != null);
        whyOff.setText("These are off: " + why + ".");
        buttons.forEach(button -> button.setDisable(why != null));
        freeze.setText(run != null && run.state().equals(RunStates.FROZEN) ? "Thaw" : "Freeze…");
    }

    private void hold() {
        ask(
                "Hold",
                "It stops now, loses its work, and waits until its owner releases it.",
                "The reason that its owner will read",
                "",
                (run, text) -> id -> new Request.Act(id, run, "hold", null, null, text, operator));
    }

    private void requeue() {
        ask(
                "Requeue",
                "It stops now, loses its work, and starts again wherever HTCondor matches it.",
                null,
                "",
                (run, text) -> id -> new Request.Act(id, run, "requeue", null, null, null, operator));
    }

    private void freezeOrThaw() {
        Subject now = subject;
        if (now != null && now.run().state().equals(RunStates.FROZEN)) {
            Widgets.onUi(
                    send(now, id -> new Request.Act(id, now.run().runId(), "thaw", null, null, null, operator)),
                    reply -> status.accept("Thawed " + now.name() + "."),
                    status);
            return;
        }
        ask(
                "Freeze",
                "It keeps its memory and stops running, until you thaw it or the time is up.",
                "Minutes",
                "10",
                (run, text) -> {
                    if (!text.strip().matches("\\d{1,4}"))
                        throw new BadInputException("\"" + text + "\" is not a whole number of minutes");
                    return id -> new Request.Act(
                            id, run, "freeze", null, Integer.parseInt(text.strip()) * 60, null, operator);
                });
    }

    private void limit() {
        Long current = subject == null ? null : subject.run().limitBytes();
        ask(
                "Set the limit of",
                "It lasts until this run ends, and is enforced in Slotwarden's soft and hard modes. Leave it empty for the policy's.",
                "Limit, such as 4 GiB",
                current == null ? "" : SizeInput.format(current / MIB * MIB),
                (run, text) -> {
                    Long bytes = SizeInput.parse(text);
                    if (bytes == null && !text.isBlank())
                        throw new BadInputException("\"" + text + "\" is not a size such as 512 MiB or 4G");
                    return id -> new Request.Act(id, run, "set-limit", bytes, null, null, operator);
                });
    }

    private void ask(
            String verb,
            String effect,
            @Nullable String fieldLabel,
            String initial,
            BiFunction<String, String, LongFunction<Request>> request) {
        Subject now = subject;
        if (now == null) return;
        ConfirmDialog.show(
                owner,
                verb.split(" ", -1)[0],
                verb + " " + now.name() + "?",
                effect,
                fieldLabel,
                initial,
                text -> send(now, request.apply(now.run().runId(), text)),
                () -> status.accept("Accepted: " + verb.toLowerCase(Locale.ROOT) + " " + now.name() + "."));
    }

    private CompletableFuture<AgentMessage.Reply> send(Subject to, LongFunction<Request> request) {
        return fleet.toChange(to.node().name()).thenCompose(link -> link.tell(request));
    }
}
