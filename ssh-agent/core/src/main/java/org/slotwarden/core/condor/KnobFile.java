package org.slotwarden.core.condor;

import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The configuration file that holds the policy's knobs, and that closes the node. */
public final class KnobFile {
    /** Appears in START while the node is closed. */
    public static final String CLOSED_MARKER = "\"closed by slotwarden\"";

    public static final String START = "START";

    /** With START, makes up a slot's Requirements. A drain with a start expression replaces START but not this knob. */
    public static final String RESOURCE_LIMITS = "WithinResourceLimits";

    private static final Pattern READS_START = Pattern.compile("\\bSTART\\b", Pattern.CASE_INSENSITIVE);

    private KnobFile() {}

    /**
     * Empty when there is nothing to set. A false START refuses new jobs, on idle claims too, and evicts none.
     *
     * @param more the lines of an {@link OvercommitConfig} and of {@link NoticeConfig}, if any
     * @param toClose lists the site's forms of START, which are all set to false; null to leave the node open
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

    /** The lines of a rendered knob file that close the node. */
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

    /** The first form of START that lacks {@link #CLOSED_MARKER}, or null. */
    public static @Nullable String leftOpen(PolicyKnobs closed) {
        return closed.first(List.of(START), value -> !value.contains(CLOSED_MARKER));
    }
}
