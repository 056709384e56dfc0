package org.slotwarden.protocol.text;

import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.exc.InputCoercionException;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.filter.FilteringParserDelegate;
import com.fasterxml.jackson.core.filter.JsonPointerBasedFilter;
import com.fasterxml.jackson.core.filter.TokenFilter;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.exc.MismatchedInputException;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Describes Jackson's read errors without naming any Java class. */
public final class JsonErrors {
    private static final int MAX_SHOWN_CHARS = 60;

    /** Matches the tail of a Jackson syntax error, which is advice for programmers. */
    private static final Pattern ADVICE = Pattern.compile(
            "(?s)\\s*(\\(start marker|\\(for \\w+ starting|: enable `|: maybe a |\\(consider |`|\\n).*");

    /** An exception whose message is already fit to show. */
    private static final class BadValueException extends JsonProcessingException {
        BadValueException(String message, JsonMappingException cause) {
            super(message, cause.getLocation(), cause);
        }
    }

    private JsonErrors() {}

    /**
     * Returns the failure with the offending value in its message. Jackson does not keep the value.
     *
     * @param input a new parser over the same input; this method closes it
     */
    public static JsonProcessingException withValue(JsonMappingException failure, JsonParser input) throws IOException {
        try (input) {
            if (ofSyntax(failure) != null) return failure;
            JsonPointer place = JsonPointer.empty();
            for (JsonMappingException.Reference step : failure.getPath())
                place = step.getFieldName() == null
                        ? place.appendIndex(Math.max(0, step.getIndex()))
                        : place.appendProperty(step.getFieldName());
            JsonParser value = place.matches()
                    ? input
                    : new FilteringParserDelegate(
                            input, new JsonPointerBasedFilter(place), TokenFilter.Inclusion.ONLY_INCLUDE_ALL, false);
            return new BadValueException(ofValue(failure, next(value)), failure);
        }
    }

    static String of(JsonProcessingException failure) {
        if (failure instanceof BadValueException) return failure.getOriginalMessage();
        String syntax = ofSyntax(failure);
        if (syntax != null) return syntax;
        return failure instanceof JsonMappingException mapping ? ofValue(mapping, "wrong") : "not valid JSON";
    }

    private static @Nullable String ofSyntax(JsonProcessingException failure) {
        String message = String.valueOf(failure.getOriginalMessage());
        if (failure instanceof StreamConstraintsException)
            return "the JSON is too large: " + message.replaceAll(", from `[^`]*`", "");
        if (message.startsWith("Unexpected end-of-input")) return "not valid JSON: it ends too soon";
        if (message.startsWith("Trailing token")) return "not valid JSON: more follows its end";
        if (failure instanceof JsonParseException)
            return "not valid JSON: " + Printable.of(ADVICE.matcher(message).replaceFirst(""));
        return failure.getCause() instanceof JsonProcessingException cause ? ofSyntax(cause) : null;
    }

    private static String ofValue(JsonMappingException failure, String value) {
        if (failure.getCause() instanceof BadInputException refusal) return Causes.of(refusal);
        Class<?> type = failure instanceof MismatchedInputException mismatch
                ? mismatch.getTargetType()
                : failure.getCause() instanceof InputCoercionException overflow ? overflow.getTargetType() : null;
        return name(failure.getPath()) + " is " + value
                + (type == null ? ", which cannot be used there" : "; expected " + expected(type));
    }

    private static String name(List<JsonMappingException.Reference> path) {
        if (path.isEmpty()) return "it";
        StringBuilder name = new StringBuilder();
        for (JsonMappingException.Reference step : path) {
            if (step.getFieldName() == null)
                name.append('[').append(step.getIndex()).append(']');
            else name.append(name.isEmpty() ? "" : ".").append(step.getFieldName());
        }
        return quoted(name.toString());
    }

    private static String next(JsonParser parser) throws IOException {
        JsonToken token = parser.nextToken();
        if (token == null) return "empty";
        return switch (token) {
            case START_OBJECT -> "an object";
            case START_ARRAY -> "a list";
            case VALUE_STRING -> quoted(parser.getText());
            default -> brief(parser.getText());
        };
    }

    private static String expected(Class<?> type) {
        if (type == int.class || type == Integer.class) return wholeNumber(Integer.MIN_VALUE, Integer.MAX_VALUE);
        if (type == long.class || type == Long.class) return wholeNumber(Long.MIN_VALUE, Long.MAX_VALUE);
        if (type == double.class || type == Double.class) return "a number";
        if (type == boolean.class || type == Boolean.class) return "true or false";
        if (type == String.class) return "a string";
        if (type.isEnum()) return "a word that this release knows";
        return type.isArray() || Collection.class.isAssignableFrom(type) ? "a list" : "an object";
    }

    private static String wholeNumber(long least, long most) {
        return "a whole number from " + least + " to " + most;
    }

    private static String quoted(String text) {
        return "\"" + brief(text) + "\"";
    }

    private static String brief(String text) {
        return Printable.of(text.length() > MAX_SHOWN_CHARS ? text.substring(0, MAX_SHOWN_CHARS) + "..." : text);
    }
}
