package org.slotwarden.styles;

import java.util.Locale;
import javafx.css.PseudoClass;
import javafx.scene.Node;

/** What a colour means. Colour is kept for trouble, and each tone has a sign so that it never stands alone. */
public enum Tone {
    PLAIN(""),
    MUTED(""),
    ADVICE("○ "),
    WARNING("◆ "),
    CRITICAL("● ");

    private final String sign;

    @SuppressWarnings("ImmutableEnumChecker") // JavaFX keeps one for each name, and never changes it.
    private final PseudoClass pseudoClass = PseudoClass.getPseudoClass(name().toLowerCase(Locale.ROOT));

    Tone(String sign) {
        this.sign = sign;
    }

    public String signed(String text) {
        return text.isEmpty() ? text : sign + text;
    }

    /** Gives a node this tone's pseudo-class, and takes away the others. */
    public void apply(Node node) {
        for (Tone tone : values()) node.pseudoClassStateChanged(tone.pseudoClass, tone == this);
    }
}
