package org.slotwarden.app.hosts;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slotwarden.protocol.text.BadInputException;

/** A file in the form of /etc/hosts: on each line an address, a host's name, and perhaps more names for it. */
final class EtcHosts {
    private static final String ADDRESS = "\\d{1,3}(?:\\.\\d{1,3}){3}|(?=\\S*:\\S*:)[\\p{XDigit}:.]+(?:%\\S+)?";
    private static final Pattern LINE = Pattern.compile("(" + ADDRESS + ") +([\\w.-]*[A-Za-z][\\w.-]*)(?: [\\w. -]*)?");
    /** Loopback, unspecified, broadcast and multicast addresses. */
    private static final Pattern NO_HOST =
            Pattern.compile("(?i)127\\..*|0\\.0\\.0\\.0|255\\.255\\.255\\.255|[0:]+1?|fe00::0?|ff\\p{XDigit}{2}:.*");

    private static final Pattern LOCAL_NAME = Pattern.compile("(?i)localhost[46]?(\\..*)?|ip6-.*");

    private EtcHosts() {}

    /** More than half of the lines must match, since a plain list may also have a line with an address and a name. */
    static boolean is(List<String> text) {
        List<String> lines = text.stream()
                .map(Lines::withoutComment)
                .filter(line -> !line.isEmpty())
                .toList();
        return lines.stream().filter(LINE.asMatchPredicate()).count() * 2 > lines.size();
    }

    static void read(List<String> text, Lines lines) {
        for (int i = 0; i < text.size(); i++) {
            String line = Lines.withoutComment(text.get(i));
            if (line.isEmpty() || line.matches(ADDRESS)) continue;
            lines.at(i + 1, () -> {
                Matcher fields = LINE.matcher(line);
                if (!fields.matches())
                    throw new BadInputException("expected an address and a host's names, as in /etc/hosts");
                if (!NO_HOST.matcher(fields.group(1)).matches()
                        && !LOCAL_NAME.matcher(fields.group(2)).matches())
                    lines.add(Listed.parse(fields.group(2), null));
            });
        }
    }
}
