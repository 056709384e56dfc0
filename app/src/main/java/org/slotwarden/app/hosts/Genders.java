package org.slotwarden.app.hosts;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.slotwarden.protocol.text.BadInputException;

/** A genders file: on each line some hosts, a space, and their attributes. A host's group is its first plain attribute. */
final class Genders {
    private static final Pattern LINE = Pattern.compile("(\\S+)(?: +(\\S+))?");

    private Genders() {}

    static boolean isNamed(String source) {
        return source.matches("(?i)(.*[/\\\\])?[^/\\\\]*genders[^/\\\\]*");
    }

    /** "wn1 wn2" could also be a plain list, so this needs a genders file name, or an attribute that does not look like a host. */
    static boolean is(List<String> text, String source) {
        List<String[]> lines = text.stream()
                .map(Lines::withoutComment)
                .filter(line -> !line.isEmpty())
                .map(line -> line.split(" +", -1))
                .toList();
        if (isNamed(source)) return true;
        if (Inventory.namesGroupsOrLogins(text)
                || lines.stream()
                        .anyMatch(fields -> fields.length > 2 || (fields.length == 2 && fields[0].matches(".*[,;]"))))
            return false;
        List<String[]> pairs =
                lines.stream().filter(fields -> fields.length == 2).toList();
        return pairs.stream()
                        .anyMatch(fields -> !PlainList.isWord(fields[0])
                                && Stream.of(fields[1].split(",", -1))
                                        .anyMatch(word -> PlainList.isWord(word) || word.contains("=")))
                || pairs.stream().map(fields -> fields[1]).distinct().count()
                        < pairs.stream().map(List::of).distinct().count();
    }

    static void read(List<String> text, Lines lines) {
        for (int i = 0; i < text.size(); i++) {
            String line = Lines.withoutComment(text.get(i));
            if (line.isEmpty()) continue;
            lines.at(i + 1, () -> {
                Matcher fields = LINE.matcher(line.replaceAll(" *, *", ","));
                if (!fields.matches())
                    throw new BadInputException("expected hosts, a space, and attributes with commas between them");
                lines.addAll(
                        fields.group(1),
                        Stream.of(requireNonNullElse(fields.group(2), "").split(",", -1))
                                .filter(attribute -> !attribute.isEmpty()
                                        && !attribute.contains("=")
                                        && Listed.groupOrNone(attribute) != null)
                                .findFirst()
                                .orElse(null));
            });
        }
    }
}
