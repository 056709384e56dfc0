package org.slotwarden.app.filter;

import static java.util.Objects.requireNonNullElse;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.slotwarden.app.fleet.NaturalOrder;
import org.slotwarden.app.fleet.NodeState;
import org.slotwarden.protocol.model.RunStates;
import org.slotwarden.protocol.text.Printable;

/** Completes the last word of a filter from the fleet's current state. Scans every run, so do not call on the UI thread. */
public final class Completions {
    private static final int MAX = 50;
    private static final Pattern LAST = Pattern.compile("(.*?)([-!]?)(\\p{Alpha}+)(?::([^\\s\"]*))?");
    private static final List<String> STATES = List.of(
            "D",
            RunStates.OVER_LIMIT,
            RunStates.FROZEN,
            RunStates.HOLDING,
            RunStates.PARKED,
            RunStates.RUNNING,
            "awaits-restart",
            "capped",
            "closed",
            "collector",
            "draining",
            "idle-cores",
            "offline",
            "overcommitted",
            "temporary");

    private Completions() {}

    /**
     * Returns each completion as the whole filter text.
     *
     * @param past findings that may no longer be open
     */
    public static List<String> of(String text, List<NodeState> nodes, Stream<Subject> past) {
        Matcher last = LAST.matcher(text);
        if (!last.matches() || !last.group(1).matches("(.*\\s)?")) return List.of();
        String before = last.group(1) + last.group(2);
        String key = last.group(3).toLowerCase(Locale.ROOT);
        if (last.group(4) == null)
            return Stream.concat(
                            Arrays.stream(Field.values()).map(field -> field.key() + ":"),
                            Measure.ALL.stream().map(measure -> measure.key() + ">"))
                    .filter(start -> start.startsWith(key))
                    .map(start -> before + start)
                    .toList();
        Field field = Arrays.stream(Field.values())
                .filter(one -> one.key().equals(key))
                .findFirst()
                .orElse(null);
        if (field == null) return List.of();
        String typed = last.group(4);
        // Leave a full job id alone: an ended job is not listed, and its id must not be completed to a longer id.
        if (field == Field.JOB && typed.matches("\\d+\\.\\d+")) return List.of();
        Set<String> names = new TreeSet<>(NaturalOrder::compare);
        (field == Field.STATE ? STATES.stream() : names(field, nodes, past))
                .filter(name ->
                        name.regionMatches(true, 0, typed, 0, typed.length()) && name.equals(Printable.of(name)))
                .forEach(names::add);
        // Offer nothing for a complete name, or Enter would replace it with a longer name.
        if (names.stream().anyMatch(typed::equalsIgnoreCase)) return List.of();
        return names.stream()
                .filter(name -> typed.contains("@") || !name.contains("@"))
                .limit(MAX)
                .map(name -> before + Filter.term(field, name) + " ")
                .toList();
    }

    private static Stream<String> names(Field field, List<NodeState> nodes, Stream<Subject> past) {
        Stream<Subject> now = nodes.stream()
                .flatMap(node -> Stream.<Stream<? extends Subject>>of(
                                Stream.of(new Subjects.OfNode(node)),
                                node.roster().runs().values().stream().map(run -> new Subjects.OfRun(node, run)),
                                node.roster().findings().stream()
                                        .map(finding -> new Subjects.OfFinding(node.name(), node, finding)))
                        .flatMap(subjects -> subjects));
        return Stream.concat(now, past)
                .flatMap(subject -> requireNonNullElse(subject.names(field), List.<String>of()).stream())
                .distinct();
    }
}
