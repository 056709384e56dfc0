package org.slotwarden.lab.bench;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.slotwarden.lab.LabJob;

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

    private OvershootRow() {}

    static void run(Arena arena) {
        long allowedMiB = arena.guest().layout().pick(16, 48);
        Table.header(
                "A 256 MiB job allocates at full speed", "Cache", "Median MiB over", "95th percentile", "Most", "Jobs");
        boolean met = true;
        for (Arena.Contender contender : Arena.Contender.ALL) {
            boolean ours = contender.equals(Arena.Contender.OURS);
            for (String cache : List.of("full", "none")) {
                List<Long> over = new ArrayList<>();
                List<String> fates = new ArrayList<>();
                while (over.size() < (ours ? OUR_TRIALS : Arena.TRIALS)) {
                    arena.enter(contender);
                    List<LabJob> jobs = arena.start(
                            ours ? BATCH : Arena.TRIALS,
                            "await " + Arena.AT + "go# " + (cache.equals("full") ? "write data 300 " : "") + "track "
                                    + Arena.AT + "mib# anon " + WANTS_MIB + " 0 sleep 900");
                    arena.awaitKnown(jobs);
                    arena.guest().run(IN_TURN.formatted(Arena.AT, jobs.size() - 1));
                    for (int i = 0; i < jobs.size(); i++) {
                        fates.add(Arena.awaitEnd(jobs.get(i), contender.equals(Arena.Contender.STOCK_NONE) ? 0 : 120));
                        // The count is of whole MiB finished, so one more may be nearly done.
                        over.add(Math.min(WANTS_MIB, arena.pool().numbers("mib" + i, 10)[0] + 1) - 256);
                    }
                }
                long good = IntStream.range(0, over.size())
                        .filter(i -> over.get(i) <= allowedMiB && fates.get(i).equals(Arena.OUR_HOLD))
                        .count();
                if (ours) met &= good * 100 >= 95L * OUR_TRIALS;
                Table.row(
                        contender.name(),
                        cache,
                        Table.percentile(over, 50),
                        Table.percentile(over, 95),
                        Table.percentile(over, 100),
                        Table.tally(fates));
            }
        }
        Table.target("held with our reason, at most " + allowedMiB + " MiB over, in 95% of trials", met);
    }
}
