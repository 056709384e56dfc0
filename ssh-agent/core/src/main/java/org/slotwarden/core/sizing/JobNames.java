package org.slotwarden.core.sizing;

import static java.util.Objects.requireNonNull;

import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Groups job names into workflow steps. Names that differ only by a run or job number belong to one step. */
public final class JobNames {
    private static final String ANY = "*";
    /** Nextflow's tag for a task, and ids made of hexadecimal digits. */
    private static final Pattern IDS = Pattern.compile(
            "(?<=[ _]\\()[^()]*(?=\\)$)|(?<!\\p{Alnum})(?:\\p{XDigit}{8}(?:-\\p{XDigit}{4}){3}-\\p{XDigit}{12}|(?=[a-f]*\\d)[\\da-f]{6,})(?!\\p{Alnum})");

    private static final Pattern NUMBER = Pattern.compile("(\\p{Alpha}*+)([-_. ]?)(\\d++)");
    /** A number after one of these words distinguishes steps. */
    private static final Pattern STEP = Pattern.compile("(?i).*(step|stage|pass|phase|level|tier)");
    /** A number after one of these words counts jobs or runs, with or without a separator. */
    private static final Pattern COUNTER =
            Pattern.compile("(?i).*(job|run|node|task|sample|batch|chunk|part|iter|seed|proc|shard)");

    private JobNames() {}

    /** Replaces each id and each run or job number with a star. One or two digits that end a word, as in "bowtie2", are kept. */
    public static @Nullable String pattern(@Nullable String name) {
        if (name == null) return null;
        return NUMBER.matcher(IDS.matcher(name).replaceAll(ANY)).replaceAll(found -> {
            String word = found.group(1);
            boolean inWord = !word.isEmpty()
                    && found.group(2).isEmpty()
                    && found.group(3).length() < 3
                    && !COUNTER.matcher(word).matches();
            return inWord || STEP.matcher(word).matches() ? "$0" : "$1$2" + ANY;
        });
    }

    /** Like {@link #pattern}, but stars every number except a step's. For names that are each too rare to be a step. */
    static @Nullable String loosePattern(@Nullable String name) {
        return name == null
                ? null
                : NUMBER.matcher(requireNonNull(pattern(name)))
                        .replaceAll(found -> STEP.matcher(found.group(1)).matches() ? "$0" : "$1$2" + ANY);
    }

    /** The name for two sets of jobs with the same pattern: their name if both have the same, and otherwise the pattern. */
    public static @Nullable String merged(@Nullable String one, @Nullable String other, @Nullable String pattern) {
        return Objects.equals(one, other) ? one : pattern;
    }
}
