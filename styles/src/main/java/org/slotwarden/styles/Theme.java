package org.slotwarden.styles;

import static java.util.Objects.requireNonNull;

import atlantafx.base.theme.PrimerDark;
import atlantafx.base.theme.PrimerLight;
import java.util.stream.Stream;
import javafx.application.Application;
import javafx.scene.Scene;
import javafx.scene.image.Image;

/** The console's themes. Each supplies a palette; slotwarden.css gives the colours their meanings. */
public enum Theme {
    LIGHT(new PrimerLight().getUserAgentStylesheet(), "light.css"),
    DARK(new PrimerDark().getUserAgentStylesheet(), "dark.css");

    private final String base;
    private final String palette;

    Theme(String base, String palette) {
        this.base = base;
        this.palette = palette;
    }

    public void apply(Scene scene) {
        Application.setUserAgentStylesheet(base);
        scene.getStylesheets()
                .setAll(Stream.of(palette, "controlsfx.css", "slotwarden.css")
                        .map(name -> requireNonNull(Theme.class.getResource(name), name)
                                .toExternalForm())
                        .toList());
    }

    public static Image icon() {
        return new Image(requireNonNull(Theme.class.getResourceAsStream("icon.png")));
    }

    public Theme other() {
        return this == LIGHT ? DARK : LIGHT;
    }
}
