package org.slotwarden.core.condor;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import org.jspecify.annotations.Nullable;

/** HTCondor's JSON gives an attribute that is no plain value as a string of the form "/Expr(...)/". */
public final class AdExpression {
    private static final String START = "/Expr(";
    private static final String END = ")/";

    private AdExpression() {}

    /** Null for a plain value, or one that is missing. */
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
