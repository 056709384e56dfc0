package org.slotwarden.app.view.frame;

import java.time.InstantSource;
import javafx.stage.Window;
import javafx.stage.WindowEvent;
import org.slotwarden.app.store.Settings;

/** Remembers when the operator last left the window for a while, also between runs of the console. */
public final class LastLook {
    private static final String SETTING = "lastLookedMillis";
    private static final long AWAY_MILLIS = 1_800_000;
    private static final long NIGHT_MILLIS = 12 * 3_600_000;

    private final Settings settings;
    private final InstantSource clock;
    private long sinceMillis;

    public LastLook(Settings settings, InstantSource clock, Window window) {
        this.settings = settings;
        this.clock = clock;
        sinceMillis = clock.millis() - NIGHT_MILLIS;
        returned();
        window.focusedProperty().addListener((observable, before, focused) -> {
            if (focused) returned();
            else left();
        });
        window.addEventHandler(WindowEvent.WINDOW_HIDING, event -> {
            if (window.isFocused()) left();
        });
    }

    private void left() {
        settings.put(SETTING, clock.millis());
    }

    private void returned() {
        settings.get(SETTING, Long.class)
                .filter(left -> clock.millis() - left >= AWAY_MILLIS)
                .ifPresent(left -> sinceMillis = left);
    }

    /** When the operator's last long absence began; twelve hours before the console started if none is known. */
    public long sinceMillis() {
        return sinceMillis;
    }
}
