package org.slotwarden.core.policy;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slotwarden.protocol.text.BadInputException;
import org.slotwarden.protocol.text.Causes;
import org.slotwarden.protocol.text.SizeInput;
import org.slotwarden.protocol.wire.Wire;

/** Reads typed values from one JSON object. An absent or null key gives null; a bad value throws an error with its location. */
final class Settings {
    /** A parsed file that knows the line of each of its keys. */
    record Document(JsonNode root, String source, Map<String, Integer> lines) {
        static Document parse(byte[] text, String source) {
            Map<String, Integer> lines = new HashMap<>();
            try (JsonParser parser =
                    Wire.JSON.createParser(text).enable(JsonParser.Feature.STRICT_DUPLICATE_DETECTION)) {
                while (parser.nextToken() != null) {
                    lines.putIfAbsent(
                            parser.getParsingContext().pathAsPointer().toString(),
                            parser.currentTokenLocation().getLineNr());
                }
                JsonNode root = Wire.JSON
                        .reader()
                        .with(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
                        .readTree(text);
                if (!root.isObject())
                    throw new BadInputException(
                            source + ", line 1: expected a JSON object, such as {\"mode\": \"observe\"}");
                return new Document(root, source, lines);
            } catch (JsonProcessingException e) {
                String line = e.getLocation() == null
                        ? ""
                        : ", line " + e.getLocation().getLineNr();
                throw new BadInputException(source + line + ": " + Causes.of(e));
            } catch (IOException e) {
                throw new BadInputException(source + ": not valid JSON: " + Causes.of(e));
            }
        }

        String place(String pointer) {
            return source + ", line " + lines.getOrDefault(pointer, 1) + ": ";
        }
    }

    private final JsonNode object;
    private final String pointer;
    private final UnaryOperator<String> place;
    private final Set<String> known = new LinkedHashSet<>();

    /** @param place gives the start of an error message for a JSON pointer */
    Settings(JsonNode object, String pointer, UnaryOperator<String> place) {
        this.object = object;
        this.pointer = pointer;
        this.place = place;
    }

    <E extends Enum<E>> @Nullable E choice(String key, Class<E> type) {
        String text = text(key);
        if (text == null) return null;
        for (E value : type.getEnumConstants()) if (value.name().equalsIgnoreCase(text)) return value;
        throw bad(
                key,
                "one of "
                        + Arrays.stream(type.getEnumConstants())
                                .map(value -> value.name().toLowerCase(Locale.ROOT))
                                .collect(joining(", ")));
    }

    /** Reads any of the allowed words, from a list or a comma-separated string. Returns them in the order of {@code allowed}. */
    List<String> choices(String key, List<String> allowed) {
        JsonNode value = get(key);
        if (value == null) return List.of();
        List<String> words = (value.isArray()
                        ? value.valueStream().map(word -> word.isTextual() ? word.asText() : word.toString())
                        : Stream.of(requireNonNull(text(key)).split(",", -1)))
                .map(word -> word.strip().toLowerCase(Locale.ROOT))
                .filter(word -> !word.isEmpty())
                .toList();
        if (!allowed.containsAll(words)) throw bad(key, "a list of any of " + String.join(", ", allowed));
        return allowed.stream().filter(words::contains).toList();
    }

    /** @param parse returns null for invalid text */
    <T> @Nullable T parsed(String key, Function<String, @Nullable T> parse, String expected) {
        String text = text(key);
        T value = text == null ? null : parse.apply(text);
        if (text != null && value == null) throw bad(key, expected);
        return value;
    }

    @Nullable
    Double number(String key, int min, int max) {
        String text = text(key);
        if (text == null) return null;
        double value = text.matches("\\d{1,9}(\\.\\d{1,20})?([eE]-?\\d)?") ? Double.parseDouble(text) : Double.NaN;
        if (value >= min && value <= max) return value;
        throw bad(key, min == max ? String.valueOf(min) : "a number from " + min + " to " + max);
    }

    @Nullable
    Integer whole(String key, int min, int max) {
        Double value = number(key, min, max);
        if (value != null && value % 1 != 0) throw bad(key, "a whole number");
        return value == null ? null : value.intValue();
    }

    @Nullable
    Long size(String key) {
        return parsed(key, SizeInput::parse, "a size such as \"512 MiB\" or \"2G\"");
    }

    @Nullable
    Boolean flag(String key) {
        String text = text(key);
        if (text == null) return null;
        if (text.equalsIgnoreCase("true") || text.equalsIgnoreCase("false")) return Boolean.valueOf(text);
        throw bad(key, "true or false");
    }

    @Nullable
    String name(String key) {
        String text = text(key);
        if (text != null && (text.isEmpty() || text.length() > 256)) throw bad(key, "a name of 1 to 256 characters");
        return text;
    }

    Settings object(String key) {
        JsonNode value = get(key);
        if (value != null && !value.isObject()) throw bad(key, "an object");
        return new Settings(object.path(key), pointerTo(key), place);
    }

    List<Settings> list(String key, int max) {
        JsonNode value = get(key);
        List<Settings> entries = new ArrayList<>();
        if (value == null) return entries;
        if (!value.isArray() || value.size() > max) throw bad(key, "a list of up to " + max + " objects");
        for (JsonNode entry : value) {
            if (!entry.isObject()) throw bad(key, "a list of objects");
            entries.add(new Settings(entry, pointerTo(key) + "/" + entries.size(), place));
        }
        return entries;
    }

    /** Refuses any key that has not been asked for. */
    void refuseOthers() {
        for (Map.Entry<String, JsonNode> property : object.properties()) {
            String key = property.getKey();
            if (!known.contains(key)) {
                throw new BadInputException(place.apply(pointerTo(key)) + "unknown key \"" + key
                        + "\"; the keys here are " + String.join(", ", known));
            }
        }
    }

    BadInputException error(String message) {
        return new BadInputException(place.apply(pointer) + message);
    }

    private @Nullable JsonNode get(String key) {
        known.add(key);
        return object.hasNonNull(key) ? object.get(key) : null;
    }

    private @Nullable String text(String key) {
        JsonNode value = get(key);
        if (value != null && value.isContainerNode()) throw bad(key, "a single value");
        return value == null ? null : value.asText().strip();
    }

    private BadInputException bad(String key, String expected) {
        String value = object.path(key).toString();
        return new BadInputException(place.apply(pointerTo(key)) + key + " is "
                + (value.length() > 80 ? value.substring(0, 80) + "..." : value) + "; expected " + expected);
    }

    private String pointerTo(String key) {
        return JsonPointer.compile(pointer).appendProperty(key).toString();
    }
}
