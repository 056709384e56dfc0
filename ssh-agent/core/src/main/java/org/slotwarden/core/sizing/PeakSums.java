package org.slotwarden.core.sizing;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import org.slotwarden.protocol.model.ClassPeaks;
import org.slotwarden.protocol.model.ClassPeaks.Bin;

/**
 * Sorts jobs, or histograms of them, into classes. A class is one step of a workflow: one owner's jobs that request the same memory
 * and cores, and whose {@link JobNames} match. When there are too many bins, the classes with fewest jobs are dropped.
 */
public final class PeakSums {
    /** 64 TiB, which is more than any node has. */
    public static final long MAX_MIB = 1L << 26;

    private static final int MAX_BINS = 150_000;

    /** @param retried whether the jobs got this request only after they had run out of a smaller one */
    private record Key(
            @Nullable String owner,
            @Nullable String group,
            @Nullable String pattern,
            int cores,
            long requestMiB,
            boolean retried) {
        Key with(@Nullable String name, long mib) {
            return new Key(owner, group, name, cores, mib, false);
        }
    }

    private final Map<Key, ClassSum> classes = new LinkedHashMap<>();
    private final int maxBins;
    private int bins;
    private long droppedJobs;

    public PeakSums() {
        this(MAX_BINS);
    }

    public PeakSums(int maxBins) {
        this.maxBins = maxBins;
    }

    /** Rounds up by at most a 256th. */
    public static long roundMiB(long mib) {
        long step = Math.max(1, Long.highestOneBit(mib) / 256);
        return (mib + step - 1) / step * step;
    }

    public void add(ClassPeaks jobs) {
        add(jobs, false);
    }

    /** Invalid bins are skipped. */
    public void add(ClassPeaks jobs, boolean retried) {
        String pattern = JobNames.pattern(jobs.name());
        for (Bin bin : jobs.bins()) {
            if (bin.jobs() < 1
                    || bin.seconds() < 0
                    || bin.requestMiB() < 1
                    || Math.max(bin.requestMiB(), bin.peakMiB()) > MAX_MIB) continue;
            ClassSum sum = classes.computeIfAbsent(
                    new Key(
                            jobs.owner(),
                            jobs.accountingGroup(),
                            pattern,
                            requireNonNullElse(jobs.cores(), 1),
                            bin.requestMiB(),
                            retried),
                    unused -> new ClassSum(jobs));
            bins -= sum.binCount();
            sum.add(
                    jobs,
                    List.of(new Bin(
                            bin.requestMiB(),
                            roundMiB(Math.max(1, bin.peakMiB())),
                            bin.stopped(),
                            bin.jobs(),
                            bin.seconds())),
                    pattern);
            bins += sum.binCount();
            if (bins > maxBins) dropSmallest();
        }
    }

    private void dropSmallest() {
        for (Key key : classes.keySet().stream()
                .sorted(Comparator.comparingLong(
                        one -> requireNonNull(classes.get(one)).jobs()))
                .toList()) {
            if (bins <= maxBins / 2) return;
            ClassSum dropped = requireNonNull(classes.remove(key));
            bins -= dropped.binCount();
            droppedJobs += dropped.jobs();
        }
    }

    public long droppedJobs() {
        return droppedJobs;
    }

    public List<ClassPeaks> result() {
        Map<Key, NavigableSet<Long>> requests = new HashMap<>();
        for (Key key : classes.keySet())
            if (!key.retried())
                requests.computeIfAbsent(key.with(key.pattern(), 0), unused -> new TreeSet<>())
                        .add(key.requestMiB());
        Map<Key, ClassSum> byFirstRequest = new LinkedHashMap<>();
        classes.forEach((key, sum) -> {
            // Count retried jobs under their first request, or that class would seem to need less than it does.
            NavigableSet<Long> first = key.retried() ? requests.get(key.with(key.pattern(), 0)) : null;
            long mib = requireNonNullElse(first == null ? null : first.floor(key.requestMiB()), key.requestMiB());
            merge(byFirstRequest, key.with(key.pattern(), mib), sum);
        });
        Map<Key, ClassSum> merged = new LinkedHashMap<>();
        byFirstRequest.forEach((key, sum) -> merge(
                merged,
                sum.jobs() < Sizing.MIN_JOBS ? key.with(JobNames.loosePattern(key.pattern()), key.requestMiB()) : key,
                sum));
        return merged.values().stream().map(ClassSum::result).toList();
    }

    private static void merge(Map<Key, ClassSum> into, Key key, ClassSum sum) {
        ClassPeaks jobs = sum.result();
        into.computeIfAbsent(key, unused -> new ClassSum(jobs))
                .add(
                        jobs,
                        jobs.bins().stream()
                                .map(bin -> new Bin(
                                        key.requestMiB(), bin.peakMiB(), bin.stopped(), bin.jobs(), bin.seconds()))
                                .toList(),
                        key.pattern());
    }
}
