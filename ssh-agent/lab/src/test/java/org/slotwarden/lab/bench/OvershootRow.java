package org.slotwarden.lab.bench;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.slotwarden.lab.LabJob;
import org.slotwarden.lab.Pool;

/** How far past its limit a job gets. The job itself counts what it has touched, so the figure is not the agent's. */
final class OvershootRow {
    private static final int OUR_TRIALS = 20;
    private static final int BATCH = 10;
    private static final int WANTS_MIB = 420;

    /** Lets each job go in turn, and waits until it has stopped growing. Earlier ones are being held meanwhile. */
    private static final String IN_TURN = """
            cd %s
            for i in $(seq 0 %d); do
              touch go$i; last=none; now=0
              for n in $(seq 90); do
                sleep 1; [ -s mib$i ] && read now <mib$i
                [ "$now" = "$last" -a "$now" -gt 200 ] && break; last=$now
              done
            done""";

    private record Trial(long overMiB, String fate) {}

    private OvershootRow() {}

    static void run(Arena arena) {
        long allowedMiB = arena.guest().layout().pick(16, 48);
        Table.header(
                "A 256 MiB job allocates at full speed", "Cache", "Median MiB over", "95th percentile", "Most", "Jobs");
        boolean met = true;
        for (Arena.Contender contender : Arena.Contender.ALL) {
            boolean ours = contender.equals(Arena.Contender.OURS);
            Map<String, List<Trial>> trials = new TreeMap<>();
            arena.enter(contender);
            for (int done = 0; done < 2 * (ours ? OUR_TRIALS : Arena.TRIALS); done += BATCH)
                batch(arena, contender, trials);
            for (Map.Entry<String, List<Trial>> cache : trials.entrySet()) {
                List<Long> over = cache.getValue().stream().map(Trial::overMiB).toList();
                long good = cache.getValue().stream()
                        .filter(trial ->
                                trial.overMiB() <= allowedMiB && trial.fate().equals(Arena.OOM_HOLD))
                        .count();
                if (ours) met &= good * 100 >= 95L * OUR_TRIALS;
                Table.row(
                        contender.name(),
                        cache.getKey(),
                        Table.percentile(over, 50),
                        Table.percentile(over, 95),
                        Table.percentile(over, 100),
                        Table.tally(cache.getValue().stream().map(Trial::fate).toList()));
            }
        }
        Table.target("held with code 34, at most " + allowedMiB + " MiB over, in 95% of trials", met);
    }

    /** Every other job has a full cache. Those that nothing stops exit when they have it all, to leave room for the next. */
    private static void batch(Arena arena, Arena.Contender contender, Map<String, List<Trial>> trials) {
        boolean unlimited = contender.equals(Arena.Contender.STOCK_NONE);
        arena.guest().run("rm -f " + Arena.AT + "*");
        List<LabJob> jobs = arena.pool()
                .start(IntStream.range(0, BATCH)
                        .mapToObj(i -> Pool.Spec.of(
                                "alice",
                                256,
                                "await " + Arena.AT + "go" + i + (i % 2 == 0 ? " write data 300" : "") + " track "
                                        + Arena.AT + "mib" + i + " anon " + WANTS_MIB + " 0"
                                        + (unlimited ? "" : " sleep 900")))
                        .toArray(Pool.Spec[]::new));
        arena.awaitKnown(jobs);
        arena.guest().run(IN_TURN.formatted(Arena.AT, BATCH - 1));
        for (int i = 0; i < BATCH; i++) {
            String fate = Arena.awaitEnd(jobs.get(i), 120);
            // The count is of whole MiB finished, so one more may be nearly done.
            long touched = Math.min(WANTS_MIB, arena.pool().numbers("mib" + i, 10)[0] + 1);
            trials.computeIfAbsent(i % 2 == 0 ? "full" : "none", cache -> new ArrayList<>())
                    .add(new Trial(touched - 256, unlimited && touched == WANTS_MIB ? "not stopped" : fate));
        }
    }
}
