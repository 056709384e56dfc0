package org.slotwarden.core.condor;

import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The configuration file that holds the policy's knobs, and that closes the node. */
public final class KnobFile {
    /** Stands in START while the node is closed. */
    public static final String CLOSED_MARKER = "\"closed by slotwarden\"";

    private KnobFile() {}

    /** Empty when there is nothing to set. A false START refuses new jobs, on idle claims too, and evicts none. */
    public static String render(Map<Knob, String> knobs, boolean closed) {
        StringBuilder text = new StringBuilder();
        knobs.forEach((knob, value) -> text.append(knob.line(value)).append('\n'));
        if (closed) text.append("START = " + CLOSED_MARKER + " =?= \"\"\n");
        return text.isEmpty() ? "" : "# Written by slotwarden-agent from its policy.\n" + text;
    }

    /** The name of an eviction rule that depends on START, and so would evict jobs from a closed node; or null. */
    public static @Nullable String evictsWhenClosed(Map<String, String> expressions) {
        Pattern start = Pattern.compile("\\bSTART\\b", Pattern.CASE_INSENSITIVE);
        return expressions.entrySet().stream()
                .filter(rule -> rule.getValue().contains(CLOSED_MARKER)
                        || start.matcher(rule.getValue().replaceAll("\"[^\"]*\"", ""))
                                .find())
                .map(Map.Entry::getKey)
                .sorted()
                .findFirst()
                .orElse(null);
    }
}
