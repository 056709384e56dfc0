package org.slotwarden.lab.bench;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.slotwarden.lab.Pool;

/** How long jobs that start together wait for their ceilings. Each job times that itself, from its first instruction. */
final class BurstRow {
    private static final int JOBS = 13;
    private static final int ROUNDS = 3;

    private BurstRow() {}

    static void run(Arena arena) {
        Table.header("Jobs that start together", "Trials", "Median ms to a ceiling", "95th percentile", "Most");
        arena.enter(Arena.Contender.OURS);
        row(arena, 1);
        Table.target("a ceiling within a second at the 95th percentile", row(arena, JOBS) <= 1000);
    }

    private static long row(Arena arena, int together) {
        List<Long> millis = new ArrayList<>();
        for (int round = 0; round < ROUNDS; round++) {
            arena.pool()
                    .submit(IntStream.range(0, together)
                            .mapToObj(i -> Pool.Spec.of(
                                    "alice", 128, "mark ceiling 128 report " + Arena.AT + "ms" + i + " sleep 900"))
                            .toArray(Pool.Spec[]::new));
            for (int i = 0; i < together; i++) millis.add(arena.pool().numbers("ms" + i, 240)[0]);
            arena.pool().clear();
        }
        long slow = Table.percentile(millis, 95);
        Table.row(together, millis.size(), Table.percentile(millis, 50), slow, Table.percentile(millis, 100));
        return slow;
    }
}
