package org.slotwarden.app.view.frame;

import java.util.function.Consumer;
import javafx.geometry.Pos;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;
import javafx.stage.Stage;
import javafx.util.Duration;
import org.controlsfx.control.Notifications;
import org.slotwarden.app.incident.Alerts;
import org.slotwarden.app.incident.FeedEntry;
import org.slotwarden.app.view.common.Kinds;
import org.slotwarden.app.view.common.Widgets;
import org.slotwarden.styles.Tone;

/** Tells of critical incidents at the corner of the screen, where it is seen from other windows too. */
public record Notifier(Alerts alerts, Stage stage, Consumer<FeedEntry> chosen) {
    public void check() {
        if (stage.isShowing()) alerts.takeDue().ifPresent(this::show);
    }

    private void show(Alerts.Alert alert) {
        FeedEntry entry = alert.latest();
        VBox card = Widgets.card(
                Tone.CRITICAL,
                Kinds.title(entry.finding().kind()) + " on " + entry.node(),
                entry.finding().summary(),
                alert.others() == 0 ? null : Widgets.count(alert.others(), "other critical incident") + " came too.");
        // The popup does not grow with wrapped text, so the summary is cut to fit.
        card.setPrefSize(400, 120);
        card.setMaxHeight(Region.USE_PREF_SIZE);
        ((Region) card.getChildren().get(1)).setMinHeight(0);
        Notifications.create()
                .owner(stage)
                .position(Pos.BOTTOM_LEFT)
                .graphic(card)
                .hideAfter(Duration.seconds(8))
                .onAction(event -> {
                    stage.toFront();
                    chosen.accept(entry);
                })
                .show();
    }
}
