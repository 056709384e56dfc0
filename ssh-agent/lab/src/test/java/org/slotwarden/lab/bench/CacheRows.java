package org.slotwarden.lab.bench;

import static java.util.Objects.requireNonNull;
import static org.slotwarden.protocol.text.Sizes.MIB;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.slotwarden.lab.Await;
import org.slotwarden.lab.LabJob;
import org.slotwarden.lab.Pool;

/** The rows about jobs that stay within their limits. */
final class CacheRows {
    private CacheRows() {}

    static void reread(Arena arena) {
        Table.header("A 256 MiB job reads a 400 MiB file twice", "Median MiB from disk", "Most", "Jobs");
        Map<Arena.Contender, List<Long>> reads = new HashMap<>();
        boolean ran = true;
        for (Arena.Contender contender : Arena.Contender.ALL) {
            arena.enter(contender);
            List<LabJob> jobs = arena.start(
                    Arena.TRIALS, "write data 400 mark read data read data report " + Arena.AT + "read# sleep 900");
            List<Long> bytes = IntStream.range(0, jobs.size())
                    .mapToObj(i -> arena.pool().numbers("read" + i, 300)[1])
                    .toList();
            reads.put(contender, bytes);
            List<String> fates = jobs.stream().map(Arena::fate).toList();
            if (contender.equals(Arena.Contender.OURS)) ran = fates.stream().allMatch(Arena.RUNNING::equals);
            Table.row(
                    contender.name(),
                    Table.percentile(bytes, 50) / (double) MIB,
                    Table.percentile(bytes, 100) / (double) MIB,
                    Table.tally(fates));
        }
        Table.target(
                "disk reads at most 1% of HTCondor hard's, and never held",
                ran
                        && percentile(reads, Arena.Contender.OURS, 100) * 100
                                <= percentile(reads, Arena.Contender.STOCK_HARD, 50));
    }

    static void writer(Arena arena) {
        Table.header("A job at 95% private writes 400 MiB", "Median ms", "Slowest", "Jobs");
        Map<Arena.Contender, List<Long>> times = new HashMap<>();
        // The first use of each of the guest's pages costs the host a fault, which the first contender must not pay
        // for.
        arena.guest().run("cd /var/tmp && job anon 1800 0 write warm 400 unlink warm");
        for (Arena.Contender contender : Arena.Contender.ALL) {
            arena.enter(contender);
            List<LabJob> jobs = arena.start(
                    Arena.TRIALS,
                    "await " + Arena.AT + "go# anon 243 0 sleep 1 mark write data 400 report " + Arena.AT
                            + "time# unlink data sleep 900");
            arena.awaitKnown(jobs);
            List<Long> millis = new ArrayList<>();
            for (int i = 0; i < jobs.size(); i++) {
                // One command waits in the guest, since polling from here would take CPU from the writer.
                String report = arena.guest()
                        .run(
                                "cd %s; touch go%d; for n in $(seq 90); do [ -s time%2$d -o ! -d %s ] && break; sleep 1; done; cat time%2$d || true"
                                        .formatted(Arena.AT, i, jobs.get(i).cgroup()));
                if (!report.isEmpty()) millis.add(Long.valueOf(report.split(" ", -1)[0]));
            }
            times.put(contender, millis);
            Table.row(
                    contender.name(),
                    millis.isEmpty() ? "-" : Table.percentile(millis, 50),
                    millis.isEmpty() ? "-" : Table.percentile(millis, 100),
                    millis.size() + " finished; "
                            + Table.tally(jobs.stream().map(Arena::fate).toList()));
        }
        Table.target(
                "at most twice its time with no limit",
                requireNonNull(times.get(Arena.Contender.OURS)).size() == Arena.TRIALS
                        && percentile(times, Arena.Contender.OURS, 50)
                                <= 2 * percentile(times, Arena.Contender.STOCK_NONE, 50));
    }

    static void mixed(Arena arena) {
        Table.header(
                "Mixed 128 MiB jobs within their limits",
                "Cache",
                "Shared memory",
                "95% private, dirty pages on a slow disk",
                "95% private");
        List<String> kinds =
                List.of("write data 200 read data", "shm 120", "anon 121 0 dirty /slow/data# 50", "anon 121 0");
        arena.pool()
                .restartStartd(
                        "NUM_CPUS = " + kinds.size() * Arena.TRIALS, "TotalCpus == " + kinds.size() * Arena.TRIALS);
        boolean unharmed = false;
        for (Arena.Contender contender : Arena.Contender.ALL) {
            boolean ours = contender.equals(Arena.Contender.OURS);
            arena.enter(contender);
            List<LabJob> jobs = arena.pool()
                    .start(IntStream.range(0, Arena.TRIALS * kinds.size())
                            .mapToObj(i -> Pool.Spec.of(
                                    "alice",
                                    128,
                                    "await " + Arena.AT + "go "
                                            + kinds.get(i / Arena.TRIALS).replace("#", "" + i) + " report " + Arena.AT
                                            + "done" + i + " sleep 900"))
                            .toArray(Pool.Spec[]::new));
            arena.awaitKnown(jobs);
            arena.pool().signal("go");
            // Until the last jobs have their memory. The writers are then still at work.
            for (int i = jobs.size() - Arena.TRIALS; i < jobs.size(); i++)
                arena.pool().numbers("done" + i, 180);
            Await.pause(10_000);
            if (ours) arena.guest().run("systemctl stop slotwarden-agent");
            Await.pause(30_000);
            List<String> fates = jobs.stream().map(Arena::fate).toList();
            arena.guest().run("systemctl start slotwarden-agent");
            if (ours) unharmed = fates.stream().allMatch(Arena.RUNNING::equals);
            Table.row(Stream.concat(
                            Stream.of(contender.name() + (ours ? ", then stopped" : "")),
                            IntStream.range(0, kinds.size())
                                    .mapToObj(kind ->
                                            Table.tally(fates.subList(kind * Arena.TRIALS, (kind + 1) * Arena.TRIALS))))
                    .toArray());
        }
        Table.target("none held or killed", unharmed);
    }

    private static long percentile(Map<Arena.Contender, List<Long>> results, Arena.Contender contender, int percent) {
        return Table.percentile(requireNonNull(results.get(contender)), percent);
    }
}
