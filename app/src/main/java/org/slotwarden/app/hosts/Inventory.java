package org.slotwarden.app.hosts;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** An Ansible inventory in INI form. A host's group is the first that lists it. */
final class Inventory {
    private static final Pattern SECTION =
            Pattern.compile("\\[\\h*([^\\h:\\[\\]]+)(?::(vars|children))?\\h*](?:\\h*;.*)?");
    private static final Pattern LOGIN =
            Pattern.compile("(?:^|\\h)ansible_(?:ssh_)?(host|user|port)\\h*=\\h*[\"']?([^\\h\"']+)");
    private static final Pattern HOST_WITH_VARIABLE = Pattern.compile("[^\\h,;]+\\h+\\w+=.*");

    private Inventory() {}

    static boolean namesGroupsOrLogins(List<String> lines) {
        return lines.stream()
                .map(Lines::withoutComment)
                .anyMatch(line -> SECTION.matcher(line).matches() || line.contains("ansible_"));
    }

    static boolean is(List<String> lines) {
        return lines.stream()
                .map(Lines::withoutComment)
                .anyMatch(line -> SECTION.matcher(line).matches()
                        || HOST_WITH_VARIABLE.matcher(line).matches());
    }

    static void read(List<String> text, Lines lines) {
        Map<String, Map<String, String>> variables = new HashMap<>();
        each(
                text,
                lines,
                "vars",
                (group, line) -> variables
                        .computeIfAbsent(group, unused -> new HashMap<>())
                        .putAll(login(line)));
        Map<String, String> parents = new HashMap<>();
        each(text, lines, "children", (group, child) -> parents.putIfAbsent(child, group));
        Map<String, Map<String, String>> settings = new HashMap<>();
        each(
                text,
                lines,
                "",
                (group, line) -> Ranges.expand(firstWord(line)).forEach(name -> {
                    Map<String, String> own =
                            settings.computeIfAbsent(name.toLowerCase(Locale.ROOT), unused -> new HashMap<>());
                    own.putAll(login(line));
                    Set<String> seen = new HashSet<>();
                    for (String above = group; above != null && seen.add(above); above = parents.get(above))
                        variables.getOrDefault(above, Map.of()).forEach(own::putIfAbsent);
                }));
        each(text, lines, "", (group, line) -> {
            for (String name : Ranges.expand(firstWord(line))) {
                Map<String, String> own = new HashMap<>(variables.getOrDefault("all", Map.of()));
                own.putAll(requireNonNull(settings.get(name.toLowerCase(Locale.ROOT))));
                lines.add(Listed.parse(name, Listed.groupOrNone(group)).with(own));
            }
        });
    }

    /** Calls {@code take} with the group and the text of each line in the sections of one kind. */
    private static void each(List<String> text, Lines lines, String kind, BiConsumer<String, String> take) {
        String group = "ungrouped";
        boolean wanted = kind.isEmpty();
        for (int i = 0; i < text.size(); i++) {
            String line = Lines.withoutComment(text.get(i));
            Matcher section = SECTION.matcher(line);
            if (section.matches()) {
                group = section.group(1);
                wanted = kind.equals(requireNonNullElse(section.group(2), ""));
            } else if (wanted && !line.isEmpty()) {
                String within = group;
                lines.at(i + 1, () -> take.accept(within, line));
            }
        }
    }

    private static String firstWord(String line) {
        return line.split(" ", 2)[0];
    }

    /** Skips template values, which cannot be evaluated here. */
    private static Map<String, String> login(String line) {
        return LOGIN.matcher(line)
                .results()
                .filter(found -> !found.group(2).contains("{{"))
                .collect(toMap(found -> found.group(1), found -> found.group(2), (a, b) -> b));
    }
}
