package org.slotwarden.app.view.policy;

import static java.util.Objects.requireNonNull;

import atlantafx.base.theme.Styles;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import javafx.scene.Node;
import javafx.scene.control.Label;
import javafx.scene.control.ProgressBar;
import javafx.scene.layout.HBox;
import javafx.scene.layout.VBox;
import org.slotwarden.app.filter.Filter;
import org.slotwarden.app.policy.Proposal;
import org.slotwarden.app.rollout.Rollout;
import org.slotwarden.app.rollout.RolloutRunner;
import org.slotwarden.app.rollout.Step;
import org.slotwarden.app.view.act.ConfirmDialog;
import org.slotwarden.app.view.common.Command;
import org.slotwarden.app.view.common.Widgets;
import org.slotwarden.app.view.table.Branch;
import org.slotwarden.app.view.table.LiveTree;
import org.slotwarden.app.view.table.Opened;
import org.slotwarden.protocol.text.Amounts;
import org.slotwarden.protocol.text.Printable;
import org.slotwarden.styles.Tone;

/** The rollouts, with the progress of each node, and a banner for the one that is selected or else the newest. */
final class RolloutsPage extends TablePage<RolloutRow> {
    private final PolicyActions policies;
    private final Consumer<String> followed;
    private final CommandButtons buttons = new CommandButtons(this::actions);
    private final Label title = Widgets.line("", Styles.TEXT_BOLD);
    private final Label state = Widgets.text("", "toned");
    private final ProgressBar progress = new ProgressBar(0);
    private final VBox banner;

    RolloutsPage(PolicyActions policies, Consumer<String> followed) {
        super(
                "rollouts",
                "Rollouts",
                RolloutRow.COLUMNS,
                row -> row.node().isEmpty() ? LiveTree.Weight.STRONG : LiveTree.Weight.NORMAL);
        this.policies = policies;
        this.followed = followed;
        progress.setAccessibleText("Nodes on the new policy");
        progress.setMinWidth(160);
        HBox top = Widgets.row(12, title, Widgets.spring(), progress);
        banner = new VBox(top, state);
        banner.getStyleClass().add("finding-card");
        banner.managedProperty().bind(banner.visibleProperty());
        view.getChildren().add(0, banner);
        table.view()
                .setPlaceholder(Widgets.text("No rollouts yet. Select nodes under Nodes, and choose Edit.", "hint"));
    }

    void showNewest() {
        table.view().getSelectionModel().clearSelection();
        table.view().scrollTo(0);
        rebuild();
    }

    @Override
    Supplier<List<Branch<RolloutRow>>> work() {
        Filter through = filter;
        Opened open = opened;
        Comparator<RolloutRow> order = table.columns()
                .order()
                .orElse(Comparator.comparing(RolloutRow::tone).reversed());
        return () -> {
            List<Rollout> all = policies.rollouts().all();
            long now = policies.clock().millis();
            return all.stream()
                    .map(rollout -> Branch.of(
                            rollout.id(),
                            RolloutRow.of(rollout, now),
                            open.is(rollout.id(), rollout.id().equals(all.get(0).id())),
                            () -> rollout.steps().stream()
                                    .filter(step -> policies.fleet()
                                            .node(step.node())
                                            .map(through::shows)
                                            .orElse(through.isEmpty()))
                                    .map(step -> RolloutRow.of(
                                            rollout,
                                            step,
                                            policies.fleet().node(step.node()).orElse(null)))
                                    .sorted(order)
                                    .map(row -> Branch.leaf(row.rollout() + " " + row.node(), row))
                                    .toList()))
                    .toList();
        };
    }

    private Optional<Rollout> current() {
        return table.first()
                .flatMap(row -> policies.rollouts().get(row.rollout()))
                .or(() -> policies.rollouts().all().stream().findFirst());
    }

    @Override
    List<Command> actions() {
        Rollout rollout = current().orElse(null);
        if (rollout == null) return List.of();
        String locked = policies.fleet().readOnly() ? "the read-only switch is on" : null;
        List<Command> commands = new ArrayList<>();
        // Each button keeps its place in every phase, so that a second click cannot land on another.
        commands.add(button("Halt", rollout, RolloutRunner.Action.HALT)
                .off(rollout.phase() == Rollout.Phase.RUNNING ? null : "it is not running"));
        commands.add(button("Go on", rollout, RolloutRunner.Action.GO_ON)
                .off(rollout.phase() == Rollout.Phase.HALTED ? locked : "it has not halted"));
        int changed = rollout.steps(Step.State.SENT, Step.State.SOAKING, Step.State.CHANGED)
                .size();
        commands.add(confirmed(
                        "Roll back",
                        "This takes the change back on " + Amounts.count(changed, "node") + ".",
                        rollout,
                        RolloutRunner.Action.ROLL_BACK)
                .off(rollout.canRollBack() ? locked : "no node has the change"));
        commands.add((rollout.finished() && !rollout.settled()
                        ? confirmed(
                                "Stop counting its drains",
                                "Its nodes go on draining, and other rollouts may then drain more.",
                                rollout,
                                RolloutRunner.Action.END)
                        : confirmed(
                                "End here",
                                "The nodes that have the change keep it, and the others never get it.",
                                rollout,
                                RolloutRunner.Action.END))
                .off(rollout.settled() ? "it has ended" : null));
        Map<String, JsonNode> missed = new LinkedHashMap<>();
        rollout.steps(Step.State.CONFLICT, Step.State.FAILED, Step.State.LEFT_OUT).stream()
                .filter(step -> !step.changes().isEmpty())
                .forEach(step -> missed.put(step.node(), step.changes()));
        if (!missed.isEmpty()
                && rollout.phase() != Rollout.Phase.ROLLED_BACK
                && rollout.phase() != Rollout.Phase.ROLLING_BACK) {
            commands.add(Command.of(
                    "Preview again for " + Amounts.count(missed.size(), "node") + "…",
                    () -> policies.preview(new Proposal(
                            rollout.title(),
                            List.copyOf(missed.keySet()),
                            node -> CompletableFuture.completedFuture(
                                    (ObjectNode) requireNonNull(missed.get(node)))))));
        }
        return commands;
    }

    private Command button(String label, Rollout rollout, RolloutRunner.Action action) {
        return Command.of(
                label,
                () -> Widgets.onUi(policies.rollouts().ask(rollout.id(), action), id -> rebuild(), policies.status()));
    }

    private Command confirmed(String verb, String effect, Rollout rollout, RolloutRunner.Action action) {
        return Command.of(
                        verb + "…",
                        () -> ConfirmDialog.showDestructive(
                                policies.owner(),
                                verb,
                                verb + ": " + rollout.title() + "?",
                                effect,
                                null,
                                "",
                                unused -> policies.rollouts().ask(rollout.id(), action),
                                this::rebuild))
                .asDestructive();
    }

    @Override
    List<Node> tools() {
        return List.of(buttons.view());
    }

    @Override
    String fullText(RolloutRow row) {
        return row.node().isEmpty() ? "" : row.node() + ": " + row.state();
    }

    @Override
    void onSelection() {
        table.first().filter(row -> !row.node().isEmpty()).ifPresent(row -> followed.accept(row.node()));
    }

    @Override
    void shown() {
        buttons.refresh();
        banner.setVisible(current().isPresent());
        current().ifPresent(rollout -> {
            Tone tone = RolloutRow.toneOf(rollout, Tone.PLAIN);
            title.setText(Printable.of(rollout.title()
                    + (rollout.plan().reason() == null
                            ? ""
                            : " · " + rollout.plan().reason())));
            state.setText(
                    tone.signed(Printable.of(rollout.describe(policies.clock().millis())
                                    .replaceFirst("\\.$", "") + ". Nodes: " + rollout.tallyInWords() + ".")));
            progress.setProgress((double) rollout.steps(Step.State.SAME, Step.State.SOAKING, Step.State.CHANGED)
                            .size()
                    / Math.max(1, rollout.steps().size()));
            tone.apply(state);
            tone.apply(banner);
        });
    }
}
