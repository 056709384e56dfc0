package org.slotwarden.core.capacity;

import static org.slotwarden.protocol.text.Sizes.MIB;

import java.util.List;
import java.util.Set;
import org.slotwarden.core.sizing.PeakSums;
import org.slotwarden.protocol.model.ClassPeaks;
import org.slotwarden.protocol.model.ClassPeaks.Bin;
import org.slotwarden.protocol.model.RunRecord;

/** Sorts a node's ended runs into a histogram of peaks for each class of job. */
public final class PeakHistograms {
    private static final int MAX_BINS = 10_000;

    private final PeakSums sums = new PeakSums(MAX_BINS);

    /** Skips a run that was requeued or whose end was not seen, since such a run may not have reached its peak. */
    public void add(RunRecord run) {
        Long request = run.provisionedBytes();
        Long peak = run.peakBytes();
        if (request == null
                || peak == null
                || run.end() == null
                || !Set.of("left", "held", "oom-killed").contains(run.end())) return;
        // A job stopped well below its request was not stopped for exceeding the request. A site's own rules act only
        // close to the request, hence the higher threshold for "left".
        boolean left = run.end().equals("left");
        boolean stopped = !left || Boolean.FALSE.equals(run.succeeded());
        if (stopped && peak < request * (left ? 0.95 : 0.8)) return;
        Bin bin = new Bin(
                request / MIB,
                ClassPeaks.binMiB((Math.max(peak, stopped ? request : 1) + MIB - 1) / MIB),
                stopped,
                1,
                Math.max(0, run.lastSeenMillis() - run.startMillis()) / 1000);
        sums.add(new ClassPeaks(
                run.owner(),
                run.accountingGroup(),
                run.name(),
                List.of(bin),
                run.cpus(),
                run.startMillis(),
                run.startMillis(),
                run.cacheBytes() == null ? null : run.cacheBytes() / MIB,
                run.starved()));
    }

    public List<ClassPeaks> result() {
        return sums.result();
    }
}
