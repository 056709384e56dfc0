package org.slotwarden.app.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import org.slotwarden.core.condor.jobs.JobHistory;
import org.slotwarden.core.sizing.Sizing;
import org.slotwarden.protocol.wire.Wire;

/** {@code from-source bench sizing}: advises from the first half of each class of a trace, and runs the second half under that advice. */
public final class SizingBench {
    private static final int MIN_JOBS = 40;

    private record Job(long requestMiB, long peakMiB, long seconds) {}

    private record Score(double slack, double retried) {}

    private SizingBench() {}

    public static void main(String[] args) throws IOException {
        List<Path> traces;
        try (Stream<Path> files = Files.list(Path.of(args[0]))) {
            traces = files.filter(file -> file.toString().endsWith(".csv.gz"))
                    .sorted()
                    .toList();
        }
        if (traces.isEmpty()) {
            System.err.println(args[0] + " has no *.csv.gz");
            System.exit(2);
        }
        Map<String, List<Score>> scores = new LinkedHashMap<>();
        System.out.printf("%-36s", "Slack (jobs retried)");
        for (Path trace : traces) {
            System.out.printf("%16s", trace.getFileName().toString().replace(".csv.gz", ""));
            Map<String, List<Job>> classes = read(trace);
            Map<String, List<Long>> advised = advise(classes);
            BiConsumer<String, BiFunction<String, List<Job>, List<Long>>> row = (title, advice) ->
                    scores.computeIfAbsent(title, unused -> new ArrayList<>()).add(score(classes, advice));
            row.accept("As requested", (name, seen) -> List.of());
            row.accept("95th percentile and a tenth", (name, seen) -> thenOld(percentile(seen) * 11 / 10, seen));
            row.accept("Least charge", (name, seen) -> thenOld(leastCharge(seen), seen));
            row.accept("Slotwarden", (name, seen) -> advised.getOrDefault(name, List.of()));
            row.accept(
                    "Slotwarden, rounded up to 128 MiB",
                    (name, seen) -> advised.getOrDefault(name, List.of()).stream()
                            .map(SizingBench::quantized)
                            .toList());
        }
        System.out.printf("%16s%n", "Mean");
        scores.forEach((title, row) -> {
            row.add(new Score(
                    row.stream().mapToDouble(Score::slack).sum() / row.size(),
                    row.stream().mapToDouble(Score::retried).sum() / row.size()));
            System.out.printf("%-36s", title);
            row.forEach(score ->
                    System.out.printf(Locale.ROOT, "%8.1f%% (%.1f%%)", 100 * score.slack(), 100 * score.retried()));
            System.out.println();
        });
    }

    private static Map<String, List<Job>> read(Path trace) throws IOException {
        Map<String, List<Job>> classes = new LinkedHashMap<>();
        try (CSVParser rows = CSVParser.parse(
                new GZIPInputStream(Files.newInputStream(trace)),
                UTF_8,
                CSVFormat.DEFAULT.builder().setHeader().get())) {
            for (CSVRecord row : rows)
                classes.computeIfAbsent(row.get("class"), unused -> new ArrayList<>())
                        .add(new Job(whole(row, "request_mib"), whole(row, "peak_mib"), whole(row, "seconds")));
        }
        classes.values().removeIf(jobs -> jobs.size() < MIN_JOBS);
        return classes;
    }

    private static long whole(CSVRecord row, String column) {
        return (long) Math.ceil(Double.parseDouble(row.get(column)));
    }

    /** By the way of {@code slotwarden sizing}: through a history. Where a name has several requests, the largest saving stands for all. */
    private static Map<String, List<Long>> advise(Map<String, List<Job>> classes) throws IOException {
        List<Map<String, ?>> ads = new ArrayList<>();
        classes.forEach((name, jobs) -> jobs.subList(0, jobs.size() / 2)
                .forEach(job -> ads.add(Map.of(
                        "JobBatchName",
                        name,
                        "RequestMemory",
                        job.requestMiB(),
                        "MemoryUsage",
                        Math.max(1, job.peakMiB()),
                        "RemoteWallClockTime",
                        job.seconds()))));
        return Sizing.advise(JobHistory.read(new StringReader(Wire.JSON.writeValueAsString(ads)))
                        .classes())
                .stream()
                .collect(toMap(
                        advice -> requireNonNull(advice.peaks().name()),
                        advice -> Stream.concat(Stream.of(advice.requestMiB()), advice.retryMiB().stream())
                                .toList(),
                        (largest, other) -> largest));
    }

    /** As HTCondor rounds a request by default. */
    private static long quantized(long mib) {
        return (mib + 127) / 128 * 128;
    }

    private static List<Long> thenOld(long wantedMiB, List<Job> seen) {
        long requestMiB = quantized(wantedMiB);
        long old = seen.stream().mapToLong(Job::requestMiB).max().orElseThrow();
        return old > requestMiB ? List.of(requestMiB, old) : List.of(requestMiB);
    }

    private static long percentile(List<Job> seen) {
        return seen.stream().mapToLong(Job::peakMiB).sorted().toArray()[seen.size() * 95 / 100];
    }

    private static long leastCharge(List<Job> seen) {
        Map<Long, Double> charges = new TreeMap<>();
        for (Job one : seen)
            charges.computeIfAbsent(one.peakMiB(), mib -> {
                List<Long> tries = thenOld(mib, seen);
                return seen.stream().mapToDouble(job -> charge(job, tries)).sum();
            });
        return Collections.min(charges.entrySet(), Map.Entry.comparingByValue()).getKey();
    }

    private static double charge(Job job, List<Long> triesMiB) {
        double mib = 0;
        for (long size : triesMiB) {
            mib += size;
            if (size >= job.peakMiB()) return mib * job.seconds();
        }
        return (mib + Math.max(job.requestMiB(), job.peakMiB())) * job.seconds();
    }

    private static Score score(Map<String, List<Job>> classes, BiFunction<String, List<Job>, List<Long>> advice) {
        double used = 0;
        double charged = 0;
        double retried = 0;
        long all = 0;
        for (Map.Entry<String, List<Job>> one : classes.entrySet()) {
            List<Job> jobs = one.getValue();
            List<Long> tries = advice.apply(one.getKey(), jobs.subList(0, jobs.size() / 2));
            for (Job job : jobs.subList(jobs.size() / 2, jobs.size())) {
                used += (double) job.peakMiB() * job.seconds();
                charged += charge(job, tries);
                if (!tries.isEmpty() && job.peakMiB() > tries.get(0)) retried++;
                all++;
            }
        }
        return new Score(1 - used / charged, retried / all);
    }
}
