package org.slotwarden.simulator.pool;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.slotwarden.protocol.text.Causes;
import org.slotwarden.protocol.wire.Wire;
import org.slotwarden.simulator.model.Curve;

/** Replays real jobs' memory curves through the agent, beside stock HTCondor. This is {@code from-source bench packing FOLDER}. */
public final class PackingBench {
    private static final String SUFFIX = ".csv.gz";
    private static final long SWAP_GIB = 256;
    private static final double TARGET_GAIN = 2.5;
    private static final double TARGET_LOST_SHARE = 0.005;

    /** One of our rows, as the last line gives it. */
    record Row(String trace, String order, boolean swap, double gain, double lostShare, long kills) {
        boolean met() {
            return gain >= TARGET_GAIN && kills == 0 && lostShare <= (swap ? 0 : TARGET_LOST_SHARE);
        }
    }

    private PackingBench() {}

    public static void main(String[] args) throws IOException {
        List<Path> files;
        try (Stream<Path> folder = Files.list(Path.of(args[0]))) {
            files = folder.filter(file -> file.toString().endsWith(SUFFIX))
                    .sorted()
                    .toList();
        }
        List<Row> rows = new ArrayList<>();
        try {
            if (files.isEmpty()) throw new IOException(args[0] + " has no NAME" + SUFFIX);
            System.out.println(
                    "\n## packing\n\n| Trace | Order | | Gain | Work lost | Kills | Requeues | Time parked | Days |\n|---|---|---|---|---|---|---|---|---|");
            for (Path file : files) {
                List<Curve> curves = Curve.read(file);
                for (boolean shuffled : List.of(false, true))
                    rows.addAll(compare(file.getFileName().toString().replace(SUFFIX, ""), curves, shuffled));
            }
        } catch (IOException e) {
            System.err.println("packing: " + Causes.of(e));
            System.exit(2);
        }
        System.out.println("\n" + (rows.stream().allMatch(Row::met) ? "met" : "MISSED") + ": a gain of " + TARGET_GAIN
                + " in every row, no kill, at most 0.5% of the work lost, and none with swap");
        System.out.println(Wire.JSON.writeValueAsString(rows));
    }

    private static List<Row> compare(String trace, List<Curve> curves, boolean shuffled) {
        // Every entrant finishes the same work: whole passes over the file, and as much as stock does in this many
        // days.
        double days = Double.parseDouble(System.getenv().getOrDefault("SLOTWARDEN_DAYS", "5"));
        double pass = curves.stream().mapToDouble(Curve::workMiBSeconds).sum();
        double work = pass * Math.ceil(days * 86_400 * PackingRun.BASE_MIB / pass);
        List<PackingRun.Result> results = Stream.of(
                        new PackingRun.Setup(true, 1, 0, shuffled),
                        new PackingRun.Setup(true, 1, SWAP_GIB, shuffled),
                        new PackingRun.Setup(false, 1, 0, shuffled),
                        new PackingRun.Setup(false, 2, 0, shuffled))
                .parallel()
                .map(setup -> new PackingRun(curves, setup).run(work, 3 * work / PackingRun.BASE_MIB))
                .toList();
        String order = shuffled ? "shuffled" : "in order";
        List<String> names = List.of(
                "Slotwarden, no swap", "Slotwarden, swap and no requeues", "HTCondor", "HTCondor, twice the `MEMORY`");
        List<Row> rows = new ArrayList<>();
        for (int i = 0; i < names.size(); i++) {
            PackingRun.Result one = results.get(i);
            double gain = one.workPerSecond() / results.get(2).workPerSecond();
            System.out.printf(
                    Locale.ROOT,
                    "| %s | %s | %s | %.2f | %.2f%% | %d | %d | %.1f%% | %.1f |%n",
                    trace,
                    order,
                    names.get(i),
                    gain,
                    100 * one.lostShare(),
                    one.kills(),
                    one.requeues(),
                    100 * one.parkedShare(),
                    one.days());
            if (i < 2) rows.add(new Row(trace, order, i == 1, gain, one.lostShare(), one.kills()));
        }
        return rows;
    }
}
