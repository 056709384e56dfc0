package org.slotwarden.app.past;

import static java.util.stream.Collectors.toMap;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.fleet.Fleet;
import org.slotwarden.protocol.model.Frame;
import org.slotwarden.protocol.model.History;
import org.slotwarden.protocol.model.RunRecord;
import org.slotwarden.protocol.model.Usage;
import org.slotwarden.protocol.wire.Request;

/**
 * A stretch of one node's history.
 *
 * @param frames oldest first
 * @param runs by id
 */
public record Stretch(List<Frame> frames, Map<String, RunRecord> runs) {
    private static final int MAX_PAGES = 60;
    /** A run's end and a frame are each timed by their own sample, so the two times can differ slightly. */
    private static final long SLACK_MILLIS = 1000;

    /** @param runId restricts the frames to one run; null for all runs */
    public static CompletableFuture<Stretch> fetch(
            Fleet fleet, String node, long fromMillis, long toMillis, @Nullable String runId) {
        return pages(fleet, node, new Request.GetHistory(0, fromMillis, toMillis, runId), new ArrayList<>(), 1)
                .thenCompose(frames -> fleet.ask(
                                node, id -> new Request.GetRuns(id, fromMillis - 60_000, null), RunRecord[].class)
                        .thenApply(runs -> new Stretch(
                                frames,
                                Arrays.stream(runs).collect(toMap(RunRecord::runId, run -> run, (a, b) -> b)))));
    }

    private static CompletableFuture<List<Frame>> pages(
            Fleet fleet, String node, Request.GetHistory span, List<Frame> frames, int page) {
        return fleet.ask(
                        node,
                        id -> new Request.GetHistory(id, span.fromMillis(), span.toMillis(), span.runId()),
                        History.class)
                .thenCompose(history -> {
                    frames.addAll(history.frames());
                    Long next = history.nextMillis();
                    if (next == null) return CompletableFuture.completedFuture(frames);
                    if (page == MAX_PAGES)
                        return CompletableFuture.failedFuture(
                                new IOException("there is too much of it; choose a shorter time"));
                    return pages(
                            fleet,
                            node,
                            new Request.GetHistory(0, next, span.toMillis(), span.runId()),
                            frames,
                            page + 1);
                });
    }

    /** The last frame at or before the given time. */
    public Optional<Frame> at(long millis) {
        return frames.stream().filter(frame -> frame.atMillis() <= millis).reduce((earlier, later) -> later);
    }

    /** The runs alive at the frame's time. A one-minute frame also lists runs that ended during that minute. */
    public Map<String, Usage> present(Frame frame) {
        Map<String, Usage> present = new LinkedHashMap<>();
        frame.runs().forEach((id, figures) -> {
            RunRecord run = runs.get(id);
            if (run == null || run.end() == null || run.lastSeenMillis() + SLACK_MILLIS >= frame.atMillis())
                present.put(id, usage(figures));
        });
        return present;
    }

    static Usage usage(List<Integer> figures) {
        return new Usage(figure(figures, 0), figure(figures, 1), figure(figures, 3), figure(figures, 2));
    }

    static @Nullable Long figure(List<Integer> figures, int index) {
        return index >= figures.size() || figures.get(index) < 0
                ? null
                : (Long) figures.get(index).longValue();
    }
}
