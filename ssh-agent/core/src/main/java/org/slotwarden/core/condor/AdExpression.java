package org.slotwarden.core.condor;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import org.jspecify.annotations.Nullable;

/** HTCondor's JSON encodes an attribute that is an expression as a string of the form "/Expr(...)/". */
public final class AdExpression {
    private static final String START = "/Expr(";
    private static final String END = ")/";

    private AdExpression() {}

    /** The expression's text; null for a plain or missing value. */
    public static @Nullable String text(JsonNode value) {
        String text = value.asText();
        return value.isTextual() && text.startsWith(START) && text.endsWith(END)
                ? text.substring(START.length(), text.length() - END.length())
                : null;
    }

    public static JsonNode of(String expression) {
        return TextNode.valueOf(START + expression + END);
    }
}
