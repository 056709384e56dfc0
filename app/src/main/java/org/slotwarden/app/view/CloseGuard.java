package org.slotwarden.app.view;

import javafx.stage.Stage;
import org.slotwarden.app.rollout.Rollout;
import org.slotwarden.app.rollout.Rollouts;
import org.slotwarden.app.view.act.ConfirmDialog;

/** Asks before the window closes during a rollout, because a rollout advances only while a console runs it. */
final class CloseGuard {
    private CloseGuard() {}

    static void install(Stage stage, Rollouts rollouts) {
        stage.setOnCloseRequest(event -> rollouts.all().stream()
                .filter(rollout ->
                        rollout.phase() == Rollout.Phase.RUNNING || rollout.phase() == Rollout.Phase.ROLLING_BACK)
                .findFirst()
                .ifPresent(rollout -> {
                    event.consume();
                    ConfirmDialog.beforeLosing(
                            stage,
                            "Close",
                            "Close the console during a rollout?",
                            "“" + rollout.title()
                                    + "” stops where it is, and nobody watches the changed nodes. You can go on with it later.",
                            stage::close);
                }));
    }
}
