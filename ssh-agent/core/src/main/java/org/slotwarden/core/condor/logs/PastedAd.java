package org.slotwarden.core.condor.logs;

import static java.util.Objects.requireNonNullElse;

import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Gathers the few attributes that say why a job stopped, from ads as -long, -json or -jsonl print them. */
final class PastedAd {
    private static final int MAX_VALUE_CHARS = 1000;
    /** Also matches submit file and configuration lines, which may quote a reason that no job was given. */
    private static final Pattern ASSIGNMENT =
            Pattern.compile("\\s*+(?:\\+?[\\w.]++ *+=|\"\\w++\" *+:|\\[? ?\\{(?=.*\"ClusterId\"))");

    private static final Pattern ATTRIBUTE = Pattern.compile(
            "(?:^\\s*|[{,]\\s*)\"?(ClusterId|ProcId|Owner|(?:Last)?(?:HoldReason|RemoteHost)|RemoveReason|VacateReason)\"? *[=:] *"
                    + "(?:\"((?:[^\"\\\\]++|\\\\.){0,200}+)|(\\d{1,9})\\b)");

    /** @param lines the number of each attribute's line */
    record Ad(Map<String, String> values, Map<String, Long> lines) {}

    private final Consumer<Ad> ads;
    private final Map<String, String> values = new HashMap<>();
    private final Map<String, Long> lines = new HashMap<>();

    PastedAd(Consumer<Ad> ads) {
        this.ads = ads;
    }

    /** Returns whether the line was an attribute. */
    boolean accept(String line, long number) {
        if (!ASSIGNMENT.matcher(line).lookingAt()) {
            if (line.isBlank() || line.startsWith("***") || line.startsWith("}")) finish();
            return false;
        }
        for (Matcher match = ATTRIBUTE.matcher(line); match.find(); ) {
            if (values.containsKey(match.group(1))) finish();
            String value = requireNonNullElse(match.group(2), match.group(3));
            values.put(
                    match.group(1),
                    value.substring(0, Math.min(value.length(), MAX_VALUE_CHARS))
                            .replaceAll("\\\\([\"/\\\\])", "$1"));
            lines.put(match.group(1), number);
        }
        if (line.startsWith("{")) finish();
        return true;
    }

    void finish() {
        if (values.isEmpty()) return;
        ads.accept(new Ad(Map.copyOf(values), Map.copyOf(lines)));
        values.clear();
        lines.clear();
    }
}
