package org.slotwarden.app.hosts;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slotwarden.protocol.text.BadInputException;
import org.slotwarden.protocol.text.Causes;
import org.slotwarden.protocol.text.Sizes;

/** Collects a list's hosts without duplicates, and adds the line number to every error. */
final class Lines {
    static final int MAX_HOSTS = 100_000;
    /** A host can be in many groups of an inventory, but a short file must not take unbounded time to expand. */
    private static final int MAX_MENTIONS = 20 * MAX_HOSTS;

    private final String source;
    private final Map<String, Listed> hosts = new LinkedHashMap<>();
    private int mentions;

    Lines(String source) {
        this.source = source;
    }

    /** Runs the code that parses one line, and adds the line number to any error. */
    void at(long line, Runnable reading) {
        try {
            reading.run();
        } catch (BadInputException e) {
            throw error(line, Causes.of(e));
        }
    }

    BadInputException error(long line, String message) {
        return new BadInputException(source + ", line " + line + ": " + message);
    }

    /** If a host is named twice, the first value given for each setting wins. */
    void add(Listed host) {
        hosts.merge(
                host.label(),
                host,
                (first, later) -> new Listed(
                        first.name(),
                        either(first.address(), later.address()),
                        either(first.user(), later.user()),
                        first.port(),
                        either(first.group(), later.group())));
        if (hosts.size() > MAX_HOSTS || ++mentions > MAX_MENTIONS) throw tooMany();
    }

    static BadInputException tooMany() {
        return new BadInputException("that makes more than " + Sizes.count((long) MAX_HOSTS) + " hosts");
    }

    static <T> @Nullable T either(@Nullable T first, @Nullable T second) {
        return first != null ? first : second;
    }

    /** Names and ranges, with spaces, commas or semicolons between them. */
    void addAll(String text, @Nullable String group) {
        for (String word : Ranges.words(text)) Ranges.expand(word).forEach(name -> add(Listed.parse(name, group)));
    }

    List<Listed> hosts() {
        return List.copyOf(hosts.values());
    }

    static String withoutComment(String line) {
        return line.replaceFirst("#.*|^\\h*;.*", "").replaceAll("\\h", " ").strip();
    }

    static String quoted(String text) {
        return "\"" + (text.length() > 80 ? text.substring(0, 80) + "..." : text) + "\"";
    }
}
