package org.slotwarden.core.cache;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.finding.Evidence;
import org.slotwarden.core.run.Run;
import org.slotwarden.core.sample.SlotCgroup;
import org.slotwarden.core.view.NodeView;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.model.Limit;
import org.slotwarden.protocol.model.NodeMemory;
import org.slotwarden.protocol.text.Sizes;

/** Detects a job that keeps rereading file pages that its kernel limit evicted from the cache, while the node has room. */
public final class CacheStarved {
    private static final long WINDOW_MILLIS = 300_000;

    private record Reading(long atMillis, long bytes, long limitBytes, long oomKills) {}

    private final Map<String, Deque<Reading>> readings = new HashMap<>();
    private final boolean fromStart;

    /** @param fromStart whether to count rereads since the run began, which is necessary when there is only one sample */
    public CacheStarved(boolean fromStart) {
        this.fromStart = fromStart;
    }

    public List<Finding> update(NodeView view, Function<SlotCgroup, @Nullable Long> rereadBytes, long nowMillis) {
        List<Finding> findings = new ArrayList<>();
        Set<String> nearLimit = new HashSet<>();
        for (Run run : view.runs()) {
            Limit limit = run.status().limits().memory();
            Long charged = run.memory().chargedBytes();
            if (run.cgroup() == null
                    || limit == null
                    || run.starter() == null
                    || run.status().frozen()
                    || !limit.finite()
                    || limit.bytes() < Sizes.MIB // No slot is so small: such a limit is there to kill.
                    || charged == null
                    || charged < limit.bytes() * 0.9) continue;
            Long total = rereadBytes.apply(run.cgroup());
            if (total == null) continue;
            nearLimit.add(run.id());
            Deque<Reading> past = readings.computeIfAbsent(run.id(), id -> new ArrayDeque<>());
            long kills = requireNonNullElse(run.status().oomKills(), 0L);
            past.add(new Reading(nowMillis, total, limit.bytes(), kills));
            // Rereads under a higher limit, or before an OOM kill, say nothing about the current limit.
            past.removeIf(reading -> nowMillis - reading.atMillis() > WINDOW_MILLIS
                    || reading.limitBytes() > limit.bytes()
                    || reading.oomKills() != kills);
            long reread = total - (fromStart && kills == 0 ? 0 : past.getFirst().bytes());
            NodeMemory node = view.sample().memory();
            long available = requireNonNullElse(node.availableBytes(), 0L);
            if (reread >= limit.bytes()
                    && available >= Math.max(limit.bytes(), requireNonNullElse(node.totalBytes(), 0L) / 10))
                findings.add(finding(run, limit.bytes(), reread, available));
        }
        readings.keySet().retainAll(nearLimit);
        return findings;
    }

    private static Finding finding(Run run, long limitBytes, long rereadBytes, long availableBytes) {
        return run.finding(
                FindingKind.JOB_CACHE_STARVED,
                run.subject() + " has read " + Sizes.mib(rereadBytes) + " again that its kernel limit of "
                        + Sizes.mib(limitBytes) + " threw out of the cache, while the node has "
                        + Sizes.brief(availableBytes) + " available.",
                "Slotwarden's soft and hard modes let cache use what the node has spare. Without them, the owner can request more.",
                new Evidence()
                        .with("rereadBytes", rereadBytes)
                        .with("kernelLimitBytes", limitBytes)
                        .with("availableBytes", availableBytes)
                        .build());
    }
}
