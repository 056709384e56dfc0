package org.slotwarden.lab.bench;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.slotwarden.lab.LabJob;
import org.slotwarden.lab.Pool;

/** Kills the agent at random moments while it guards mixed jobs and holds one that overruns. */
final class KillRow {
    private static final int KILLS = 50;
    private static final int BATCH = 10;

    /** Prints: jobs frozen at the kill; milliseconds until none was but those being held; jobs then without a ceiling. */
    private static final String KILL = """
            cd /sys/fs/cgroup/system.slice/condor.service/htcondor
            frozen() { cat */cgroup.freeze 2>/dev/null | grep -c 1; }
            held() { ls /run/slotwarden/frozen/*.until 2>/dev/null | wc -l; }
            pid=$(systemctl show -P MainPID slotwarden-agent)
            touch %sgo%d; sleep %d.%03d
            was=$(frozen); start=$(date +%%s%%3N); kill -9 $pid
            for n in $(seq 100); do [ $(frozen) -le $(held) ] && break; sleep 0.1; done
            echo $was $(($(date +%%s%%3N) - start)) $(cat */memory.max 2>/dev/null | grep -c max)
            for n in $(seq 120); do
              sleep 1; [ "$(systemctl show -P MainPID slotwarden-agent)" != $pid ] && systemctl -q is-active slotwarden-agent && break
            done""";

    private KillRow() {}

    static void run(Arena arena) {
        arena.enter(new Arena.Contender("Slotwarden hard", "none", "hard"));
        List<LabJob> innocent = arena.pool()
                .start(
                        Pool.Spec.of("bob", 256, "write data 400 repeat read data sleep 20"),
                        Pool.Spec.of("bob", 256, "shm 240 sleep 9000"),
                        Pool.Spec.of("bob", 256, "anon 243 0 repeat dirty /slow/data 100 sleep 30 unlink /slow/data"));
        Random random = new Random(50);
        List<Long> thawMillis = new ArrayList<>();
        List<String> fates = new ArrayList<>();
        long whileFrozen = 0;
        long uncapped = 0;
        while (thawMillis.size() < KILLS) {
            arena.guest().run("rm -f " + Arena.AT + "go*");
            List<LabJob> jobs = arena.pool()
                    .start(IntStream.range(0, BATCH)
                            .mapToObj(i -> Pool.Spec.of(
                                    "alice", 128, "await " + Arena.AT + "go" + i + " anon 400 0 sleep 900"))
                            .toArray(Pool.Spec[]::new));
            for (int i = 0; i < BATCH; i++) {
                arena.agent().slot(jobs.get(i));
                String[] seen = arena.guest()
                        .run(KILL.formatted(Arena.AT, i, random.nextInt(4), random.nextInt(1000)))
                        .split(" ", -1);
                whileFrozen += Math.min(1, Long.parseLong(seen[0]));
                thawMillis.add(Long.valueOf(seen[1]));
                uncapped += Long.parseLong(seen[2]);
            }
            jobs.forEach(job -> fates.add(Arena.awaitEnd(job, 120)));
        }
        List<String> others = innocent.stream().map(Arena::fate).toList();
        Table.header(
                "Kills",
                "With a job frozen",
                "Longest until only holds were, ms",
                "Jobs left without a ceiling",
                "Overrunning jobs",
                "Jobs within their limits");
        Table.row(
                KILLS,
                whileFrozen,
                Table.percentile(thawMillis, 100),
                uncapped,
                Table.tally(fates),
                Table.tally(others));
        Table.target(
                "none but holds left frozen for 10 s, none without a ceiling, and none lost as Completed",
                Table.percentile(thawMillis, 100) < 10_000
                        && uncapped == 0
                        && fates.stream().noneMatch(fate -> fate.contains("Completed"))
                        && others.stream().allMatch(Arena.RUNNING::equals));
    }
}
