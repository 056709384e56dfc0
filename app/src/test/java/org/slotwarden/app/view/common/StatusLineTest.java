package org.slotwarden.app.view.common;

import static org.assertj.core.api.Assertions.assertThat;

import javafx.scene.Scene;
import javafx.scene.layout.BorderPane;
import javafx.scene.layout.Region;
import javafx.stage.Stage;
import org.controlsfx.control.StatusBar;
import org.junit.jupiter.api.Test;
import org.slotwarden.app.view.Ui;
import org.slotwarden.lab.Await;
import org.testfx.api.FxToolkit;

class StatusLineTest {
    @Test
    void aLongMessageLeavesTheLegendWholeAndThenExpires() throws Exception {
        FxToolkit.registerPrimaryStage();
        StatusLine status = Ui.onUi(() -> new StatusLine(200));
        StatusBar bar = (StatusBar) status.view();
        Stage stage = Ui.onUi(Stage::new);
        try {
            Ui.run(() -> {
                status.setMemoryBars(true);
                status.say("Moved wn001. ".repeat(100));
                stage.setScene(new Scene(new BorderPane(null, null, null, bar, null), 1280, 100));
                stage.show();
                Region legend = (Region) bar.lookup(".legend");
                assertThat(bar.getText()).startsWith("Moved wn001.");
                assertThat(legend.getWidth()).isGreaterThanOrEqualTo(legend.prefWidth(-1));
                assertThat(legend.localToScene(legend.getLayoutBounds()).getMaxX())
                        .isLessThanOrEqualTo(1280);
            });
            Await.until("the message to go", 30, () -> Ui.onUi(bar::getText).isEmpty());
        } finally {
            Ui.run(stage::hide);
        }
    }
}
