package org.slotwarden.app.past;

import static java.util.Objects.requireNonNullElse;
import static org.slotwarden.protocol.text.Sizes.MIB;

import java.util.Collection;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.fleet.NodeState;
import org.slotwarden.protocol.model.NodeReport;
import org.slotwarden.protocol.model.ScheddReport;
import org.slotwarden.protocol.model.SlotReport;
import org.slotwarden.protocol.model.Usage;

/**
 * The memory of a run or of a node at one moment. Null is unknown.
 *
 * @param outsideMiB for a node: in use, but not by jobs
 * @param peakMiB for a run: the highest used + swap since the previous point
 * @param heldJobs for a node with a schedd
 */
public record Point(
        long atMillis,
        long privateMiB,
        long sharedMiB,
        @Nullable Long swapMiB,
        @Nullable Long outsideMiB,
        @Nullable Long cacheMiB,
        @Nullable Long peakMiB,
        @Nullable Long heldJobs) {
    public static Optional<Point> ofRun(long atMillis, Usage usage, @Nullable Long peakMiB) {
        return usage.privateMiB() == null || usage.sharedMiB() == null
                ? Optional.empty()
                : Optional.of(new Point(
                        atMillis,
                        usage.privateMiB(),
                        usage.sharedMiB(),
                        usage.swapMiB(),
                        null,
                        usage.cacheMiB(),
                        peakMiB,
                        null));
    }

    /** Swap is left out, since the chart compares the stacked layers with the node's physical memory. */
    public static Point ofNode(long atMillis, Collection<Usage> runs, @Nullable Long usedMiB, @Nullable Long heldJobs) {
        long own = 0;
        long shared = 0;
        long cache = 0;
        for (Usage usage : runs) {
            own += requireNonNullElse(usage.privateMiB(), 0L);
            shared += requireNonNullElse(usage.sharedMiB(), 0L);
            cache += requireNonNullElse(usage.cacheMiB(), 0L);
        }
        return new Point(
                atMillis,
                own,
                shared,
                null,
                usedMiB == null ? null : Math.max(0, usedMiB - own - shared),
                cache,
                null,
                heldJobs);
    }

    /**
     * From the node's latest report.
     *
     * @param runId null for the whole node
     */
    public static Optional<Point> now(NodeState node, @Nullable String runId) {
        NodeReport report = node.detail();
        if (report == null) return Optional.empty();
        if (runId != null) return node.slotDetail(runId).flatMap(slot -> ofRun(report.atMillis(), slot.usage(), null));
        ScheddReport schedd = node.roster().health().schedd();
        Long total = report.memory().totalBytes();
        Long available = report.memory().availableBytes();
        return Optional.of(ofNode(
                report.atMillis(),
                report.slots().stream().map(SlotReport::usage).toList(),
                total == null || available == null ? null : (total - available) / MIB,
                schedd == null ? null : schedd.heldJobs()));
    }

    /** Private, shared, swap, outside jobs and cache, in the order in which they stack. */
    public long[] layersMiB() {
        return new long[] {
            privateMiB,
            sharedMiB,
            requireNonNullElse(swapMiB, 0L),
            requireNonNullElse(outsideMiB, 0L),
            requireNonNullElse(cacheMiB, 0L)
        };
    }
}
