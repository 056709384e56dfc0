package org.slotwarden.core.condor.jobs;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.Reader;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.condor.jobs.JobAd.Attribute;
import org.slotwarden.protocol.text.BadInputException;
import org.slotwarden.protocol.text.Causes;
import org.slotwarden.protocol.wire.Wire;

/** Reads jobs' ads one at a time, as {@code -json} and {@code -long} print them, and as a schedd's history file has them. */
public final class JobAdReader {
    private static final int MAX_LINE_CHARS = 8192;
    private static final String EXPECTED = "expected the output of condor_history -json or -long, or a history file";
    private static final Pattern NUMBER = Pattern.compile("-?\\d+(\\.\\d*)?([eE][-+]?\\d+)?");
    private static final Map<String, Attribute> BY_NAME = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    private static final int[] NAME_HASHES = Arrays.stream(Attribute.values())
            .mapToInt(attribute -> nameHash(attribute.name(), attribute.name().length()))
            .sorted()
            .toArray();

    static {
        for (Attribute attribute : Attribute.values()) BY_NAME.put(attribute.name(), attribute);
    }

    /** Caches the case-insensitive look-up, which is slow: a million ads need a hundred million look-ups. */
    private final Map<String, Optional<Attribute>> spellings = new HashMap<>();

    private final Consumer<JobAd> each;
    private JobAd ad = new JobAd();
    private long ads;
    private long firstLine;

    private JobAdReader(Consumer<JobAd> each) {
        this.each = each;
    }

    /** Accepts concatenated lists, as from several schedds. The exception for bad input gives the line number. */
    public static void read(Reader text, Consumer<JobAd> each) throws IOException {
        BufferedReader buffered = new BufferedReader(text, 1 << 16);
        buffered.mark(MAX_LINE_CHARS);
        int first = buffered.read();
        for (int blanks = 1; blanks < MAX_LINE_CHARS && Character.isWhitespace(first); blanks++)
            first = buffered.read();
        buffered.reset();
        if (first == '[' || first == '{') new JobAdReader(each).readJson(buffered);
        else new JobAdReader(each).readLong(buffered);
    }

    private @Nullable Attribute attribute(String name) {
        if (spellings.size() > 10_000) spellings.clear();
        return spellings
                .computeIfAbsent(name, key -> Optional.ofNullable(BY_NAME.get(key)))
                .orElse(null);
    }

    private void emit() {
        ads++;
        try {
            each.accept(ad);
        } catch (BadInputException e) {
            throw new BadInputException("entry " + ads + ", from line " + firstLine + ": " + e.getMessage());
        }
        ad = new JobAd();
        firstLine = 0;
    }

    private void readJson(Reader text) throws IOException {
        try (JsonParser json = Wire.JSON.createParser(text)) {
            try {
                for (JsonToken token = json.nextToken(); token != null; token = json.nextToken()) {
                    if (token == JsonToken.START_OBJECT) readObject(json);
                    else if (!token.isStructEnd()
                            && !(token.isStructStart()
                                    && json.getParsingContext().getParent().inRoot()))
                        throw new BadInputException(String.format(
                                "line %d: expected a job's ad, not \"%.60s\"",
                                json.currentLocation().getLineNr(), json.getText()));
                }
            } catch (JsonProcessingException e) {
                throw new BadInputException(
                        "line " + json.currentLocation().getLineNr() + ": " + Causes.of(e) + "; " + EXPECTED);
            }
        }
    }

    private void readObject(JsonParser json) throws IOException {
        firstLine = json.currentLocation().getLineNr();
        for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
            Attribute attribute = attribute(name);
            JsonToken value = json.nextToken();
            if (attribute != null && value != JsonToken.VALUE_NULL)
                ad.values.put(
                        attribute,
                        value.isNumeric()
                                ? (Object) json.getDoubleValue()
                                : value.isBoolean()
                                        ? (Object) json.getBooleanValue()
                                        : json.getText().startsWith("/Expr(") ? JobAd.EXPRESSION : json.getText());
            json.skipChildren();
        }
        emit();
    }

    /** Truncates very long lines. No attribute that is read needs more than {@link #MAX_LINE_CHARS}. */
    private void readLong(Reader text) throws IOException {
        char[] block = new char[1 << 16];
        StringBuilder line = new StringBuilder();
        long number = 0;
        for (int count; (count = text.read(block)) >= 0; ) {
            int from = 0;
            for (int at = 0; at <= count; at++) {
                if (at < count && block[at] != '\n') continue;
                line.append(block, from, Math.min(at - from, MAX_LINE_CHARS - line.length()));
                from = at + 1;
                if (at == count) break;
                readLine(line, ++number);
                line.setLength(0);
            }
        }
        readLine(line, ++number);
        if (firstLine > 0) emit();
    }

    /** A blank line ends an ad, as does a history file's banner or the heading of condor_q. */
    private void readLine(StringBuilder line, long number) {
        int equals = line.indexOf("=");
        if (equals < 0 || line.charAt(0) == '*' || line.charAt(0) == '-') {
            String text = line.toString().strip();
            if (!text.isEmpty() && !text.startsWith("***") && !text.startsWith("--"))
                throw new BadInputException(
                        String.format("line %d: \"%.60s\" is no attribute; %s", number, text, EXPECTED));
            if (firstLine > 0) emit();
            return;
        }
        if (firstLine == 0) firstLine = number;
        if (Arrays.binarySearch(NAME_HASHES, nameHash(line, equals)) < 0) return;
        Attribute attribute = attribute(line.substring(0, equals).strip());
        if (attribute == null) return;
        String value = line.substring(equals + 1).strip();
        if (!value.equalsIgnoreCase("undefined")) ad.values.put(attribute, value(value));
    }

    /** Ignores case and blanks. A history has a hundred lines for each job, and most can be passed over without making a string. */
    private static int nameHash(CharSequence line, int end) {
        int hash = 0;
        for (int at = 0; at < end; at++) {
            char next = line.charAt(at);
            if (next > ' ') hash = 31 * hash + (next | 0x20);
        }
        return hash;
    }

    private static Object value(String text) {
        if (text.startsWith("\""))
            return text.substring(1, Math.max(1, text.length() - (text.endsWith("\"") ? 1 : 0)))
                    .replace("\\\"", "\"");
        if (NUMBER.matcher(text).matches()) return Double.valueOf(text);
        return text.equalsIgnoreCase("true") ? true : text.equalsIgnoreCase("false") ? false : JobAd.EXPRESSION;
    }
}
