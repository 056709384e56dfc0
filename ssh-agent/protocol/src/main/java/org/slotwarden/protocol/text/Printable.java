package org.slotwarden.protocol.text;

import org.jspecify.annotations.Nullable;

/** Makes text that a job or a node chose safe to show on one line of a terminal or in a label. */
public final class Printable {
    private Printable() {}

    /** Spells out control, format (direction overrides) and line-separator characters. Null is "?". */
    public static String of(@Nullable String text) {
        if (text == null) return "?";
        StringBuilder shown = new StringBuilder(text.length());
        text.codePoints().forEach(point -> {
            switch (Character.getType(point)) {
                case Character.CONTROL,
                        Character.FORMAT,
                        Character.LINE_SEPARATOR,
                        Character.PARAGRAPH_SEPARATOR,
                        Character.SURROGATE ->
                    shown.append(String.format(point < 0x100 ? "\\x%02x" : "\\u%04x", point));
                default -> shown.appendCodePoint(point);
            }
        });
        return shown.toString();
    }
}
