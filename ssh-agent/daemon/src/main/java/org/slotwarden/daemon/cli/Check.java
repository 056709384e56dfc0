package org.slotwarden.daemon.cli;

import java.io.IOException;
import java.io.PrintWriter;
import java.net.ConnectException;
import java.util.Comparator;
import java.util.List;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.NodeReport;
import org.slotwarden.protocol.model.Severity;
import org.slotwarden.protocol.text.Causes;
import org.slotwarden.protocol.text.Printable;
import org.slotwarden.protocol.text.Sizes;
import org.slotwarden.protocol.wire.Request;

/** The node's state as a Nagios plug-in gives it: one line, and an exit status. */
record Check(int status, String text) {
    static final int UNKNOWN = 3;
    private static final List<String> WORDS = List.of("OK", "WARNING", "CRITICAL", "UNKNOWN");
    private static final long STALE_MILLIS = 120_000;
    private static final int MAX_CHARS = 400;

    static Check ask(Places places) {
        try {
            return of(LocalAgent.ask(places, new Request.GetReport(1), NodeReport.class), System.currentTimeMillis());
        } catch (IOException e) {
            return new Check(e instanceof ConnectException ? 2 : UNKNOWN, words(Causes.of(e)));
        }
    }

    static Check of(NodeReport report, long nowMillis) {
        if (nowMillis - report.atMillis() > STALE_MILLIS)
            return new Check(2, "the agent's last sample is " + Sizes.duration(nowMillis - report.atMillis()) + " old");
        List<Finding> troubles = report.findings().stream()
                .filter(finding -> finding.severity() != Severity.ADVICE)
                .sorted(Comparator.comparing(Finding::severity).reversed())
                .toList();
        long critical = troubles.stream()
                .filter(finding -> finding.severity() == Severity.CRITICAL)
                .count();
        String figures = " | jobs=" + report.slots().size() + " critical=" + critical + " warning="
                + (troubles.size() - critical)
                + (report.memory().availableBytes() == null
                        ? ""
                        : " available=" + report.memory().availableBytes() + "B");
        if (troubles.isEmpty())
            return new Check(
                    0,
                    "no finding above advice; mode " + report.mode()
                            + (report.notes().isEmpty()
                                    ? ""
                                    : ". " + words(report.notes().get(0))) + figures);
        Finding worst = troubles.get(0);
        return new Check(
                critical > 0 ? 2 : 1,
                words(worst.kind() + ": " + worst.summary())
                        + (troubles.size() > 1 ? " (and " + (troubles.size() - 1) + " more)" : "")
                        + figures);
    }

    /** Sanitises text: Nagios reads what follows a "|" as performance data, and a job chooses its processes' names. */
    static String words(String text) {
        String line = Printable.of(text).replace('|', '/');
        return line.length() > MAX_CHARS ? line.substring(0, MAX_CHARS) + "..." : line;
    }

    int print(PrintWriter out) {
        out.println("SLOTWARDEN " + WORDS.get(status) + " - " + text);
        return status;
    }
}
