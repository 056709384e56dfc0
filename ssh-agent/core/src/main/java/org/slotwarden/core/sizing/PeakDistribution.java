package org.slotwarden.core.sizing;

import java.util.Comparator;
import java.util.List;
import org.slotwarden.protocol.model.ClassPeaks.Bin;

/** Predicts the peaks of a class's next jobs: like the observed peaks, but with some chance of exceeding them all. */
final class PeakDistribution {
    /** The share of future jobs assumed to differ from the observed jobs, however many were observed. */
    private static final double CHANGED_SHARE = 0.01;

    /** Tail exponent: a job that exceeds a size exceeds k times that size with probability k^-tail. */
    private static final double WIDE_TAIL = 2;

    private static final double NARROW_TAIL = 100;

    private final long[] peaksMiB;
    private final double[] jobsFrom;
    private final double[] secondsFrom;
    private final List<Bin> stopped;
    private final double jobs;
    private final double meanSeconds;
    private final long largestMiB;
    private final double tail;

    /** @param bins must include at least one job that finished */
    PeakDistribution(List<Bin> bins) {
        List<Bin> finished = bins.stream()
                .filter(bin -> !bin.stopped())
                .sorted(Comparator.comparingLong(Bin::peakMiB))
                .toList();
        stopped = bins.stream().filter(Bin::stopped).toList();
        peaksMiB = finished.stream().mapToLong(Bin::peakMiB).toArray();
        jobsFrom = new double[peaksMiB.length + 1];
        secondsFrom = new double[peaksMiB.length + 1];
        for (int i = peaksMiB.length - 1; i >= 0; i--) {
            Bin bin = finished.get(i);
            jobsFrom[i] = jobsFrom[i + 1] + bin.jobs();
            secondsFrom[i] = secondsFrom[i + 1] + Math.max(bin.jobs(), bin.seconds());
        }
        jobs = bins.stream().mapToLong(Bin::jobs).sum();
        meanSeconds = secondsFrom[0] / jobsFrom[0];
        largestMiB = peaksMiB[peaksMiB.length - 1];
        int median = 0;
        while (jobsFrom[median + 1] > jobsFrom[0] / 2) median++;
        // Peaks that lie close together are not likely to be exceeded by much.
        tail = Math.max(WIDE_TAIL, Math.min(NARROW_TAIL, 2 / Math.log((double) largestMiB / peaksMiB[median])));
    }

    double jobs() {
        return jobs;
    }

    /** The share of jobs that would not fit. */
    double shareOver(long mib) {
        return over(jobsFrom[firstOver(mib)], mib);
    }

    /** Like {@link #shareOver}, weighted by run time. A stopped job's run was cut short, so the mean run time is used. */
    private double timeShareOver(long mib) {
        return over(secondsFrom[firstOver(mib)] / meanSeconds, mib);
    }

    /** After n jobs, the next job is the largest so far with probability 1 / (n + 1). */
    private double over(double finishedJobs, long mib) {
        double over = finishedJobs + chanceOver(largestMiB, mib, tail);
        for (Bin bin : stopped) over += bin.jobs() * chanceOver(bin.peakMiB(), mib, WIDE_TAIL);
        return over / (jobs + 1) + CHANGED_SHARE * chanceOver(largestMiB, mib, WIDE_TAIL);
    }

    private static double chanceOver(long exceededMiB, long mib, double tail) {
        return mib <= exceededMiB ? 1 : Math.pow((double) exceededMiB / mib, tail);
    }

    private int firstOver(long mib) {
        int low = 0;
        for (int high = peaksMiB.length; low < high; ) {
            int middle = (low + high) / 2;
            if (peaksMiB[middle] > mib) high = middle;
            else low = middle + 1;
        }
        return low;
    }

    /** The expected cost of the same number of jobs again, if each try holds its size for the job's whole run time. */
    double chargeMiBSeconds(List<Long> triesMiB) {
        double mib = triesMiB.get(0);
        for (int i = 1; i < triesMiB.size(); i++) mib += triesMiB.get(i) * timeShareOver(triesMiB.get(i - 1));
        return mib * jobs * meanSeconds;
    }
}
