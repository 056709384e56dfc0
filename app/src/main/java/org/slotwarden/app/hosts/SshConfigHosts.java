package org.slotwarden.app.hosts;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The hosts that an ssh configuration names without wildcards, with the user and port from their own blocks. */
final class SshConfigHosts {
    private static final Pattern LINE = Pattern.compile("(\\w+)(?: *= *| +)(.+)");
    private static final Pattern KEYWORD = Pattern.compile(
            "(?i)(HostName|User|Port|Proxy(Jump|Command)|Identit\\w+|Forward\\w+|Control\\w+|ServerAlive\\w+|StrictHostKeyChecking|Include|Match)[ =].*");
    private static final Set<String> LOGIN = Set.of("user", "port");

    private record Block(int line, List<String> names, Map<String, String> login) {}

    private SshConfigHosts() {}

    /** A "Host" line is not enough: a spreadsheet can begin with "Host Name", or with "Host", a tab and "Rack". */
    static boolean is(List<String> text) {
        List<String> lines = text.stream()
                .map(Lines::withoutComment)
                .filter(line -> !line.isEmpty())
                .toList();
        Predicate<String> host = line -> line.matches("(?i)Host[ =].*");
        return lines.stream().anyMatch(host)
                && (lines.stream().allMatch(host)
                        || lines.stream().skip(1).anyMatch(KEYWORD.asMatchPredicate())
                        || KEYWORD.matcher(lines.get(0)).matches()
                        || lines.stream().anyMatch(line -> line.matches("(?i)Host [^,;]*[\\d*][^,;]*")));
    }

    static void read(List<String> text, Lines lines) {
        List<Block> blocks = new ArrayList<>(List.of(new Block(0, List.of(), new HashMap<>())));
        for (int i = 0; i < text.size(); i++) {
            String line = Lines.withoutComment(text.get(i));
            if (line.isEmpty()) continue;
            Matcher setting = LINE.matcher(line);
            if (!setting.matches()) throw lines.error(i + 1, Lines.quoted(line) + " is not a setting of ssh's");
            String keyword = setting.group(1).toLowerCase(Locale.ROOT);
            String value = setting.group(2).replace("\"", "");
            if (keyword.equals("host") || keyword.equals("match"))
                blocks.add(new Block(
                        i + 1, keyword.equals("host") ? List.of(value.split(" +", -1)) : List.of(), new HashMap<>()));
            else if (LOGIN.contains(keyword))
                blocks.get(blocks.size() - 1).login().putIfAbsent(keyword, value);
        }
        // HostName is left to ssh, which looks up a host's settings by the name in the Host line.
        for (Block block : blocks)
            for (String name : block.names())
                if (!name.matches(".*[*?!].*"))
                    lines.at(
                            block.line(),
                            () -> lines.add(Listed.parse(name, null).with(block.login())));
    }
}
