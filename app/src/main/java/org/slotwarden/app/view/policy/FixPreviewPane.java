package org.slotwarden.app.view.policy;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import javafx.scene.Node;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;
import org.slotwarden.app.fleet.NaturalOrder;
import org.slotwarden.app.fleet.NodeNames;
import org.slotwarden.app.past.FleetQuery;
import org.slotwarden.app.rollout.Plan;
import org.slotwarden.app.view.common.Widgets;
import org.slotwarden.protocol.model.Fix;
import org.slotwarden.protocol.model.FixPlan;
import org.slotwarden.protocol.text.BadInputException;
import org.slotwarden.protocol.text.Causes;
import org.slotwarden.styles.Tone;

/** What a fix would do on each node, beside the choices of its rollout. */
final class FixPreviewPane {
    private static final int MAX_CARDS = 50;

    private final PolicyDialog sheet;
    private final Fix fix;
    private final String operator;
    private final int nodes;
    private final PlanForm form;
    private final Node view;

    FixPreviewPane(PolicyDialog sheet, FleetQuery.Result<FixPlan> plans, Fix fix, String operator, Node back) {
        this.sheet = sheet;
        this.fix = fix;
        this.operator = operator;
        nodes = plans.answers().size();
        form = new PlanForm(nodes, this::refresh);
        VBox cards = new VBox(8);
        cards.setId("preview");
        cards.getChildren().addAll(cards(Tone.WARNING, "Left out: ", plans.problems(), cause -> cause));
        cards.getChildren()
                .addAll(cards(
                        Tone.WARNING,
                        "Before you do, on ",
                        plans.answers(),
                        plan -> String.join(" ", plan.warnings())));
        cards.getChildren()
                .addAll(cards(
                        Tone.PLAIN, "What will happen on ", plans.answers(), plan -> String.join(" ", plan.steps())));
        view = form.beside(new VBox(8, back, Widgets.growingScroll(cards, Region.USE_COMPUTED_SIZE)));
    }

    /** One card for each distinct text, naming the nodes that have it. */
    private static <T> List<Node> cards(Tone tone, String title, Map<String, T> byNode, Function<T, String> text) {
        Map<String, String> texts = new TreeMap<>(NaturalOrder::compare);
        byNode.forEach((node, answer) -> texts.put(node, text.apply(answer)));
        texts.values().removeIf(String::isEmpty);
        List<Node> cards = new ArrayList<>();
        List<String> rest = new ArrayList<>();
        NodeNames.byValue(texts).forEach((words, where) -> {
            if (cards.size() < MAX_CARDS) cards.add(Widgets.card(tone, title + NodeNames.of(where), words, null));
            else rest.addAll(where);
        });
        if (!rest.isEmpty())
            cards.add(Widgets.card(
                    tone,
                    title + NodeNames.of(rest),
                    "These are too many to show. Choose fewer nodes to read them.",
                    null));
        return cards;
    }

    Node view() {
        return view;
    }

    void refresh() {
        String problem = null;
        try {
            if (nodes == 0) problem = "No node would change.";
            else if (plan().reason() == null && fix.action().equals(Fix.CLOSE_NODE))
                problem = "Say why the nodes are closed. Other operators will see it.";
        } catch (BadInputException e) {
            problem = Causes.of(e);
        }
        sheet.confirm.setText(nodes > 1 ? "Roll out to " + nodes + " nodes" : "Apply");
        sheet.confirm.setDisable(problem != null);
        sheet.complain(problem);
    }

    Plan plan() {
        return form.plan(operator);
    }

    PlanForm form() {
        return form;
    }
}
