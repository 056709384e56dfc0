package org.slotwarden.app.hosts;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.slotwarden.protocol.text.BadInputException;

/** Host ranges as Slurm and pdsh write them, {@code wn[001-120,130]}, and as Ansible does, {@code wn[001:120:2]} and {@code rack[a:f]}. */
final class Ranges {
    private static final Pattern WORD = Pattern.compile("(?:[^\\h,;\\[]++|\\[[^]]*+]?)++");
    /** Brackets around an IPv6 address are not a range. */
    private static final Pattern BRACKETS = Pattern.compile("\\[(?![^]]*::|(?:[^]:]*:){7})([^\\[\\]]*)]");

    private static final Pattern NUMBERS = Pattern.compile("(\\d{1,9})(?:[-:](\\d{1,9})(?::([1-9]\\d{0,8}))?)?");
    private static final Pattern LETTERS = Pattern.compile("([a-z])(?:[-:]([a-z]))?");
    private static final int MAX_WORD_CHARS = 100_000;

    private Ranges() {}

    static List<String> words(String text) {
        return WORD.matcher(text)
                .results()
                .map(word -> word.group().replaceFirst("^([\"'])(.*)\\1$", "$2"))
                .toList();
    }

    static List<String> expand(String word) {
        if (word.length() > MAX_WORD_CHARS) throw new BadInputException(Lines.quoted(word) + " is not a host name");
        List<String> names = List.of("");
        Matcher brackets = BRACKETS.matcher(word);
        int end = 0;
        while (brackets.find()) {
            String before = word.substring(end, brackets.start());
            List<String> values = values(brackets.group(1), word);
            if ((long) names.size() * values.size() > Lines.MAX_HOSTS) throw Lines.tooMany();
            if (names.get(0).length() + before.length() > 300)
                throw new BadInputException(Lines.quoted(word) + " is not a host name");
            names = names.stream()
                    .flatMap(name -> values.stream().map(value -> name + before + value))
                    .toList();
            end = brackets.end();
        }
        String rest = word.substring(end);
        // Validate the first name before making up to a hundred thousand copies of a bad one.
        Listed.parse(names.get(0) + rest, null);
        return names.stream().map(name -> name + rest).toList();
    }

    private static List<String> values(String ranges, String word) {
        List<String> values = new ArrayList<>();
        for (String range : ranges.toLowerCase(Locale.ROOT)
                .replaceAll("\\h", "")
                .replace('–', '-')
                .split(",", -1)) {
            Matcher numbers = NUMBERS.matcher(range);
            Matcher letters = LETTERS.matcher(range);
            int before = values.size();
            if (numbers.matches()) {
                long last = Long.parseLong(requireNonNullElse(numbers.group(2), numbers.group(1)));
                long step = Long.parseLong(requireNonNullElse(numbers.group(3), "1"));
                for (long n = Long.parseLong(numbers.group(1));
                        n <= last && values.size() <= Lines.MAX_HOSTS;
                        n += step)
                    values.add("0"
                                    .repeat(Math.max(
                                            0,
                                            numbers.group(1).length()
                                                    - Long.toString(n).length()))
                            + n);
            } else if (letters.matches()) {
                IntStream.rangeClosed(range.charAt(0), range.charAt(range.length() - 1))
                        .forEach(letter -> values.add(Character.toString(letter)));
            }
            if (values.size() > Lines.MAX_HOSTS) throw Lines.tooMany();
            if (values.size() == before)
                throw new BadInputException(Lines.quoted(word) + " has " + Lines.quoted(range)
                        + " where a rising range such as 001-120 should be");
        }
        return values;
    }
}
