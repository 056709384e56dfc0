package org.slotwarden.app.past;

import static org.slotwarden.protocol.text.Sizes.MIB;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.fleet.NodeState;
import org.slotwarden.protocol.model.Frame;
import org.slotwarden.protocol.model.RunRecord;

/**
 * What a chart draws.
 *
 * @param points oldest first
 * @param limitBytes a run's last limit, or a node's memory
 */
public record Series(List<Point> points, @Nullable Long limitBytes, boolean wholeNode) {
    public static final Series EMPTY = new Series(List.of(), null, false);

    /** @param runId null for the whole node */
    public static Series of(Stretch stretch, NodeState node, @Nullable String runId) {
        if (runId == null) {
            Long total = node.totalBytes();
            return new Series(
                    stretch.frames().stream()
                            .map(frame -> Point.ofNode(
                                    frame.atMillis(),
                                    stretch.present(frame).values(),
                                    total == null || frame.availableMiB() == null
                                            ? null
                                            : total / MIB - frame.availableMiB(),
                                    frame.heldJobs()))
                            .toList(),
                    total,
                    true);
        }
        RunRecord run = stretch.runs().get(runId);
        long endMillis = run == null || run.end() == null ? Long.MAX_VALUE : run.lastSeenMillis();
        List<Point> points = new ArrayList<>();
        for (Frame frame : stretch.frames()) {
            List<Integer> figures = frame.runs().get(runId);
            // A one-minute frame can be later than the run's end, so move the point back to the end.
            if (figures != null)
                Point.ofRun(Math.min(frame.atMillis(), endMillis), Stretch.usage(figures), Stretch.figure(figures, 4))
                        .ifPresent(points::add);
        }
        return new Series(
                points,
                run == null ? null : run.limitBytes() != null ? run.limitBytes() : run.provisionedBytes(),
                false);
    }

    /** Appends a later point, and drops the points before {@code fromMillis}. */
    public Series then(Point point, long fromMillis, @Nullable Long limitNow) {
        if (!points.isEmpty()
                && point.atMillis() <= points.get(points.size() - 1).atMillis()) return this;
        return new Series(
                Stream.concat(points.stream().dropWhile(old -> old.atMillis() < fromMillis), Stream.of(point))
                        .toList(),
                limitNow,
                wholeNode);
    }

    /** Only the points that have a count of held jobs. */
    public Series withHeldJobs() {
        return new Series(
                points.stream().filter(point -> point.heldJobs() != null).toList(), null, wholeNode);
    }
}
