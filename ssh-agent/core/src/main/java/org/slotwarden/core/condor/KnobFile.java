package org.slotwarden.core.condor;

import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The configuration file that holds the policy's knobs, and that closes the node. */
public final class KnobFile {
    /** Stands in START while the node is closed. */
    public static final String CLOSED_MARKER = "\"closed by slotwarden\"";

    public static final String START = "START";

    /** The other half of a slot's Requirements. A drain with a start expression replaces START, and leaves this. */
    public static final String RESOURCE_LIMITS = "WithinResourceLimits";

    private static final Pattern READS_START = Pattern.compile("\\bSTART\\b", Pattern.CASE_INSENSITIVE);

    private KnobFile() {}

    /**
     * Empty when there is nothing to set. A false START refuses new jobs, on idle claims too, and evicts none.
     *
     * @param more the lines of an {@link OvercommitConfig} and of {@link NoticeConfig}, if any
     * @param toClose says which forms of START the site has; null to leave the node open
     */
    public static String render(Map<Knob, String> knobs, String more, @Nullable PolicyKnobs toClose) {
        StringBuilder text = new StringBuilder();
        knobs.forEach((knob, value) -> text.append(knob.line(value)).append('\n'));
        text.append(more);
        if (toClose != null)
            Stream.concat(Stream.of(START, RESOURCE_LIMITS), toClose.forms(START).stream())
                    .distinct()
                    .forEach(form -> text.append(form + " = " + CLOSED_MARKER + " =?= \"\"\n"));
        return text.isEmpty() ? "" : "# Written by slotwarden-agent from its policy.\n" + text;
    }

    /** The lines of such a file that close the node. */
    public static List<String> closing(String text) {
        return text.lines().filter(line -> line.contains(CLOSED_MARKER)).toList();
    }

    /** The name of an eviction rule that depends on START, and so would evict jobs from a closed node; or null. */
    public static @Nullable String evictsWhenClosed(PolicyKnobs closed) {
        return closed.first(
                List.of("PREEMPT", "SUSPEND"),
                rule -> rule.contains(CLOSED_MARKER)
                        || READS_START
                                .matcher(rule.replaceAll("\"[^\"]*\"", ""))
                                .find());
    }

    /** The form of START that the files leave open, or null. */
    public static @Nullable String leftOpen(PolicyKnobs closed) {
        return closed.first(List.of(START), value -> !value.contains(CLOSED_MARKER));
    }
}
