package org.slotwarden.styles;

import java.util.Locale;
import javafx.css.PseudoClass;
import javafx.scene.Node;

/** What a colour means. Colour is reserved for trouble, and comes with a sign so that colour is never the only cue. */
public enum Tone {
    PLAIN(""),
    MUTED(""),
    ADVICE("○ "),
    WARNING("◆ "),
    CRITICAL("● ");

    private final String sign;

    @SuppressWarnings("ImmutableEnumChecker") // JavaFX's PseudoClass is interned and immutable.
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
