package org.slotwarden.daemon.history;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.slotwarden.daemon.files.FileStore;
import org.slotwarden.daemon.files.SegmentedLog;
import org.slotwarden.daemon.watch.Sampler;
import org.slotwarden.protocol.model.Frame;
import org.slotwarden.protocol.model.History;

/**
 * The node's memory over time: every sample of the last five minutes, every sample around an incident, and before that
 * a frame a minute. The sampler adds frames, any thread may call {@link #keepAround}, and the history lane does the I/O.
 */
final class FrameLog {
    static final int COARSE_MIB = 32;
    static final int FINE_MIB = 24;
    static final long COARSE_MILLIS = 60_000;
    /** With more runs than this, frames are further apart, so that a day still fits. */
    private static final int RUNS_PER_MINUTE = 350;

    private static final long RECENT_MILLIS = 300_000;
    private static final int MAX_RECENT = 200;
    private static final long BEFORE_MILLIS = 120_000;
    private static final long AFTER_MILLIS = 30_000;
    private static final int MAX_POINTS_PER_REPLY = 20_000;

    private final SegmentedLog<Frame> coarse;
    private final SegmentedLog<Frame> fine;
    private final Deque<PackedFrame> recent = new ArrayDeque<>();
    private final Set<PackedFrame> toKeep = new LinkedHashSet<>();
    private final Map<String, int[]> gathered = new LinkedHashMap<>();
    private long keepUntilMillis;
    private @Nullable PackedFrame lastKept;
    private @Nullable PackedFrame lastGathered;
    private int minutes;

    FrameLog(FileStore store) {
        coarse = new SegmentedLog<>(store, "minutes", COARSE_MIB, Frame.class, Frame::atMillis);
        fine = new SegmentedLog<>(store, "moments", FINE_MIB, Frame.class, Frame::atMillis);
    }

    synchronized @Nullable PackedFrame last() {
        return recent.peekLast();
    }

    synchronized void add(PackedFrame moment) {
        recent.add(moment);
        while (recent.size() > MAX_RECENT || moment.atMillis - recent.getFirst().atMillis > RECENT_MILLIS)
            recent.remove();
        if (moment.atMillis <= keepUntilMillis && keepUntilMillis - moment.atMillis <= AFTER_MILLIS) keep(moment);
    }

    synchronized void keepAround(long atMillis) {
        keepUntilMillis = atMillis + AFTER_MILLIS;
        for (PackedFrame moment : after(lastKept))
            if (atMillis - moment.atMillis <= BEFORE_MILLIS + Sampler.PERIOD_MILLIS) keep(moment);
    }

    private void keep(PackedFrame moment) {
        if (toKeep.size() < MAX_RECENT) toKeep.add(moment);
        lastKept = moment;
    }

    /** The frames after this one, or all if null. Goes by order, not by time, since the clock may have been set. */
    private synchronized List<PackedFrame> after(@Nullable PackedFrame moment) {
        List<PackedFrame> all = new ArrayList<>(recent);
        return all.subList(all.indexOf(moment) + 1, all.size());
    }

    void writeKept() throws IOException {
        List<PackedFrame> moments;
        synchronized (this) {
            moments = List.copyOf(toKeep);
            toKeep.clear();
        }
        for (PackedFrame moment : moments) fine.add(moment.atMillis, moment.frame());
        fine.flush();
    }

    /** A coarse frame has every run seen since the previous coarse frame, with the run's last figures and its peak. */
    void writeMinute() throws IOException {
        for (PackedFrame moment : after(lastGathered)) {
            for (int i = 0; i < moment.runIds.size(); i++) {
                gathered.merge(moment.runIds.get(i), moment.figures(i), (before, now) -> {
                    now[PackedFrame.PEAK] = Math.max(now[PackedFrame.PEAK], before[PackedFrame.PEAK]);
                    return now;
                });
            }
            lastGathered = moment;
        }
        if (lastGathered == null || ++minutes * RUNS_PER_MINUTE < lastGathered.runIds.size()) return;
        Frame frame = lastGathered.frame(gathered);
        gathered.clear();
        minutes = 0;
        coarse.add(frame.atMillis(), frame);
        coarse.flush();
    }

    /** The longest possible gap between this frame and the next while the agent runs. */
    static long spacingMillis(Frame frame) {
        return (1 + frame.runs().size() / RUNS_PER_MINUTE) * COARSE_MILLIS + COARSE_MILLIS / 2;
    }

    History read(long fromMillis, long toMillis, @Nullable String runId) throws IOException {
        Page page = new Page(fromMillis, toMillis, runId);
        coarse.read(fromMillis, toMillis, page::offer);
        fine.read(fromMillis, toMillis, page::offer);
        for (PackedFrame moment : after(null))
            if (moment.atMillis >= fromMillis && moment.atMillis <= toMillis && !page.offer(moment.frame())) break;
        return new History(List.copyOf(page.frames.values()), page.nextMillis);
    }

    /** The earliest frames of a time span, as many as fit a reply. */
    private static final class Page {
        final NavigableMap<Long, Frame> frames = new TreeMap<>();

        @Nullable
        Long nextMillis;

        private final long fromMillis;
        private final long toMillis;
        private final @Nullable String runId;
        private int points;

        Page(long fromMillis, long toMillis, @Nullable String runId) {
            this.fromMillis = fromMillis;
            this.toMillis = toMillis;
            this.runId = runId;
        }

        /** Returns whether a later frame could still be of use. */
        boolean offer(Frame whole) {
            if (nextMillis != null && whole.atMillis() >= nextMillis) return false;
            List<Integer> own = runId == null ? null : whole.runs().get(runId);
            if (whole.atMillis() < fromMillis || whole.atMillis() > toMillis || (runId != null && own == null))
                return true;
            Frame frame = own == null
                    ? whole
                    : new Frame(
                            whole.atMillis(),
                            whole.availableMiB(),
                            whole.outsideMiB(),
                            whole.pressurePercent(),
                            whole.servicesMiB(),
                            Map.of(runId, own),
                            whole.heldJobs());
            if (frames.putIfAbsent(frame.atMillis(), frame) == null) points += weight(frame);
            while (points > MAX_POINTS_PER_REPLY && frames.size() > 1) {
                Frame last = frames.pollLastEntry().getValue();
                points -= weight(last);
                nextMillis = last.atMillis();
            }
            return true;
        }

        private static int weight(Frame frame) {
            return 4 + frame.runs().size();
        }
    }
}
