package org.slotwarden.lab.bench;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.slotwarden.lab.Await;
import org.slotwarden.lab.LabJob;
import org.slotwarden.lab.Pool;

/** How long a job's memory stays in use after the job has crossed its limit. The job and a watcher take the times, and not the agent. */
final class FreedRow {
    private static final int BATCH = 10;
    private static final int OUR_TRIALS = 40;

    /** A 256 MiB job crosses its limit within the next MiB after the stamp. */
    private static final String STEPS =
            "await " + Arena.AT + "go%1$d %2$s anon 254 0 stamp " + Arena.AT + "stamp%1$d anon 200 %3$d sleep 900";

    private FreedRow() {}

    static void run(Arena arena) {
        Table.header(
                "From crossing the limit until the memory is free",
                "Trials",
                "Median ms",
                "95th percentile",
                "Slowest",
                "Jobs");
        long slow = row(arena, Arena.Contender.OURS, OUR_TRIALS);
        row(arena, Arena.Contender.OURS_BY_STARTD, BATCH);
        row(arena, Arena.Contender.STOCK_HARD, BATCH);
        Table.target("under a second at the 95th percentile, by the default route", slow < 1000);
    }

    /** Every other job has a full cache. Half of the jobs cross at full speed, and half at 20 MiB a second. Gives the 95th percentile. */
    private static long row(Arena arena, Arena.Contender contender, int trials) {
        arena.enter(contender);
        List<Long> millis = new ArrayList<>();
        List<String> fates = new ArrayList<>();
        while (millis.size() < trials) {
            arena.pool().clear();
            List<LabJob> jobs = arena.pool()
                    .start(IntStream.range(0, BATCH)
                            .mapToObj(i -> Pool.Spec.of(
                                    "alice",
                                    256,
                                    STEPS.formatted(i, i % 2 == 0 ? "write data 300" : "", i / 2 % 2 == 0 ? 0 : 20)))
                            .toArray(Pool.Spec[]::new));
            arena.awaitKnown(jobs);
            for (int i = 0; i < BATCH; i++) {
                arena.guest()
                        .run("cd %s && touch go%d && timeout 200 job freed stamp%2$d %s/memory.stat freed%2$d"
                                .formatted(Arena.AT, i, jobs.get(i).cgroup()));
                millis.add(arena.pool().numbers("freed" + i, 10)[0]);
                fates.add(Arena.awaitEnd(jobs.get(i), 120));
                // The emulated starter and shadow take seconds to exit, which is no part of the next trial.
                Await.pause(2000);
            }
        }
        Table.row(
                contender.name(),
                trials,
                Table.percentile(millis, 50),
                Table.percentile(millis, 95),
                Table.percentile(millis, 100),
                Table.tally(fates));
        return Table.percentile(millis, 95);
    }
}
