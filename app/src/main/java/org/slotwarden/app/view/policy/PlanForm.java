package org.slotwarden.app.view.policy;

import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import javafx.geometry.Insets;
import javafx.scene.Node;
import javafx.scene.control.CheckBox;
import javafx.scene.control.ComboBox;
import javafx.scene.control.Label;
import javafx.scene.control.RadioButton;
import javafx.scene.control.ScrollPane;
import javafx.scene.control.TextField;
import javafx.scene.control.ToggleGroup;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Priority;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.fleet.NaturalOrder;
import org.slotwarden.app.policy.NodePreview;
import org.slotwarden.app.rollout.Plan;
import org.slotwarden.app.rollout.Step;
import org.slotwarden.app.view.common.Widgets;
import org.slotwarden.protocol.text.Amounts;
import org.slotwarden.protocol.text.BadInputException;
import org.slotwarden.protocol.text.DurationInput;
import org.slotwarden.protocol.wire.Request;

/** The form for a rollout's options. Shows only the options that the previews make relevant. */
final class PlanForm {
    private final RadioButton newOnly = new RadioButton("New jobs only, where it is stricter");
    private final RadioButton runningToo = new RadioButton("Running jobs too");
    private final CheckBox restart = new CheckBox("Restart startds peacefully");
    private final CheckBox override = new CheckBox("Make a temporary change");
    private final ComboBox<String> first = new ComboBox<>();
    private final TextField batch;
    private final TextField soak;
    private final TextField haltAfter = field("halt-after", "" + Plan.HALT_AFTER_HOLDS);
    private final TextField drain = field("drain", "" + Plan.DRAIN_PERCENT);
    private final TextField overrideFor = field("override-for", "4 h");
    private final TextField reason = field("answer", "");
    private final Label draining = Widgets.text("", "hint", "help");
    private final int fleetNodes;
    private final VBox view = new VBox(6);

    /** For a fix, which has no choices of its own. */
    PlanForm(int nodes, Runnable changed) {
        this(nodes, List.of(), nodes, null, changed);
    }

    /** @param forManaged an extra control for the section on managed nodes */
    PlanForm(Collection<NodePreview> previews, int fleetNodes, Node forManaged, Runnable changed) {
        this(previews.size(), previews, fleetNodes, forManaged, changed);
    }

    /** @param forManaged null for a fix; set for a policy change */
    private PlanForm(
            int nodes, Collection<NodePreview> previews, int fleetNodes, @Nullable Node forManaged, Runnable changed) {
        this.fleetNodes = fleetNodes;
        batch = field("batch", "" + Plan.usualBatch(nodes));
        soak = field("soak", Plan.usualSoak(nodes));
        new ToggleGroup().getToggles().addAll(newOnly, runningToo);
        newOnly.setSelected(true);
        first.setId("first-node");
        first.setAccessibleText("First node");
        first.setMaxWidth(220);
        runningToo.setId("cover-running");
        restart.setId("restart");
        override.setId("override");
        drain.disableProperty().bind(restart.selectedProperty().not());
        overrideFor.disableProperty().bind(override.selectedProperty().not());
        reason.setAccessibleText("Reason");
        reason.setPromptText("For the audit record");
        if (forManaged != null) add("IT COVERS", newOnly, runningToo);
        if (nodes > 1)
            add(
                    "ONE NODE FIRST, THEN BATCHES",
                    Widgets.row(8, Widgets.line("First node"), Widgets.spring(), first),
                    row("Nodes in a batch", batch));
        else add("AFTERWARDS");
        view.getChildren()
                .addAll(
                        row(nodes > 1 ? "Watch each for" : "Watch it for", soak),
                        row("Extra ended jobs that halt it", haltAfter));
        if (previews.stream().anyMatch(NodePreview::needsRestart))
            add("RESTART", restart, row("% of the fleet draining at once", drain), draining);
        if (forManaged != null && previews.stream().anyMatch(NodePreview::needsOverride))
            add("MANAGED NODES", override, row("For", overrideFor), forManaged);
        add("WHY", reason);
        Stream.of(
                        runningToo.selectedProperty(),
                        restart.selectedProperty(),
                        override.selectedProperty(),
                        batch.textProperty(),
                        soak.textProperty(),
                        haltAfter.textProperty(),
                        drain.textProperty(),
                        overrideFor.textProperty(),
                        reason.textProperty())
                .forEach(property -> property.addListener(observable -> changed.run()));
        view.getStyleClass().add("plan");
    }

    private static TextField field(String id, String text) {
        TextField field = new TextField(text);
        field.setId(id);
        field.setPrefWidth(80);
        return field;
    }

    private static Node row(String title, TextField field) {
        field.setAccessibleText(title);
        return Widgets.row(8, Widgets.line(title), Widgets.spring(), field);
    }

    private void add(String title, Node... parts) {
        Label heading = Widgets.line(title, "section");
        if (!view.getChildren().isEmpty()) VBox.setMargin(heading, new Insets(6, 0, 0, 0));
        view.getChildren().add(heading);
        view.getChildren().addAll(parts);
    }

    /** Lays the form out to the right of the preview. */
    HBox beside(Node preview) {
        HBox.setHgrow(preview, Priority.ALWAYS);
        ScrollPane side = Widgets.growingScroll(view, Region.USE_COMPUTED_SIZE);
        side.setMinWidth(330);
        side.setPrefWidth(330);
        return new HBox(16, preview, side);
    }

    /** Sets the candidates for the rollout's first node. The default is the first in the given list. */
    void offerFirst(List<String> nodes) {
        String chosen = first.getValue();
        if (!Set.copyOf(first.getItems()).equals(Set.copyOf(nodes)))
            first.getItems().setAll(nodes.stream().sorted(NaturalOrder::compare).toList());
        first.setValue(nodes.isEmpty() ? null : chosen != null && nodes.contains(chosen) ? chosen : nodes.get(0));
    }

    /** The steps, reordered so that the chosen first node leads. */
    List<Step> ordered(List<Step> steps) {
        String chosen = first.getValue();
        return steps.stream()
                .sorted(Comparator.comparing(step -> !step.node().equals(chosen)))
                .toList();
    }

    void askForRestart() {
        restart.setSelected(true);
    }

    boolean coversRunning() {
        return runningToo.isSelected();
    }

    boolean overrides() {
        return override.isSelected();
    }

    /** Throws {@link BadInputException} if a field is invalid. */
    Plan plan(String operator) {
        int drainingNodes = restart.isSelected() ? Plan.share(wholeNumber(drain), fleetNodes) : 0;
        draining.setText(
                drainingNodes == 0
                        ? "It waits for each startd's next restart."
                        : "At most " + Amounts.count(drainingNodes, "node") + " at a time.");
        return new Plan(
                operator,
                reason.getText().isBlank() ? null : reason.getText().strip(),
                coversRunning(),
                overrides()
                        ? DurationInput.seconds(
                                "the temporary change's time", overrideFor.getText(), Request.SetPolicy.MAX_DAYS)
                        : null,
                true,
                wholeNumber(batch),
                DurationInput.seconds("the time to watch", soak.getText(), Plan.MAX_SOAK_DAYS),
                wholeNumber(haltAfter),
                drainingNodes);
    }

    private static int wholeNumber(TextField field) {
        String text = field.getText().strip().replaceFirst("\\h*%$", "");
        if (!text.matches("\\d{1,6}"))
            throw new BadInputException(
                    "“" + field.getAccessibleText() + "” is \"" + field.getText() + "\"; expected a whole number");
        return Integer.parseInt(text);
    }
}
