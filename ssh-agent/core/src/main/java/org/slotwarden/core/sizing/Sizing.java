package org.slotwarden.core.sizing;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.DoubleStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slotwarden.protocol.model.ClassPeaks;
import org.slotwarden.protocol.model.ClassPeaks.Bin;

/**
 * Advises the requests that waste least. Each retry has a price on top of its memory, and the price is raised until few jobs are
 * retried. So retries go to the classes where they save most, and small classes get headroom, which costs little.
 */
public final class Sizing {
    /** With fewer finished jobs, a class gets no advice. */
    public static final int MIN_JOBS = 20;

    /** HTCondor rounds a request up to a multiple of this by default. */
    private static final long STEP_MIB = 128;

    private static final double RETRIED_SHARE = 0.03;
    private static final double RETRIED_SHARE_OF_A_CLASS = 0.15;

    /** The price of a retry, in multiples of what the mean job uses. */
    private static final double LOWEST_PRICE = 0.3;

    private static final double HIGHEST_PRICE = 20;

    /** Advice that saves a smaller share than this is not worth an owner's time. */
    private static final double LEAST_SAVING = 0.02;

    /** Smaller cache allowances are dropped: they would only push a request into HTCondor's next rounding step. */
    private static final long LEAST_CACHE_MIB = 8;

    private record Choice(List<Long> triesMiB, double chargeMiBSeconds, double retriedJobs) {}

    private Sizing() {}

    /**
     * Largest saving first. Omits a class that needs no change, or whose owner has since changed the request.
     *
     * @param all from {@link PeakSums}
     */
    public static List<Advice> advise(List<ClassPeaks> all) {
        Map<List<@Nullable Object>, List<ClassPeaks>> byStep = all.stream().collect(groupingBy(Sizing::step));
        List<ClassPeaks> classes = all.stream()
                .filter(one -> finished(one).mapToLong(Bin::jobs).sum() >= MIN_JOBS)
                .filter(one -> requireNonNull(byStep.get(step(one))).stream().noneMatch(other -> replaces(other, one)))
                .toList();
        List<List<Choice>> choices =
                classes.stream().map(one -> choices(one.bins())).toList();
        double jobs = classes.stream().mapToLong(Sizing::jobs).sum();
        double meanMiBSeconds = classes.stream()
                        .flatMap(Sizing::finished)
                        .mapToDouble(bin -> (double) bin.peakMiB() * Math.max(bin.jobs(), bin.seconds()))
                        .sum()
                / jobs;
        List<Choice> chosen = List.of();
        for (double price = LOWEST_PRICE; price <= HIGHEST_PRICE; price *= 1.25) {
            double retryMiBSeconds = price * meanMiBSeconds;
            Comparator<Choice> cost = Comparator.comparingDouble(
                    choice -> choice.chargeMiBSeconds() + retryMiBSeconds * choice.retriedJobs());
            chosen = choices.stream().map(some -> Collections.min(some, cost)).toList();
            if (chosen.stream().mapToDouble(Choice::retriedJobs).sum() <= RETRIED_SHARE * jobs) break;
        }
        List<Advice> advice = new ArrayList<>();
        for (int i = 0; i < classes.size(); i++)
            advice.add(advice(classes.get(i), chosen.get(i).triesMiB()));
        advice.removeIf(one -> !worthGiving(one));
        advice.sort(Comparator.comparingLong(Advice::savedMiBSeconds).reversed());
        return List.copyOf(advice);
    }

    private static List<@Nullable Object> step(ClassPeaks peaks) {
        return Arrays.asList(peaks.owner(), JobNames.pattern(peaks.name()), peaks.cores());
    }

    /** Whether the same kind of job came later with another request, and the older request has hardly been used since. */
    private static boolean replaces(ClassPeaks newer, ClassPeaks older) {
        Long from = newer.firstMillis();
        Long to = newer.lastMillis();
        Long olderFrom = older.firstMillis();
        Long olderTo = older.lastMillis();
        if (from == null || to == null || olderFrom == null || olderTo == null || from <= olderFrom || to <= olderTo)
            return false;
        double ratio = meanPeakMiB(newer) / meanPeakMiB(older);
        return olderTo - from <= (to - from) / 4 && jobs(newer) >= 3 && ratio > 0.5 && ratio < 2;
    }

    private static double meanPeakMiB(ClassPeaks peaks) {
        return peaks.bins().stream()
                        .mapToDouble(bin -> (double) bin.peakMiB() * bin.jobs())
                        .sum()
                / jobs(peaks);
    }

    /** More is advised only to jobs that have needed more. Less is not advised to jobs that lack cache already. */
    private static boolean worthGiving(Advice advice) {
        long old = advice.oldRequestMiB();
        if (advice.requestMiB() > old)
            return advice.peaks().bins().stream().anyMatch(bin -> bin.stopped() || bin.peakMiB() > old);
        return advice.peaks().starved() == null
                && advice.savedMiBSeconds() > LEAST_SAVING * advice.requestedMiBSeconds()
                && steps(advice.requestMiB()) < steps(old);
    }

    private static long steps(long mib) {
        return (mib + STEP_MIB - 1) / STEP_MIB;
    }

    /** Includes jobs that were stopped for memory. */
    public static long jobs(ClassPeaks peaks) {
        return peaks.bins().stream().mapToLong(Bin::jobs).sum();
    }

    private static Stream<Bin> finished(ClassPeaks peaks) {
        return peaks.bins().stream().filter(bin -> !bin.stopped());
    }

    /** Each request worth trying, with its best retries. */
    private static List<Choice> choices(List<Bin> bins) {
        PeakDistribution next = new PeakDistribution(bins);
        long largest = bins.stream().mapToLong(Bin::peakMiB).max().orElseThrow();
        // Do not advise more than the old request unless jobs have needed more.
        long enough = bins.stream()
                .mapToLong(bin -> Math.max(bin.requestMiB(), bin.peakMiB() * (bin.stopped() ? 3 : 1)))
                .max()
                .orElseThrow();
        long most = Math.max(STEP_MIB, Math.min(enough, 3 * largest));
        long last = bins.stream()
                .mapToLong(bin -> Math.max(bin.requestMiB(), bin.peakMiB()) * (bin.stopped() ? 4 : 3) / 2)
                .max()
                .orElseThrow();
        // A job that is known to need more than the request gets all that it needs at its first retry.
        long known = bins.stream()
                .mapToLong(bin -> bin.stopped() ? bin.peakMiB() * 3 / 2 : bin.peakMiB())
                .max()
                .orElseThrow();
        return LongStream.concat(bins.stream().mapToLong(Bin::peakMiB), headroom(largest))
                .map(mib -> Math.max(STEP_MIB, Math.min(most, rounded(mib))))
                .distinct()
                .filter(mib -> mib == most || next.shareOver(mib) <= RETRIED_SHARE_OF_A_CLASS)
                .mapToObj(mib -> DoubleStream.of(1.25, 1.5, 2)
                        .mapToObj(firstStep -> tries(
                                mib, Math.max(mib * firstStep, (double) known), rounded(Math.max(last, mib * 3 / 2))))
                        .map(tries ->
                                new Choice(tries, next.chargeMiBSeconds(tries), next.shareOver(mib) * next.jobs()))
                        .min(Comparator.comparingDouble(Choice::chargeMiBSeconds))
                        .orElseThrow())
                .toList();
    }

    /** Rounds up to HTCondor's step where that adds at most 1/32, and more finely for smaller sizes. */
    private static long rounded(long mib) {
        return mib < 32 * STEP_MIB ? PeakSums.roundMiB(mib) : (mib + STEP_MIB - 1) / STEP_MIB * STEP_MIB;
    }

    /** Candidate sizes above the largest peak: closely spaced at first, and up to over three times that peak. */
    private static LongStream headroom(long largestMiB) {
        return DoubleStream.iterate(1.0 / 256, share -> share < 2.6, share -> share * 1.25)
                .mapToLong(share -> (long) Math.ceil(largestMiB * (1 + share)));
    }

    /** Each retry after the first doubles the size, so a job of any size needs few tries. */
    private static List<Long> tries(long requestMiB, double firstRetryMiB, long lastMiB) {
        List<Long> tries = new ArrayList<>(List.of(requestMiB));
        for (double mib = firstRetryMiB; mib * 1.15 < lastMiB; mib *= 2) tries.add(rounded((long) mib));
        tries.add(lastMiB);
        return tries;
    }

    /** Caps the room left for page cache, because files that are read once need little cache. */
    private static Advice advice(ClassPeaks peaks, List<Long> withoutCacheMiB) {
        long filesMiB = requireNonNullElse(peaks.cacheMiB(), 0L);
        long cacheMiB =
                filesMiB < LEAST_CACHE_MIB ? 0 : Math.min(filesMiB, Math.max(STEP_MIB, withoutCacheMiB.get(0) / 4));
        List<Long> triesMiB =
                withoutCacheMiB.stream().map(mib -> mib + cacheMiB).toList();
        long requested = 0;
        long charged = 0;
        long retried = 0;
        for (Bin bin : peaks.bins()) {

            if (bin.peakMiB() + (bin.stopped() ? 1 : 0) > triesMiB.get(0)) retried += bin.jobs();
            if (bin.stopped()) continue;
            requested += bin.requestMiB() * bin.seconds();
            for (long mib : triesMiB) {
                charged += mib * bin.seconds();
                if (mib >= bin.peakMiB()) break;
            }
        }
        return new Advice(
                peaks,
                jobs(peaks),
                triesMiB.get(0),
                List.copyOf(triesMiB.subList(1, triesMiB.size())),
                peaks.bins().get(0).requestMiB(),
                cacheMiB,
                requested,
                requested - charged,
                retried);
    }
}
