package org.slotwarden.app.report;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slotwarden.app.capacity.Answer;
import org.slotwarden.app.capacity.Bars;
import org.slotwarden.app.capacity.Capacity;
import org.slotwarden.app.capacity.Days;
import org.slotwarden.app.export.Markdown;
import org.slotwarden.app.fleet.NodeNames;
import org.slotwarden.app.history.Counts;
import org.slotwarden.app.history.Metric;
import org.slotwarden.app.history.PoolHistory;
import org.slotwarden.core.condor.jobs.OwnerNote;
import org.slotwarden.core.sizing.Sizing;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.text.Amounts;
import org.slotwarden.protocol.text.Sizes;

/** A report in words, as Markdown or HTML. */
public final class ReportText {
    private static final DateTimeFormatter TIME =
            DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm 'UTC'").withZone(ZoneOffset.UTC);

    private ReportText() {}

    public static String markdown(String title, Report report) {
        Markdown text = new Markdown().heading(1, title).paragraph(opening(report));
        for (Section section : sections(report)) {
            text.heading(2, section.heading()).paragraph(section.text());
            if (!section.rows().isEmpty()) text.table(section.header(), section.rows());
            Bars chart = section.chart();
            if (chart != null && chart.rows() && !chart.items().isEmpty())
                text.table(
                        List.of("Name", "Never used"),
                        chart.items().stream()
                                .map(item -> List.of(item.label(), item.text()))
                                .toList());
        }
        return text.toString();
    }

    public static String html(String title, Report report) {
        return Html.page(title, opening(report), sections(report));
    }

    private static String time(long millis) {
        return TIME.format(Instant.ofEpochMilli(millis));
    }

    private static String opening(Report report) {
        int answered = report.nodes() - report.silentNodes().size();
        return "From " + time(report.fromMillis()) + " to " + time(report.toMillis()) + ", "
                + Sizes.count((long) answered) + " of " + Amounts.count(report.nodes(), "node") + " answered."
                + (answered == 0
                        ? ""
                        : " They had "
                                + Amounts.count(
                                        report.incidents().stream()
                                                .mapToLong(Report.Incidents::count)
                                                .sum(),
                                        "incident")
                                + ", with "
                                + Sizes.count(report.incidents().stream()
                                        .mapToLong(Report.Incidents::open)
                                        .sum()) + " still open.");
    }

    private static List<Section> sections(Report report) {
        return Stream.of(happenings(report), history(report.history()), capacity(report))
                .flatMap(List::stream)
                .toList();
    }

    private static List<Section> history(PoolHistory history) {
        Counts all = history.over(history.days());
        return List.of(
                Section.table(
                        "Totals",
                        "",
                        List.of(
                                "Figure",
                                "From " + Days.date(history.days().first()) + " to "
                                        + Days.date(history.days().last())),
                        Stream.of(Metric.values()).map(metric -> List.of(metric.title(), metric.text(metric.in(all))))),
                Section.table(
                        "Policy changes",
                        "None is known.",
                        List.of("Change", "Kills a day, before and after", "Holds a day"),
                        history.marks().stream()
                                .map(mark -> mark.comparable()
                                        ? List.of(mark.title(), mark.change(Metric.KILLS), mark.change(Metric.HOLDS))
                                        : List.of(mark.title(), "too early to tell", ""))));
    }

    private static List<Section> happenings(Report report) {
        String none = report.silentNodes().isEmpty()
                ? "None."
                : report.silentNodes().size() == report.nodes() ? "Not known." : "None on the nodes that answered.";
        List<Section> sections = new ArrayList<>(List.of(
                Section.table(
                        "Incidents by cause",
                        none,
                        List.of("Cause", "Severity", "Incidents", "Open", "Nodes", "Latest"),
                        report.incidents().stream()
                                .map(one -> List.of(
                                        FindingKind.find(one.kind())
                                                        .map(FindingKind::title)
                                                        .orElse(one.kind())
                                                + (one.source().isEmpty() ? "" : ", " + one.source()),
                                        one.severity().label(),
                                        Sizes.count(one.count()),
                                        Sizes.count(one.open()),
                                        NodeNames.of(one.nodes()),
                                        one.latest()))),
                Section.table(
                        "Closed nodes",
                        none,
                        List.of("Node", "Since", "Reason"),
                        report.closedNodes().entrySet().stream()
                                .map(one -> List.of(
                                        one.getKey(),
                                        time(one.getValue().sinceMillis()),
                                        one.getValue().reason()))),
                Section.table(
                        "Pending restarts",
                        none,
                        List.of("Node", "Running jobs"),
                        report.pendingRestarts().entrySet().stream()
                                .map(one -> List.of(one.getKey(), Sizes.count((long)
                                        one.getValue().runningJobs())))),
                Section.table(
                        "Unfinished rollouts",
                        "None that this account started on this machine.",
                        List.of("Rollout", "Change", "Started", "State"),
                        report.unfinishedRollouts().stream()
                                .map(one -> List.of(
                                        one.id(),
                                        one.title(),
                                        time(one.startedMillis()),
                                        one.describe(report.toMillis())))),
                Section.table(
                        "Nodes that did not answer",
                        "None.",
                        List.of("Nodes", "Why"),
                        byReason(report.silentNodes()))));
        if (!report.unknowns().isEmpty())
            sections.add(Section.table(
                    "What some nodes could not tell",
                    "",
                    List.of("Nodes", "What and why"),
                    report.unknowns().stream()
                            .collect(groupingBy(
                                    one -> one.what() + ": " + one.why(),
                                    TreeMap::new,
                                    Collectors.mapping(Report.Unknown::node, Collectors.toList())))
                            .entrySet()
                            .stream()
                            .map(one -> List.of(NodeNames.of(one.getValue()), one.getKey()))));

        return sections;
    }

    private static Stream<List<String>> byReason(Map<String, String> problems) {
        return NodeNames.byValue(problems).entrySet().stream()
                .map(one -> List.of(String.join(", ", one.getValue()), one.getKey()));
    }

    private static List<Section> capacity(Report report) {
        Capacity capacity = report.capacity();
        Answer unused = Answer.unused(capacity, Answer.By.OWNER);
        Answer idle = Answer.idleCores(capacity);
        Answer change = Answer.change(capacity);
        List<Section> sections = new ArrayList<>(List.of(
                Section.words(unused.question(), unused.sentence() + " " + capacity.basis(), unused.chart()),
                Section.words(
                        idle.question(),
                        idle.sentence() + (capacity.moreJobs() == null ? "" : " " + Answer.ASSUMPTION),
                        idle.chart()),
                Section.words(change.question(), change.sentence(), change.chart())));
        Answer.overcommit(capacity)
                .ifPresent(gave -> sections.add(Section.words(gave.question(), gave.sentence(), gave.chart())));
        sections.add(Section.table(
                "Best savings",
                "None is known. A class needs " + Sizing.MIN_JOBS + " finished jobs.",
                List.of("Class", "Jobs", "Request", "Advised", "Retries (MiB)", "Saving"),
                report.bestSavings().stream()
                        .map(one -> List.of(
                                OwnerNote.title(one.peaks()),
                                Sizes.count(one.jobs()),
                                Amounts.mib(one.oldRequestMiB()),
                                Amounts.mib(one.requestMiB()),
                                one.retryMiB().stream().map(String::valueOf).collect(joining(", ")),
                                Amounts.memoryTime((double) one.savedMiBSeconds())))));
        return sections;
    }
}
