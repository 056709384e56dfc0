package org.slotwarden.app.view.policy;

import static java.util.Objects.requireNonNull;

import atlantafx.base.theme.Styles;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import javafx.scene.Node;
import javafx.scene.control.MenuButton;
import javafx.scene.layout.FlowPane;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;
import org.slotwarden.app.fleet.Fleet;
import org.slotwarden.app.fleet.NaturalOrder;
import org.slotwarden.app.fleet.NodeNames;
import org.slotwarden.app.fleet.NodeState;
import org.slotwarden.app.past.FleetQuery;
import org.slotwarden.app.policy.NodePreview;
import org.slotwarden.app.policy.PolicyExport;
import org.slotwarden.app.policy.PreviewReport;
import org.slotwarden.app.rollout.Plan;
import org.slotwarden.app.rollout.Step;
import org.slotwarden.app.rollout.Steps;
import org.slotwarden.app.view.common.Command;
import org.slotwarden.app.view.common.Widgets;
import org.slotwarden.app.view.frame.FileActions;
import org.slotwarden.core.policy.Policy;
import org.slotwarden.protocol.model.PolicyPreview;
import org.slotwarden.protocol.text.Amounts;
import org.slotwarden.protocol.text.BadInputException;
import org.slotwarden.protocol.text.Causes;
import org.slotwarden.styles.Tone;

/** What a change would do, beside the choices of its rollout. */
final class PreviewPane {
    private final Fleet fleet;
    private final String operator;

    private final PolicyDialog sheet;
    private final FleetQuery.Result<NodePreview> previews;
    private final PlanForm form;
    private final VBox cards = new VBox(8);
    private final HBox view;
    private List<PreviewReport.Section> shown = List.of();

    /** @param links to put above the cards */
    PreviewPane(
            Fleet fleet,
            String operator,
            PolicyDialog sheet,
            FleetQuery.Result<NodePreview> previews,
            FileActions files,
            List<Node> links) {
        this.fleet = fleet;
        this.operator = operator;

        this.sheet = sheet;
        this.previews = previews;
        int fleetNodes = (int) fleet.nodes().stream()
                .filter(node -> node.origin() == NodeState.Origin.LIVE)
                .count();
        form = new PlanForm(previews.answers().values(), fleetNodes, exports(files), this::refresh);
        cards.setId("preview");
        VBox left = new VBox(
                8,
                new FlowPane(8, 6, links.toArray(Node[]::new)),
                Widgets.growingScroll(cards, Region.USE_COMPUTED_SIZE));
        view = form.beside(left);
    }

    /** Managed nodes may need different policy files, so the menu has one export for each distinct file. */
    private Node exports(FileActions files) {
        Map<String, Policy> wanted = new TreeMap<>(NaturalOrder::compare);
        previews.answers().forEach((name, preview) -> {
            if (preview.needsOverride()) wanted.put(name, preview.asFile());
        });
        MenuButton menu = new MenuButton("Export the change");
        menu.setId("export-change");
        menu.getStyleClass().add(Styles.SMALL);
        NodeNames.byValue(wanted)
                .forEach((policy, where) -> menu.getItems()
                        .add(Command.of(
                                        "For " + NodeNames.of(where) + "…",
                                        () -> files.save("policy.json", file -> PolicyExport.write(file, policy)))
                                .menuItem()));
        return menu;
    }

    Node view() {
        return view;
    }

    PlanForm form() {
        return form;
    }

    void refresh() {
        Map<String, String> leftOut = Steps.leftOut(fleet, previews, form.overrides());
        List<PreviewReport.Section> sections =
                new PreviewReport(previews.answers(), leftOut).sections(form.coversRunning());
        if (!sections.equals(shown))
            cards.getChildren().setAll(sections.stream().map(PreviewPane::card).toList());
        shown = sections;
        try {
            List<Step> steps = steps(plan());
            form.offerFirst(steps.stream()
                    .filter(step -> step.is(Step.State.PENDING) && step.expectedRuns() != null)
                    .map(Step::node)
                    .toList());
            List<Step> work = steps.stream()
                    .filter(step -> step.is(Step.State.PENDING) || step.restart() == Step.Restart.WAITING)
                    .toList();
            long holds = !form.coversRunning()
                    ? 0
                    : work.stream()
                            .flatMap(step -> requireNonNull(previews.answers().get(step.node())).overLimit().stream())
                            .filter(PolicyPreview.OverLimit::atOnce)
                            .count();
            sheet.confirm.setText((work.size() > 1 ? "Roll out to " + work.size() + " nodes" : "Apply")
                    + (holds == 0 ? "" : " and hold " + Amounts.count(holds, "job")));
            sheet.confirm.setDisable(work.isEmpty());
            sheet.complain(work.isEmpty() ? "No node would change." : null);
        } catch (BadInputException e) {
            sheet.confirm.setDisable(true);
            sheet.complain(Causes.of(e));
        }
    }

    Plan plan() {
        return form.plan(operator);
    }

    List<Step> steps(Plan plan) {
        return form.ordered(Steps.of(fleet, previews, plan));
    }

    private static Node card(PreviewReport.Section section) {
        VBox card = Widgets.card(
                section.severity() == null ? Tone.PLAIN : Widgets.tone(section.severity()),
                section.title(),
                section.summary(),
                null);
        if (section.summary().isEmpty()) card.getChildren().remove(1);
        section.lines().forEach(line -> card.getChildren().add(Widgets.text(line, "hint")));
        return card;
    }
}
