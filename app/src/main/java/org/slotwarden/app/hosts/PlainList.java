package org.slotwarden.app.hosts;

import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.slotwarden.protocol.text.BadInputException;

/** A list of names and ranges. Any word could be a host name, so input that looks like another kind of file is refused. */
final class PlainList {
    private PlainList() {}

    static void read(List<String> text, Lines lines) {
        Set<String> seen = new HashSet<>();
        for (int i = 0; i < text.size(); i++) {
            String line = Lines.withoutComment(text.get(i));
            List<String> words = Ranges.words(line);
            lines.at(i + 1, () -> {
                lines.addAll(line, null);
                if (words.size() < 2 || !line.replaceAll("\\[[^]]*]", "0").matches(".*[^ ,;] +[^ ,;].*")) return;
                for (String word : words)
                    if (isWord(word) && !seen.add(word.toLowerCase(Locale.ROOT)))
                        throw new BadInputException(
                                Lines.quoted(word)
                                        + " comes again and again, so it is not a host, and this is not a kind of list that Slotwarden knows");
                if (words.size() == 2 && isWord(words.get(0)) && !isWord(words.get(1)))
                    throw new BadInputException(Lines.quoted(words.get(0))
                            + " may be a keyword and not a host; if both are hosts, put a comma between them");
            });
        }
    }

    /** Most hosts have a digit or a domain in their names, and most keywords have neither. */
    static boolean isWord(String name) {
        return name.matches("[\\p{L}_-]+");
    }
}
