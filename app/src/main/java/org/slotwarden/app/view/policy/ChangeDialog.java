package org.slotwarden.app.view.policy;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Stream;
import javafx.scene.Node;
import javafx.stage.Window;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.fleet.Fleet;
import org.slotwarden.app.fleet.NodeNames;
import org.slotwarden.app.past.FleetQuery;
import org.slotwarden.app.policy.NodePreview;
import org.slotwarden.app.policy.Proposal;
import org.slotwarden.app.rollout.Plan;
import org.slotwarden.app.rollout.Rollouts;
import org.slotwarden.app.view.common.Widgets;
import org.slotwarden.app.view.editor.Editor;
import org.slotwarden.app.view.frame.FileActions;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.Fix;
import org.slotwarden.protocol.model.PolicyState;
import org.slotwarden.protocol.text.Printable;
import org.slotwarden.protocol.wire.Request;

/** Takes a change from the editor, through its preview, to the start of its rollout. */
final class ChangeDialog {
    private final Fleet fleet;
    private final Rollouts rollouts;
    private final String operator;

    private final FileActions files;
    private final Consumer<String> started;
    private final PolicyDialog sheet;
    private @Nullable Runnable back;
    private @Nullable Editor editor;

    /** @param started receives the rollout's id */
    ChangeDialog(
            Fleet fleet,
            Rollouts rollouts,
            String operator,
            Window owner,
            FileActions files,
            Consumer<String> started) {
        this.fleet = fleet;
        this.rollouts = rollouts;
        this.operator = operator;

        this.files = files;
        this.started = started;
        sheet = new PolicyDialog(owner, "Policy", "Preview");
    }

    /** @param entered settings to fill in; if there are any and they are valid, the dialog skips to the preview */
    void edit(List<String> nodes, ObjectNode entered) {
        String title = "Policy of " + NodeNames.of(nodes);
        sheet.await(
                title,
                new FleetQuery<>(nodes, node -> fleet.ask(node, Request.GetPolicy::new, PolicyState.class)),
                states -> {
                    Editor made = new Editor(
                            states.answers().values().stream()
                                    .map(PolicyState::policy)
                                    .toList(),
                            this::edited);
                    made.showSiteValues(nodes.stream()
                            .flatMap(name -> fleet.node(name).stream())
                            .map(node -> node.roster().health().knobs())
                            .filter(Objects::nonNull)
                            .toList());
                    editor = made;
                    back = () -> {
                        sheet.show(title, made.view());
                        sheet.confirm.setText("Preview");
                        sheet.onConfirm(
                                () -> preview(Proposal.edited(fleet, nodes, made.changes(), states.answers()), false));
                        edited();
                    };
                    made.enter(entered);
                    ObjectNode given = made.problem() == null ? made.changes() : entered;
                    sheet.guard(() -> made.problem() != null || !made.changes().equals(given));
                    back.run();
                    if (!entered.isEmpty() && made.problem() == null) sheet.advance();
                });
    }

    private void edited() {
        Editor form = requireNonNull(editor);
        sheet.complain(form.problem());
        sheet.confirm.setDisable(form.problem() != null || form.changes().isEmpty());
    }

    /** @param restarting whether to preselect restarting the startds */
    void preview(Proposal proposal, boolean restarting) {
        String title = proposal.title() + " · " + NodeNames.of(proposal.nodes());
        sheet.await(title, NodePreview.of(fleet, proposal), previews -> {
            List<Node> links = new ArrayList<>();
            if (back != null) links.add(Widgets.small("← Edit", back));
            offers(previews)
                    .forEach((fix, where) -> links.add(Widgets.small(
                            "Also: " + Printable.of(requireNonNullElse(fix.label(), fix.action())),
                            () -> preview(proposal.with(Proposal.keysOf(fix), where), restarting))));
            PreviewPane pane = new PreviewPane(fleet, operator, sheet, previews, files, links);
            sheet.show(title, pane.view());
            if (restarting) pane.form().askForRestart();
            pane.refresh();
            sheet.onConfirm(() -> start(proposal.title(), pane));
        });
    }

    /** The knob fixes that the previews' warnings offer, each with the nodes that offer it. */
    private static Map<Fix, List<String>> offers(FleetQuery.Result<NodePreview> previews) {
        Map<Fix, List<String>> offers = new LinkedHashMap<>();
        previews.answers()
                .forEach((name, node) -> Stream.ofNullable(node.preview())
                        .flatMap(preview -> preview.warnings().stream())
                        .map(Finding::fix)
                        .filter(fix -> fix != null && fix.knobs() != null)
                        .forEach(fix -> offers.computeIfAbsent(fix, unused -> new ArrayList<>())
                                .add(name)));
        return offers;
    }

    private void start(String title, PreviewPane pane) {
        Plan plan = pane.plan();
        sheet.start(rollouts.start(title, plan, pane.steps(plan)), started);
    }
}
