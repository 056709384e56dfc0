package org.slotwarden.app.view.tree;

import static java.util.Objects.requireNonNullElse;
import static org.slotwarden.protocol.text.Sizes.MIB;

import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.fleet.NodeState;
import org.slotwarden.app.view.common.Bar;
import org.slotwarden.app.view.common.Kinds;
import org.slotwarden.app.view.common.Widgets;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.NodeSummary;
import org.slotwarden.protocol.model.ProcessReport;
import org.slotwarden.protocol.model.RunStates;
import org.slotwarden.protocol.model.RunSummary;
import org.slotwarden.protocol.model.Severity;
import org.slotwarden.protocol.model.SlotReport;
import org.slotwarden.protocol.model.Usage;
import org.slotwarden.protocol.text.Sizes;
import org.slotwarden.styles.Tone;

/** Turns the fleet's state into rows. */
public final class Rows {
    private Rows() {}

    public static Row node(NodeState node, long nowMillis) {
        NodeSummary summary = node.roster().node();
        List<Finding> findings = node.findings(null).stream()
                .filter(finding -> finding.severity() != Severity.ADVICE)
                .toList();
        Tone tone = !node.connected()
                ? (node.problem() == null ? Tone.MUTED : Tone.WARNING)
                : findings.isEmpty() ? Tone.MUTED : Widgets.tone(findings.get(0).severity());
        String state = !node.connected()
                ? offline(node, nowMillis)
                : findings.isEmpty()
                        ? ""
                        : Kinds.title(findings.get(0).kind())
                                + (findings.size() > 1 ? " +" + (findings.size() - 1) : "");
        if (node.connected() && node.roster().health().closed() != null)
            state = state.isEmpty() ? "Closed" : "Closed · " + state;
        if (summary == null)
            return new Row(
                    Row.Level.NODE,
                    node.name(),
                    null,
                    node.name(),
                    node.name(),
                    "",
                    "",
                    null,
                    "",
                    "",
                    "",
                    state,
                    tone,
                    true,
                    "");
        Collection<Usage> usage = node.roster().usage().values();
        long own = sum(usage, Usage::privateMiB);
        long shared = sum(usage, Usage::sharedMiB);
        long cache = sum(usage, Usage::cacheMiB);
        Long total = summary.totalBytes();
        Long used = total == null || summary.availableBytes() == null ? null : total - summary.availableBytes();
        Bar bar = total == null || used == null
                ? null
                : new Bar(own, shared, 0, Math.max(0, used - own - shared), cache, 0, Math.max(1, total));
        return new Row(
                Row.Level.NODE,
                node.name(),
                null,
                node.name(),
                node.name(),
                node.roster().runs().isEmpty() && node.roster().health().schedd() != null
                        ? "schedd"
                        : Widgets.count(node.roster().runs().size(), "job"),
                "",
                bar,
                Sizes.brief(used),
                Sizes.brief(total),
                Sizes.brief(!usage.isEmpty() && usage.stream().allMatch(one -> one.cacheMiB() == null) ? null : cache),
                state,
                tone,
                !node.connected(),
                summary.mode());
    }

    public static String offline(NodeState node, long nowMillis) {
        if (node.problem() == null) return "Connecting…";
        return (node.heardMillis() == 0
                        ? "Not connected: "
                        : "Lost " + Sizes.duration(nowMillis - node.heardMillis()) + " ago: ")
                + node.problem();
    }

    public static Row slot(NodeState node, RunSummary run, @Nullable SlotReport exact) {
        Usage usage = node.roster().usage().getOrDefault(run.runId(), Usage.UNKNOWN);
        Long own = exact != null ? exact.privateBytes() : bytes(usage.privateMiB());
        Long shared = exact != null ? exact.sharedBytes() : bytes(usage.sharedMiB());
        Long cache = exact != null ? exact.cacheBytes() : bytes(usage.cacheMiB());
        Long swap = exact != null ? exact.swapBytes() : bytes(usage.swapMiB());
        Long limit = run.limitBytes() != null ? run.limitBytes() : run.provisionedBytes();
        Bar bar = own == null || shared == null
                ? null
                : Bar.ofRun(
                        own,
                        shared,
                        requireNonNullElse(swap, 0L),
                        requireNonNullElse(cache, 0L),
                        requireNonNullElse(limit, 0L));
        Optional<Finding> worst = node.findings(run.runId()).stream().findFirst();
        String state = switch (run.state()) {
            case RunStates.HOLDING -> "Being held";
            case RunStates.REQUEUEING -> "Being requeued";
            case RunStates.FROZEN -> "Frozen";
            default ->
                worst.map(finding -> Kinds.title(finding.kind()))
                        .orElse(run.state().equals(RunStates.RUNNING) ? "" : run.state());
        };
        return new Row(
                Row.Level.SLOT,
                node.name(),
                run.runId(),
                run.runId(),
                run.slot(),
                requireNonNullElse(run.jobId(), "?"),
                Widgets.shortOwner(run.owner()),
                bar,
                (Boolean.TRUE.equals(run.approximate()) ? "~" : "")
                        + Sizes.brief(own == null || shared == null ? null : own + shared),
                Sizes.brief(limit),
                Sizes.brief(cache),
                state,
                worst.map(finding -> Widgets.tone(finding.severity())).orElse(Tone.WARNING),
                !node.connected(),
                "");
    }

    static Row process(NodeState node, String runId, ProcessReport process) {
        String state = process.state() + (process.waitChannel() == null ? "" : "  " + process.waitChannel());
        return new Row(
                Row.Level.PROCESS,
                node.name(),
                runId,
                Integer.toString(process.pid()),
                process.name(),
                "pid " + process.pid(),
                Widgets.count(process.threadCount(), "thread"),
                null,
                Sizes.brief(process.residentBytes()),
                "",
                "",
                state,
                process.state().equals("D") ? Tone.WARNING : Tone.MUTED,
                !node.connected(),
                "");
    }

    private static long sum(Collection<Usage> usage, Function<Usage, @Nullable Long> part) {
        return usage.stream()
                        .mapToLong(one -> requireNonNullElse(part.apply(one), 0L))
                        .sum()
                * MIB;
    }

    private static @Nullable Long bytes(@Nullable Long mib) {
        return mib == null ? null : mib * MIB;
    }
}
