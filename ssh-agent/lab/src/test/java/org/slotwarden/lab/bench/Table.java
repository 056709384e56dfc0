package org.slotwarden.lab.bench;

import static java.util.stream.Collectors.joining;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/** Prints results as they come. */
public final class Table {
    private Table() {}

    public static void header(String... titles) {
        System.out.println();
        row((Object[]) titles);
        System.out.println("|---".repeat(titles.length) + "|");
    }

    public static void row(Object... cells) {
        System.out.println(Arrays.stream(cells)
                .map(cell ->
                        cell instanceof Double number ? String.format(Locale.ROOT, "%.2f", number) : cell.toString())
                .collect(joining(" | ", "| ", " |")));
    }

    public static void target(String target, boolean met) {
        System.out.println((met ? "met: " : "MISSED: ") + target);
    }

    /** By nearest rank. */
    public static long percentile(List<Long> values, int percent) {
        return values.stream().sorted().toList().get(Math.max(0, (values.size() * percent + 99) / 100 - 1));
    }

    /** Such as "4 held for OOM, 1 running". */
    static String tally(List<String> outcomes) {
        Map<String, Integer> counts = new TreeMap<>();
        outcomes.forEach(outcome -> counts.merge(outcome, 1, Integer::sum));
        return counts.entrySet().stream()
                .map(count -> count.getValue() + " " + count.getKey())
                .collect(joining(", "));
    }
}
