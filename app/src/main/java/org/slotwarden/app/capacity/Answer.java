package org.slotwarden.app.capacity;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.sizing.Advice;
import org.slotwarden.protocol.model.ClassPeaks;
import org.slotwarden.protocol.model.OvercommitTotals;
import org.slotwarden.protocol.text.Amounts;
import org.slotwarden.protocol.text.Printable;
import org.slotwarden.protocol.text.Sizes;

/** A question about capacity, with a sentence and a chart that answer it. */
public record Answer(String question, String sentence, Bars chart) {
    public static final String ASSUMPTION = "\"More jobs\" assumes that jobs are waiting.";

    private static final int MAX_ROWS = 8;

    /** How unused memory is grouped. */
    public enum By {
        OWNER,
        GROUP,
        CLASS;

        public String label() {
            return name().charAt(0) + name().substring(1).toLowerCase(Locale.ROOT);
        }

        private String of(JobClass jobs) {
            if (this == CLASS || jobs.equals(JobClass.REST)) return jobs.title();
            String name = this == OWNER ? jobs.owner() : jobs.group();
            return name == null ? "no " + label().toLowerCase(Locale.ROOT) : Printable.of(name);
        }
    }

    public static Answer unused(Capacity capacity, By by) {
        Map<String, Use> sums = new TreeMap<>();
        capacity.byClass().forEach((jobs, use) -> sums.merge(by.of(jobs), use, Use::plus));
        List<Bars.Item> rows = sums.entrySet().stream()
                .map(one -> new Bars.Item(
                        one.getKey(),
                        one.getValue().unusedMiBSeconds(),
                        one.getValue().peakMiBSeconds(),
                        Amounts.memoryTime(one.getValue().unusedMiBSeconds())))
                .sorted(Comparator.comparingDouble(Bars.Item::plain).reversed())
                .limit(MAX_ROWS)
                .toList();
        Double share = capacity.now().unusedShare();
        return new Answer(
                "How much is requested and never used?",
                share == null
                        ? "That is not known, because no ended job is on record."
                        : Amounts.percent(share) + " of the memory that "
                                + Amounts.count(capacity.now().jobs(), "ended job") + " requested was never used: "
                                + Amounts.memoryTime(capacity.now().unusedMiBSeconds()) + ".",
                new Bars(true, "never used", "used", "", rows));
    }

    public static Answer idleCores(Capacity capacity) {
        Double starved = capacity.now().starvedCores();
        Double more = capacity.moreJobs();
        List<Bars.Item> days = daily(
                capacity,
                capacity.days().first(),
                (date, use) -> use.starvedCores() == null
                        ? null
                        : new Bars.Item(
                                date,
                                use.offeredCores() - use.starvedCores(),
                                use.starvedCores(),
                                Amounts.number(use.starvedCores()) + " cores idle"));
        return new Answer(
                "How many cores stand idle for lack of memory?",
                starved == null
                        ? "That is not known, because no node's cores are on record."
                        : "On average " + Amounts.number(starved) + " of "
                                + Amounts.number(capacity.now().offeredCores()) + " cores did"
                                + (more == null
                                        ? "; too few jobs have ended to say what right-sized requests would change."
                                        : ", and right-sized requests would run about "
                                                + Amounts.count(Math.round(more), "more job") + " at once."),
                columns("other cores", "idle for lack of memory", days, top -> Amounts.number(top) + " cores"));
    }

    public static Answer change(Capacity capacity) {
        List<Bars.Item> days = daily(capacity, capacity.days().before().first(), (date, use) -> {
            Double share = use.unusedShare();
            if (share == null) return null;
            boolean earlier = date.compareTo(Days.date(capacity.days().first())) < 0;
            return new Bars.Item(
                    date, earlier ? share : 0, earlier ? 0 : share, Amounts.percent(share) + " never used");
        });
        String span = Amounts.count(capacity.days().count(), "day");
        return new Answer(
                "Is it better than in the " + span + " before?",
                compare(capacity.now(), capacity.before()),
                columns("before", "last " + span, days, top -> Amounts.percent(top) + " never used"));
    }

    /** Empty if no node overcommitted during the period. */
    public static Optional<Answer> overcommit(Capacity capacity) {
        OvercommitTotals totals = capacity.now().overcommit();
        if (totals.equals(OvercommitTotals.NONE)) return Optional.empty();
        List<Bars.Item> days = daily(
                capacity,
                capacity.days().first(),
                (date, use) -> use.starvedCores() == null
                        ? null
                        : new Bars.Item(
                                date,
                                (double) use.overcommit().lostMiBSeconds(),
                                (double) use.overcommit().extraMiBSeconds(),
                                Amounts.memoryTime((double) use.overcommit().extraMiBSeconds()) + " extra"));
        return Optional.of(new Answer(
                "What did safe overcommit give?",
                "It ran " + Amounts.memoryTime((double) totals.extraMiBSeconds()) + " of extra work. "
                        + (totals.parkedSeconds() == 0
                                ? "No job was parked"
                                : "Jobs were parked for " + Sizes.duration(totals.parkedSeconds() * 1000) + " in all")
                        + (totals.lostMiBSeconds() == 0
                                ? ", and no work was lost."
                                : ", and requeues lost " + Amounts.memoryTime((double) totals.lostMiBSeconds()) + "."),
                columns("lost", "extra work", days, Amounts::memoryTime)));
    }

    private static String compare(Use now, Use before) {
        Double share = now.unusedShare();
        Double earlier = before.unusedShare();
        if (share == null || earlier == null)
            return "That is not known, because no ended job is on record for "
                    + (share == null ? "these days." : "the days before.");
        long points = Math.round(100 * share) - Math.round(100 * earlier);
        return (points == 0
                        ? "It is the same: the share never used stayed at "
                        : (points < 0 ? "Yes: the share never used fell" : "No: the share never used rose") + " from "
                                + Amounts.percent(earlier) + " to ")
                + Amounts.percent(share)
                + (now.starvedCores() == null || before.starvedCores() == null
                        ? "."
                        : ", and idle cores went from " + Amounts.number(before.starvedCores()) + " to "
                                + Amounts.number(now.starvedCores()) + ".");
    }

    /** One bar a day; empty if no day has data. */
    private static List<Bars.Item> daily(
            Capacity capacity, long first, BiFunction<String, Use, Bars.@Nullable Item> known) {
        List<Bars.Item> days = new ArrayList<>();
        boolean any = false;
        for (long day = first; day <= capacity.days().last(); day++) {
            Bars.Item item = known.apply(Days.date(day), capacity.byDay().getOrDefault(day, Use.NONE));
            any |= item != null;
            days.add(item != null ? item : new Bars.Item(Days.date(day), 0, 0, "unknown"));
        }
        return any ? days : List.of();
    }

    private static Bars columns(String plain, String strong, List<Bars.Item> items, Function<Double, String> top) {
        return new Bars(false, plain, strong, top.apply(new Bars(false, plain, strong, "", items).scale()), items);
    }

    /** A histogram of a job class's peaks, from zero to the old request or the highest peak, whichever is larger. */
    public static Bars histogram(Advice advice) {
        int columns = 48;
        List<ClassPeaks.Bin> bins = advice.peaks().bins();
        long most = Math.max(
                advice.oldRequestMiB(),
                bins.stream().mapToLong(ClassPeaks.Bin::peakMiB).max().orElse(1));
        double[][] jobs = new double[columns][2];
        for (ClassPeaks.Bin bin : bins)
            jobs[(int) ((bin.peakMiB() - 1) * columns / most)][
                            bin.stopped() || bin.peakMiB() > advice.requestMiB() ? 1 : 0] +=
                    bin.jobs();
        return columns(
                "fit in " + Amounts.mib(advice.requestMiB()),
                "need more",
                IntStream.range(0, columns)
                        .mapToObj(i -> new Bars.Item(
                                Amounts.mib(most * (i + 1) / columns),
                                jobs[i][0],
                                jobs[i][1],
                                Amounts.count((long) (jobs[i][0] + jobs[i][1]), "job")))
                        .toList(),
                top -> Amounts.count(Math.round(top), "job"));
    }
}
