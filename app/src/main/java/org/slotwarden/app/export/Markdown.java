package org.slotwarden.app.export;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slotwarden.protocol.text.Printable;

/** Builds Markdown. All text is escaped, so that it cannot become a link, image, mention or markup. */
public final class Markdown {
    /** A word, or one of the characters that cannot stand in a code span within a table. */
    private static final Pattern PIECE = Pattern.compile("[^ `|\\\\]+|[`|\\\\]");

    private final StringBuilder text = new StringBuilder();

    public Markdown heading(int level, String words) {
        return block("#".repeat(level) + " " + escape(words));
    }

    public Markdown paragraph(String words) {
        return words.isBlank() ? this : block(escape(words.strip()).replaceFirst("^(\\d*)([-+=.)])", "$1\\\\$2"));
    }

    public Markdown table(Map<String, String> facts) {
        return block("| | |\n|---|---|\n"
                + facts.entrySet().stream()
                        .map(fact -> "| " + escape(fact.getKey()) + " | " + escape(fact.getValue()) + " |")
                        .collect(joining("\n")));
    }

    public Markdown table(List<String> header, List<List<String>> rows) {
        return block(row(header) + "\n" + "|---".repeat(header.size()) + "|\n"
                + rows.stream().map(Markdown::row).collect(joining("\n")));
    }

    private static String row(List<String> cells) {
        return cells.stream().map(Markdown::escape).collect(joining(" | ", "| ", " |"));
    }

    private Markdown block(String block) {
        text.append(text.isEmpty() ? "" : "\n").append(block).append('\n');
        return this;
    }

    /** A backslash does not stop a code host from making a mention or link, so words that look like either go in code spans. */
    private static String escape(String words) {
        return PIECE.matcher(Printable.of(words))
                .replaceAll(piece -> Matcher.quoteReplacement(
                        piece.group().matches("(?i).*(@|://|www\\.).*")
                                ? "`" + piece.group() + "`"
                                : piece.group().replaceAll("[\\\\`*_\\[\\]<>#|~&!$]", "\\\\$0")))
                // An escaped backtick next to a code span's delimiter would lengthen the delimiter.
                .replace("``", "` `");
    }

    @Override
    public String toString() {
        return text.toString();
    }
}
