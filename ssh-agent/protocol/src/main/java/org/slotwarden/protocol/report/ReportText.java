package org.slotwarden.protocol.report;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.NodeHealth;
import org.slotwarden.protocol.model.NodeReport;
import org.slotwarden.protocol.model.ScheddReport;
import org.slotwarden.protocol.model.SlotReport;
import org.slotwarden.protocol.text.Printable;
import org.slotwarden.protocol.text.Sizes;

/** A node's report as plain text, the same from {@code inspect} and from {@code status}. */
public final class ReportText {
    private ReportText() {}

    public static String of(NodeReport report) {
        StringBuilder text = new StringBuilder();
        text.append("%s  cgroup %s  %s available of %s%s\n"
                .formatted(
                        Printable.of(report.host()),
                        report.cgroupVersion() == null ? "unknown" : "v" + report.cgroupVersion(),
                        Sizes.brief(report.memory().availableBytes()),
                        Sizes.brief(report.memory().totalBytes()),
                        report.mode() == null ? "" : "  Slotwarden mode " + Printable.of(report.mode())));
        text.append(report.slots().isEmpty() ? "No slot runs a job.\n" : table(report.slots()));
        if (report.health() != null) text.append(health(report.health()));
        for (Finding finding : report.findings()) {
            text.append('\n').append(line(finding)).append('\n');
            if (finding.remedy() != null)
                text.append("  ").append(Printable.of(finding.remedy())).append('\n');
        }
        report.notes()
                .forEach(
                        note -> text.append("note: ").append(Printable.of(note)).append('\n'));
        return text.toString();
    }

    private static String health(NodeHealth health) {
        StringBuilder text = new StringBuilder();
        if (health.closed() != null)
            text.append("Closed to new jobs: " + Printable.of(health.closed().reason()) + "\n");
        ScheddReport schedd = health.schedd();
        if (schedd != null)
            text.append("Schedd: %s held, %s idle, %s running; queue log %s; %s resident; %d query workers\n"
                    .formatted(
                            Sizes.count(schedd.heldJobs()),
                            Sizes.count(schedd.idleJobs()),
                            Sizes.count(schedd.runningJobs()),
                            Sizes.brief(schedd.queueLogBytes()),
                            Sizes.brief(schedd.residentBytes()),
                            schedd.workers()));
        return text.toString();
    }

    public static String line(Finding finding) {
        return Printable.of(finding.severity().label() + " " + finding.kind()
                + (finding.slot() == null ? "" : " " + finding.slot()) + ": " + finding.summary());
    }

    private static String table(List<SlotReport> slots) {
        List<List<String>> rows = new ArrayList<>();
        rows.add(List.of("SLOT", "JOB", "OWNER", "STATE", "PROVISIONED", "USED", "CACHE", "SWAP"));
        for (SlotReport slot : slots) {
            rows.add(List.of(
                    Printable.of(slot.name()),
                    Printable.of(slot.jobId()),
                    Printable.of(slot.owner()),
                    Printable.of(slot.state()),
                    Sizes.brief(slot.provisionedBytes()),
                    (Boolean.TRUE.equals(slot.approximate()) ? "~" : "") + Sizes.brief(slot.usedBytes()),
                    Sizes.brief(slot.cacheBytes()),
                    Sizes.brief(slot.swapBytes())));
        }
        StringJoiner format = new StringJoiner("  ", "", "\n");
        for (int i = 0; i < rows.get(0).size(); i++) {
            int column = i;
            int width = rows.stream()
                    .mapToInt(row -> row.get(column).length())
                    .max()
                    .orElseThrow();
            format.add((column < 4 ? "%-" : "%") + width + "s");
        }
        return rows.stream()
                .map(row -> format.toString().formatted(row.toArray()))
                .collect(joining());
    }
}
