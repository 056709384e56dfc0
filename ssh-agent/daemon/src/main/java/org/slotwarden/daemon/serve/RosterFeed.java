package org.slotwarden.daemon.serve;

import static java.util.Objects.requireNonNullElse;
import static org.slotwarden.protocol.text.Sizes.MIB;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.capacity.NodeCapacity;
import org.slotwarden.core.run.Run;
import org.slotwarden.core.sample.Job;
import org.slotwarden.core.sample.SlotMemory;
import org.slotwarden.daemon.watch.Sampler;
import org.slotwarden.daemon.watch.Snapshot;
import org.slotwarden.protocol.model.Figure;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.NodeMemory;
import org.slotwarden.protocol.model.NodeSummary;
import org.slotwarden.protocol.model.RunSummary;
import org.slotwarden.protocol.model.Usage;
import org.slotwarden.protocol.wire.AgentMessage;
import org.slotwarden.protocol.wire.Roster;
import org.slotwarden.protocol.wire.Wire;

/** Remembers what one client has been told, and gives it only what has changed enough to matter. */
final class RosterFeed {
    /** A finding's text has figures that change with every sample. */
    private static final long FINDINGS_REFRESH_MILLIS = 30_000;

    /** The smallest change of a count or a percentage that is sent, so that flicker is ignored. */
    private static final long LEAST_STEP = 2;

    private static final long LEAST_SECONDS = 30;
    private static final long LEAST_CENTICORES = 10;

    private Roster told = Roster.EMPTY;
    private long findingsToldMillis;
    private long toldMillis;

    /** Null if there is nothing to say and no heartbeat is due. */
    AgentMessage.@Nullable Summary next(Snapshot snapshot, long nowMillis) {
        List<RunSummary> runs = new ArrayList<>();
        Map<String, Usage> usage = new LinkedHashMap<>();
        Set<String> ended = new LinkedHashSet<>(told.runs().keySet());
        for (Run run : snapshot.runs()) {
            ended.remove(run.id());
            RunSummary summary = summary(run, snapshot);
            Usage used = usage(run, snapshot);
            boolean changed = !summary.equals(told.runs().get(run.id()));
            if (changed) runs.add(summary);
            if (changed || moved(told.usage().getOrDefault(run.id(), Usage.UNKNOWN), used, run))
                usage.put(run.id(), used);
        }
        NodeMemory memory = snapshot.node().memory();
        NodeCapacity capacity = snapshot.capacity();
        NodeSummary node = new NodeSummary(
                snapshot.facts().cgroupVersion(),
                snapshot.mode(),
                snapshot.policy().revision(),
                memory.totalBytes(),
                memory.availableBytes(),
                snapshot.notes(),
                memory.pressurePercent(),
                capacity == null ? null : capacity.offeredCores(),
                capacity == null ? null : capacity.claimedCores());
        boolean full = told.node() == null;
        boolean nodeChanged = told.node() == null || moved(told.node(), node);
        boolean findingsChanged = !outline(told.findings()).equals(outline(snapshot.findings()))
                || (nowMillis - findingsToldMillis >= FINDINGS_REFRESH_MILLIS
                        && !told.findings().equals(snapshot.findings()));
        boolean healthChanged = !snapshot.health().equals(told.health());
        boolean news = healthChanged || nodeChanged || findingsChanged || !usage.isEmpty() || !ended.isEmpty();
        if (!news && nowMillis - toldMillis < Wire.HEARTBEAT_MILLIS - Sampler.PERIOD_MILLIS) return null;
        AgentMessage.Summary summary = new AgentMessage.Summary(
                snapshot.atMillis(),
                full,
                nodeChanged ? node : null,
                runs.isEmpty() ? null : runs,
                usage.isEmpty() ? null : usage,
                ended.isEmpty() ? null : List.copyOf(ended),
                findingsChanged ? snapshot.findings() : null,
                healthChanged ? snapshot.health() : null);
        told = told.apply(summary);
        toldMillis = nowMillis;
        if (findingsChanged) findingsToldMillis = nowMillis;
        return summary;
    }

    private static RunSummary summary(Run run, Snapshot snapshot) {
        Job job = run.job();
        return job == null
                ? new RunSummary(run.id(), run.slot(), null, null, null, null, null, null, snapshot.state(run), null)
                : new RunSummary(
                        run.id(),
                        run.slot(),
                        job.id(),
                        job.globalId(),
                        job.owner(),
                        job.accountingGroup(),
                        job.provisionedBytes(),
                        snapshot.limits().get(run.id()),
                        snapshot.state(run),
                        run.estimate() == null ? null : true);
    }

    private static Usage usage(Run run, Snapshot snapshot) {
        SlotMemory memory = run.shownMemory();
        return Usage.ofBytes(
                memory.privateBytes(),
                memory.sharedBytes(),
                memory.cacheBytes(),
                memory.swapBytes(),
                snapshot.figures(run));
    }

    /** Whether usage changed enough to send: by 2% of the provisioned memory, or by a tenth for cache and non-size figures. */
    private static boolean moved(Usage before, Usage now, Run run) {
        long step = Math.max(1, requireNonNullElse(run.provisionedBytes(), 0L) / MIB / 50);
        for (Figure figure : Figure.values()) {
            long value = figure.in(now.figures());
            long least = Math.max(
                    switch (figure.unit()) {
                        case BYTES -> step * MIB;
                        case SECONDS_LEFT -> LEAST_SECONDS;
                        case CENTICORES -> LEAST_CENTICORES;
                        case COUNT, PERCENT -> LEAST_STEP;
                    },
                    figure == Figure.LOCKED ? 0 : value / 10);
            long was = figure.in(before.figures());
            if (moved(was, value, least) || (figure != Figure.LOCKED && (was == 0) != (value == 0))) return true;
        }
        return moved(before.privateMiB(), now.privateMiB(), step)
                || moved(before.sharedMiB(), now.sharedMiB(), step)
                || moved(before.swapMiB(), now.swapMiB(), step)
                || moved(
                        before.cacheMiB(), now.cacheMiB(), Math.max(step, requireNonNullElse(now.cacheMiB(), 0L) / 10));
    }

    private static boolean moved(NodeSummary before, NodeSummary now) {
        return before.policyRevision() != now.policyRevision()
                || !before.notes().equals(now.notes())
                || moved(before.cores(), now.cores(), 1)
                || moved(before.claimedCores(), now.claimedCores(), 1)
                || moved(whole(before.pressurePercent()), whole(now.pressurePercent()), 1)
                || moved(
                        before.availableBytes(),
                        now.availableBytes(),
                        Math.max(1, requireNonNullElse(now.totalBytes(), 0L) / 100));
    }

    private static @Nullable Long whole(@Nullable Double percent) {
        return percent == null ? null : Math.round(percent);
    }

    private static boolean moved(@Nullable Long before, @Nullable Long now, long step) {
        return (before == null || now == null) ? !Objects.equals(before, now) : Math.abs(now - before) >= step;
    }

    private static List<String> outline(List<Finding> findings) {
        return findings.stream()
                .map(finding -> finding.incident() + " " + finding.severity() + finding.fix() + finding.acknowledged())
                .toList();
    }
}
