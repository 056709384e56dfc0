package org.slotwarden.app.view.policy;

import static java.util.stream.Collectors.joining;

import atlantafx.base.theme.Styles;
import java.time.InstantSource;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import javafx.scene.control.ButtonType;
import javafx.scene.control.Dialog;
import javafx.scene.control.ScrollPane;
import javafx.scene.layout.VBox;
import javafx.stage.Window;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.fleet.Fleet;
import org.slotwarden.app.policy.Proposal;
import org.slotwarden.app.view.common.Times;
import org.slotwarden.app.view.common.Widgets;
import org.slotwarden.core.policy.PolicyKeys;
import org.slotwarden.protocol.model.KnobState;
import org.slotwarden.protocol.model.PolicyRevision;
import org.slotwarden.protocol.wire.Request;
import org.slotwarden.styles.Tone;

/** A node's policy revisions, and the current state of its HTCondor knobs. */
final class RevisionsDialog {
    private RevisionsDialog() {}

    static void show(Fleet fleet, InstantSource clock, Window owner, String node, Consumer<Proposal> chosen) {
        VBox knobs = new VBox(8);
        VBox revisions = new VBox(8, Widgets.text("Asking the node…", "hint"));
        ScrollPane scroll = Widgets.growingScroll(new VBox(8, knobs, revisions), 400);
        Dialog<ButtonType> dialog =
                Widgets.dialog(owner, "Revisions", Widgets.text("Policy revisions of " + node, Styles.TITLE_4), scroll);
        dialog.getDialogPane().getButtonTypes().add(ButtonType.CLOSE);
        dialog.setResizable(true);
        Widgets.onUi(
                fleet.ask(node, Request.GetKnobs::new, KnobState[].class),
                states -> {
                    if (states.length > 0)
                        knobs.getChildren()
                                .add(Widgets.card(
                                        Tone.PLAIN,
                                        "HTCondor's knobs now",
                                        Stream.of(states)
                                                .map(KnobState::describe)
                                                .collect(joining(" ")),
                                        null));
                },
                cause -> {});
        Widgets.onUi(
                fleet.ask(node, Request.GetRevisions::new, PolicyRevision[].class),
                kept -> {
                    revisions.getChildren().clear();
                    for (int i = kept.length - 1; i >= 0; i--) {
                        PolicyRevision one = kept[i];
                        VBox card = card(one, i == 0 ? null : kept[i - 1], i == kept.length - 1, clock.millis());
                        if (i < kept.length - 1) {
                            card.getChildren().add(Widgets.small("Go back to revision " + one.revision() + "…", () -> {
                                dialog.close();
                                chosen.accept(Proposal.of(
                                        "Back to revision " + one.revision(),
                                        List.of(node),
                                        PolicyKeys.back(kept[kept.length - 1], one)));
                            }));
                        }
                        revisions.getChildren().add(card);
                    }
                },
                cause -> revisions.getChildren().setAll(Widgets.card(Tone.WARNING, "No answer", cause, null)));
        dialog.show();
    }

    private static VBox card(PolicyRevision one, @Nullable PolicyRevision before, boolean inForce, long nowMillis) {
        String changes = before == null
                ? "The oldest that the node keeps."
                : PolicyKeys.describe(before.policy(), PolicyKeys.of(one.policy()));
        return Widgets.card(
                Tone.PLAIN,
                "Revision " + one.revision() + (inForce ? ", in force" : "")
                        + (one.atMillis() == null
                                ? ""
                                : " · " + Times.brief(one.atMillis(), nowMillis) + " · "
                                        + (one.actor() == null
                                                ? "the agent"
                                                : one.actor().describe())),
                changes.isEmpty() ? "The same settings." : changes,
                one.reason());
    }
}
