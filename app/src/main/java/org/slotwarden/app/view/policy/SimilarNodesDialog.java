package org.slotwarden.app.view.policy;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import javafx.stage.Window;
import org.slotwarden.app.fleet.Fleet;
import org.slotwarden.app.fleet.NodeNames;
import org.slotwarden.app.incident.Remedy;
import org.slotwarden.app.past.FleetQuery;
import org.slotwarden.app.policy.Proposal;
import org.slotwarden.app.rollout.Rollouts;
import org.slotwarden.app.rollout.Step;
import org.slotwarden.app.rollout.Steps;
import org.slotwarden.app.view.common.Kinds;
import org.slotwarden.app.view.common.Widgets;
import org.slotwarden.app.view.frame.FileActions;
import org.slotwarden.core.policy.PolicyKeys;
import org.slotwarden.protocol.model.Cause;
import org.slotwarden.protocol.model.Fix;
import org.slotwarden.protocol.model.FixPlan;
import org.slotwarden.protocol.text.Amounts;
import org.slotwarden.protocol.wire.Request;

/** Takes a remedy from the choice of its nodes, through its preview, to the start of its rollout. */
final class SimilarNodesDialog {
    private final Fleet fleet;
    private final Rollouts rollouts;
    private final String operator;

    private final Window owner;
    private final FileActions files;
    private final Consumer<String> started;
    private final Remedy remedy;
    private final PolicyDialog sheet;
    private final SimilarNodesList list;

    /** @param started receives the rollout's id */
    SimilarNodesDialog(
            Fleet fleet,
            Rollouts rollouts,
            String operator,
            Window owner,
            FileActions files,
            Consumer<String> started,
            Remedy remedy) {
        this.fleet = fleet;
        this.rollouts = rollouts;
        this.operator = operator;

        this.owner = owner;
        this.files = files;
        this.started = started;
        this.remedy = remedy;
        sheet = new PolicyDialog(owner, "Similar nodes", "Preview");
        list = new SimilarNodesList(fleet, remedy, this::refresh);
    }

    void show() {
        Cause cause = remedy.cause();
        sheet.show(
                "Nodes with “" + Kinds.title(cause.kind()) + "”" + (cause.shared() ? " and " + cause.source() : ""),
                list.view());
        sheet.onConfirm(this::preview);
        refresh();
    }

    private void refresh() {
        int nodes = list.ticked().size();
        sheet.confirm.setText("Preview for " + Amounts.count(nodes, "node"));
        sheet.confirm.setDisable(nodes == 0);
    }

    private void preview() {
        Map<String, Remedy> remedies = list.ticked();
        Map<String, Fix> fixes = new LinkedHashMap<>();
        remedies.forEach((node, own) -> fixes.put(node, own.fix()));
        List<String> nodes = List.copyOf(fixes.keySet());
        String title = title(fixes.values());
        if (remedy.fix().action().equals(Fix.SET_KNOBS)) {
            // Knobs are part of the policy, so use ChangeDialog, which handles previews, restarts and managed nodes.
            sheet.dialog.close();
            new ChangeDialog(fleet, rollouts, operator, owner, files, started)
                    .preview(
                            new Proposal(
                                    title,
                                    nodes,
                                    node -> CompletableFuture.completedFuture(
                                            PolicyKeys.canonical(Proposal.keysOf(requireNonNull(fixes.get(node)))))),
                            false);
            return;
        }
        String heading = title + " · " + NodeNames.of(nodes);
        FleetQuery<FixPlan> query = new FleetQuery<>(
                nodes,
                node -> fleet.askToChange(
                        node, id -> new Request.PreviewFix(id, requireNonNull(fixes.get(node))), FixPlan.class));
        sheet.await(heading, query, plans -> {
            FixPreviewPane pane = new FixPreviewPane(
                    sheet, plans, remedy.fix(), operator, Widgets.small("← Choose nodes", this::show));
            sheet.show(heading, pane.view());
            pane.refresh();

            List<Step> steps = Steps.ofFix(fleet, remedies, plans.problems());
            pane.form()
                    .offerFirst(steps.stream()
                            .filter(step -> step.is(Step.State.PENDING))
                            .map(Step::node)
                            .toList());
            sheet.onConfirm(() ->
                    sheet.start(rollouts.start(title, pane.plan(), pane.form().ordered(steps)), started));
        });
    }

    private static String title(Collection<Fix> fixes) {
        Fix first = fixes.iterator().next();
        if (first.knobs() == null || fixes.stream().allMatch(first::equals))
            return requireNonNullElse(first.label(), first.action());
        return "Set each node's own "
                + String.join(" and ", new TreeSet<>(first.knobs().keySet()))
                + (first.target() == null ? "" : " for " + first.target());
    }
}
