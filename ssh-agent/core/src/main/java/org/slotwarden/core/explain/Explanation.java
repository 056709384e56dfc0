package org.slotwarden.core.explain;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.report.ReportText;
import org.slotwarden.protocol.text.Printable;

/**
 * What a log shows.
 *
 * @param findings in the order of the log; each has the number of its line, and its host and time if the log gives them
 * @param notes caveats on what the log cannot show, or a note that the log has no findings
 */
public record Explanation(List<Finding> findings, List<String> notes) {
    public static final String LINE = "line";
    public static final String HOST = "host";
    public static final String TIME = "logTime";

    /** Such as "Line 31, wn001, Dec 24 10:02:40". */
    public static String place(Finding finding) {
        return Stream.of(LINE, HOST, TIME)
                .map(finding.evidence()::get)
                .filter(Objects::nonNull)
                .map(String::valueOf)
                .collect(joining(", ", "Line ", ""));
    }

    public String text() {
        StringBuilder text = new StringBuilder();
        for (Finding finding : findings) {
            text.append(Printable.of(place(finding)))
                    .append('\n')
                    .append(ReportText.line(finding))
                    .append('\n');
            if (finding.remedy() != null)
                text.append("  ").append(Printable.of(finding.remedy())).append('\n');
            text.append('\n');
        }
        notes.forEach(note -> text.append("note: ").append(Printable.of(note)).append('\n'));
        return text.toString();
    }
}
