package org.slotwarden.app.view.frame;

import java.util.List;
import javafx.scene.Node;
import javafx.scene.control.Hyperlink;
import javafx.scene.layout.Region;
import org.slotwarden.app.rollout.Rollout;
import org.slotwarden.app.rollout.Rollouts;
import org.slotwarden.styles.Tone;

/** Says on every page that a rollout is under way, or has halted. */
public final class RolloutBadge {
    private final Rollouts rollouts;
    private final Hyperlink view = new Hyperlink();

    public RolloutBadge(Rollouts rollouts, Runnable open) {
        this.rollouts = rollouts;
        view.setId("rollout-badge");
        view.setAccessibleText("Rollouts");
        view.setMinWidth(Region.USE_PREF_SIZE);
        view.setOnAction(event -> open.run());
        view.getStyleClass().add("toned");
        view.managedProperty().bind(view.visibleProperty());
        refresh();
    }

    public Node view() {
        return view;
    }

    public void refresh() {
        List<Rollout> open =
                rollouts.all().stream().filter(rollout -> !rollout.finished()).toList();
        boolean halted = open.stream().anyMatch(rollout -> rollout.phase() == Rollout.Phase.HALTED);
        view.setVisible(!open.isEmpty());
        view.setText(halted ? Tone.CRITICAL.signed("Rollout halted") : "Rolling out");
        (halted ? Tone.CRITICAL : Tone.PLAIN).apply(view);
    }
}
