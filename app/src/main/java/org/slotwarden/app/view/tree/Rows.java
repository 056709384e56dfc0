package org.slotwarden.app.view.tree;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.filter.Subjects;
import org.slotwarden.app.fleet.Hint;
import org.slotwarden.app.fleet.NodeState;
import org.slotwarden.app.fleet.Runs;
import org.slotwarden.app.view.common.Bar;
import org.slotwarden.app.view.common.Kinds;
import org.slotwarden.app.view.common.Widgets;
import org.slotwarden.protocol.model.Figure;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.Limit;
import org.slotwarden.protocol.model.NodeHealth;
import org.slotwarden.protocol.model.NodeSummary;
import org.slotwarden.protocol.model.ProcessReport;
import org.slotwarden.protocol.model.RunStates;
import org.slotwarden.protocol.model.RunSummary;
import org.slotwarden.protocol.model.Severity;
import org.slotwarden.protocol.model.SlotReport;
import org.slotwarden.protocol.model.SubCgroupReport;
import org.slotwarden.protocol.model.Usage;
import org.slotwarden.protocol.text.Amounts;
import org.slotwarden.protocol.text.Sizes;
import org.slotwarden.styles.Tone;

/** Turns the fleet's state into rows. */
public final class Rows {
    private Rows() {}

    public static Row node(NodeState node, long nowMillis) {
        if (node.hint() != null) return hinted(node, node.hint());
        List<Finding> troubles = node.troubles();
        Tone tone = node.stale()
                ? (node.problem() == null ? Tone.MUTED : Tone.WARNING)
                : troubles.isEmpty() ? Tone.MUTED : Widgets.tone(troubles.get(0).severity());
        String state = node.stale()
                ? offline(node, nowMillis)
                : troubles.isEmpty()
                        ? ""
                        : Kinds.title(troubles.get(0).kind())
                                + (troubles.size() > 1 ? " +" + (troubles.size() - 1) : "");
        NodeHealth.Overcommitted claims = node.roster().health().overcommitted();
        if (!node.stale() && claims != null)
            state = (state.isEmpty() ? "" : state + " · ")
                    + String.format(
                            Locale.ROOT, "Overcommitted %.1f×", (double) claims.claimedBytes() / claims.baseBytes());
        String intake = node.closed() ? "Closed" : node.draining() ? "Draining" : "";
        if (node.connected() && !intake.isEmpty()) state = state.isEmpty() ? intake : intake + " · " + state;
        if (node.connected() && (node.agent().missing() || node.agent().outdated()))
            state = (state.isEmpty() ? "" : state + " · ")
                    + (node.agent().missing() ? "No agent: only looking" : "Older agent");
        NodeSummary summary = node.roster().node();
        int jobs = node.roster().runs().size();
        String count = summary == null
                ? ""
                : jobs == 0 && node.roster().health().schedd() != null ? "schedd" : Amounts.count(jobs, "job");
        return new Row(
                Row.Level.NODE,
                List.of(node.name()),
                null,
                node.name(),
                count,
                "",
                figures(node),
                state,
                tone,
                node.stale(),
                summary == null ? "" : summary.mode());
    }

    /** The row of a node known only from the collector. Its state is labelled as the collector's, never as a verdict. */
    private static Row hinted(NodeState node, Hint hint) {
        String state = hint.gone()
                ? "Has left the collector"
                : hint.mode() == null
                        ? "Collector: no health published"
                        : hint.silent()
                                ? "Collector: agent silent"
                                : hint.kinds().isEmpty()
                                        ? "From the collector"
                                        : "Collector: "
                                                + Kinds.title(hint.kinds().get(0))
                                                + (hint.kinds().size() > 1
                                                        ? " +" + (hint.kinds().size() - 1)
                                                        : "");
        Long used = node.usedBytes();
        Long total = node.totalBytes();
        return new Row(
                Row.Level.NODE,
                List.of(node.name()),
                null,
                node.name(),
                hint.jobs() == null || hint.silent() ? "" : Amounts.count(hint.jobs(), "job"),
                "",
                new Row.Figures(
                        used == null || total == null ? null : new Tally().nodeBar(used, total),
                        used,
                        total,
                        null,
                        null,
                        null),
                state,
                hint.trouble() == null ? Tone.MUTED : Widgets.tone(requireNonNull(hint.trouble())),
                false,
                requireNonNullElse(hint.mode(), ""));
    }

    private static Row.Figures figures(NodeState node) {
        if (node.roster().node() == null) return Row.Figures.UNKNOWN;
        Tally jobs = new Tally();
        for (Usage usage : node.roster().usage().values()) jobs.add(usage, null);
        Long used = node.usedBytes();
        Long total = node.totalBytes();
        return new Row.Figures(
                total == null || used == null ? null : jobs.nodeBar(used, total),
                used,
                total,
                jobs.cacheBytes(),
                jobs.swapBytes(),
                jobs.declared());
    }

    public static String offline(NodeState node, long nowMillis) {
        if (node.problem() == null) return "Connecting…";
        if (node.agent().missing() && node.heardMillis() == 0) return "No agent: " + node.problem();
        return (node.heardMillis() == 0
                        ? "Not connected: "
                        : "Lost " + Sizes.duration(nowMillis - node.heardMillis()) + " ago: ")
                + node.problem();
    }

    /** Disconnected nodes are left out of the sums. */
    static Row nodeGroup(String name, List<Row> nodes) {
        List<Row> live = nodes.stream().filter(node -> !node.stale()).toList();
        Bar bar = live.stream()
                .map(Row::bar)
                .filter(Objects::nonNull)
                .reduce(Bar::plus)
                .orElse(null);
        Row.Figures figures = new Row.Figures(
                bar,
                sum(live, Row.Figures::usedBytes),
                sum(live, Row.Figures::limitBytes),
                sumOfAll(live, Row.Figures::cacheBytes),
                sumOfAll(live, Row.Figures::swapBytes),
                Figure.collect(figure -> live.stream()
                        .map(row -> figure.in(row.figures().declared()))
                        .reduce(0L, (one, other) -> Row.Figures.combine(figure, one, other))));
        List<Tone> troubles = nodes.stream()
                .map(Row::tone)
                .filter(tone -> tone.compareTo(Tone.WARNING) >= 0)
                .toList();
        return new Row(
                Row.Level.GROUP,
                nodes.stream().map(Row::node).toList(),
                null,
                name + " (" + nodes.size() + ")",
                "",
                "",
                figures,
                troubles.isEmpty() ? "" : troubles.size() + " in trouble",
                troubles.stream().max(Comparator.naturalOrder()).orElse(Tone.MUTED),
                live.isEmpty(),
                "");
    }

    /** Null if any row's figure is unknown, so that an idle node's zero is not shown as the whole group's total. */
    private static @Nullable Long sumOfAll(List<Row> rows, Function<Row.Figures, @Nullable Long> part) {
        return rows.stream().map(Row::figures).map(part).anyMatch(Objects::isNull) ? null : sum(rows, part);
    }

    private static @Nullable Long sum(List<Row> rows, Function<Row.Figures, @Nullable Long> part) {
        return rows.stream()
                .map(Row::figures)
                .map(part)
                .filter(Objects::nonNull)
                .reduce(Long::sum)
                .orElse(null);
    }

    /** For the jobs of one owner, accounting group or schedd. */
    static Row jobGroup(String name, List<Subjects.OfRun> runs) {
        Tally sum = new Tally();
        Set<String> nodes = new LinkedHashSet<>();
        Tone worst = Tone.MUTED;
        int troubled = 0;
        for (Subjects.OfRun one : runs) {
            nodes.add(one.node().name());
            if (one.node().stale()) continue;
            sum.add(one.node().usage(one.run().runId()), Runs.limitBytes(one.run()));
            List<Finding> findings = one.node().findings(one.run().runId());
            if (findings.isEmpty() || findings.get(0).severity() == Severity.ADVICE) continue;
            troubled++;
            worst = Collections.max(List.of(worst, Widgets.tone(findings.get(0).severity())));
        }
        return new Row(
                Row.Level.GROUP,
                List.copyOf(nodes),
                null,
                name,
                Amounts.count(runs.size(), "job"),
                "",
                sum.ofJobs(),
                troubled == 0 ? "" : troubled + " in trouble",
                worst,
                false,
                "");
    }

    /** @param apart whether the row is shown without its node's row, and so must name the node */
    public static Row slot(NodeState node, RunSummary run, boolean apart) {
        Usage usage = node.slotDetail(run.runId()).map(SlotReport::usage).orElseGet(() -> node.usage(run.runId()));
        Tally own = new Tally();
        own.add(usage, Runs.limitBytes(run));
        Optional<Finding> worst = node.findings(run.runId()).stream().findFirst();
        String state = switch (run.state()) {
            case RunStates.HOLDING -> "Being held";
            case RunStates.REQUEUEING -> "Being requeued";
            case RunStates.FROZEN -> "Frozen";
            case RunStates.PARKED -> "Parked";
            default ->
                worst.map(finding -> Kinds.title(finding.kind()))
                        .orElse(run.state().equals(RunStates.RUNNING) ? "" : run.state());
        };
        return new Row(
                Row.Level.SLOT,
                List.of(node.name()),
                run,
                apart ? node.name() + " " + run.slot() : run.slot(),
                requireNonNullElse(run.jobId(), "?"),
                Runs.shortOwner(run.owner()),
                own.ofJobs(),
                state,
                state.isEmpty()
                        ? Tone.MUTED
                        : worst.map(finding -> Widgets.tone(finding.severity())).orElse(Tone.WARNING),
                node.stale(),
                "");
    }

    static Row subCgroup(NodeState node, RunSummary run, SubCgroupReport cgroup) {
        Limit limit = cgroup.limit();
        Long used = cgroup.usedBytes();
        Bar bar = used == null
                ? null
                : Bar.ofRun(
                        used,
                        0,
                        requireNonNullElse(cgroup.swapBytes(), 0L),
                        requireNonNullElse(cgroup.cacheBytes(), 0L),
                        limit != null && limit.finite() ? limit.bytes() : 0);
        return new Row(
                Row.Level.SUB_CGROUP,
                List.of(node.name()),
                run,
                cgroup.path().substring(cgroup.path().lastIndexOf('/') + 1),
                "cgroup",
                "",
                new Row.Figures(
                        bar, used, limit == null ? null : limit.bytes(), cgroup.cacheBytes(), cgroup.swapBytes(), null),
                "",
                Tone.MUTED,
                node.stale(),
                "");
    }

    static Row process(NodeState node, RunSummary run, ProcessReport process) {
        return new Row(
                Row.Level.PROCESS,
                List.of(node.name()),
                run,
                process.name(),
                "pid " + process.pid(),
                Amounts.count(process.threadCount(), "thread"),
                new Row.Figures(null, process.residentBytes(), null, null, null, null),
                process.state() + (process.waitChannel() == null ? "" : "  " + process.waitChannel()),
                process.state().equals("D") ? Tone.WARNING : Tone.MUTED,
                node.stale(),
                "");
    }
}
