package org.slotwarden.lab.bench;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.slotwarden.lab.Await;
import org.slotwarden.lab.Pool;
import org.slotwarden.protocol.model.Event;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.Severity;

/** Ten minutes of healthy jobs coming and going, which must raise nothing above advice. */
final class ChurnBench {
    private static final long MINUTES = 10;
    private static final int QUEUED = 12;
    private static final List<String> KINDS = List.of(
            "anon 200 0 sleep #",
            "write data 300 read data sleep #",
            "shm 150 child threads 8 sleep #",
            "dirty /slow/data 20 sleep #",
            "anon 20 0",
            "anon 235 40 child child sleep #");

    private ChurnBench() {}

    static Pool.Spec healthy(String user, Random random) {
        return Pool.Spec.of(
                user,
                256,
                KINDS.get(random.nextInt(KINDS.size()))
                        .replace("#", "" + (2 + random.nextInt(50)))
                        .replace("/slow/data", "/slow/" + user));
    }

    static void run(Arena arena) {
        Table.header("Slotwarden's mode", "Jobs", "Findings above advice", "Advice", "Jobs held or evicted");
        Random random = new Random(4);
        boolean quiet = true;
        for (String mode : List.of("observe", "hard")) {
            arena.agent().enforce(arena.guest(), "'mode':'" + mode + "'");
            long firstSeq =
                    arena.agent().events(0).stream().mapToLong(Event::seq).max().orElse(0);
            arena.guest().run("rm -f /home/*/job-*.log");
            long deadline = System.nanoTime() + TimeUnit.MINUTES.toNanos(MINUTES) / 2;
            while (System.nanoTime() - deadline < 0) {
                int room = QUEUED - Integer.parseInt(arena.guest().run("condor_q -allusers -af ProcId | wc -l"));
                String user = random.nextBoolean() ? "alice" : "bob";
                if (room > 0)
                    arena.pool()
                            .submit(IntStream.range(0, room)
                                    .mapToObj(i -> healthy(user, random))
                                    .toArray(Pool.Spec[]::new));
                Await.pause(10_000);
            }
            Map<Boolean, List<String>> kinds = arena.agent().events(firstSeq).stream()
                    .filter(event -> event.type().equals(Event.OPENED))
                    .map(Event::finding)
                    .collect(Collectors.partitioningBy(
                            finding -> finding.severity() == Severity.ADVICE,
                            Collectors.mapping(Finding::kind, Collectors.toList())));
            List<String> alarms = requireNonNull(kinds.get(false));
            String harmed = arena.guest().run("cat /home/*/job-*.log | grep -c -e '^012' -e '^004' || true");
            Table.row(
                    mode,
                    arena.guest().run("cat /home/*/job-*.log | grep -c '^001'"),
                    alarms.isEmpty() ? "none" : Table.tally(alarms),
                    Table.tally(requireNonNull(kinds.get(true))),
                    harmed);
            quiet &= alarms.isEmpty();
        }
        Table.target("nothing above advice", quiet);
    }
}
