package org.slotwarden.lab.bench;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.slotwarden.lab.LabJob;
import org.slotwarden.lab.Pool;

/** Who is taken when one job overruns without end, beside a larger one that keeps to its request. */
final class FullNodeRow {
    /** A small node, since thirty trials must each fill it. */
    static final int MEMORY_MIB = 1152;

    private static final String JOBS = "system.slice/condor.service/htcondor";
    /** The two pressure-based killers advise swap, as much as there is memory, to have time to act in. */
    private static final String SWAP_ON =
            "fallocate -l " + MEMORY_MIB + "M /swap && chmod 600 /swap && mkswap -q /swap && swapon /swap && ";

    private static final String SWAP_OFF = "; swapoff /swap && rm /swap";

    private static final String OOMD_RULES = """
            {"rulesets": [
              {"name": "pressure", "detectors": [["jobs stall",
                  {"name": "pressure_above", "args": {"cgroup": "%1$s", "resource": "memory", "threshold": "60", "duration": "5"}},
                  {"name": "memory_reclaim", "args": {"cgroup": "%1$s", "duration": "10"}}]],
               "actions": [{"name": "kill_by_memory_size_or_growth", "args": {"cgroup": "%1$s/*"}}]},
              {"name": "swap", "detectors": [["swap is low", {"name": "swap_free", "args": {"threshold_pct": "15"}}]],
               "actions": [{"name": "kill_by_swap_usage", "args": {"cgroup": "%1$s/*"}}]}]}
            """.formatted(JOBS);

    /** One trial. It ends when the overrunning job has gone, and then the other is told to finish. */
    private static final String IN_TURN = """
        cd %s; systemctl -q is-active %s || exit 1
        touch start%3$d; for n in $(seq 60); do [ -s ready%3$d ] && break; sleep 0.5; done
        touch go%3$d; timeout 200 tail -s 0.5 --pid $(pgrep -x greedy%3$d) -f /dev/null
        touch end%3$d; for n in $(seq 60); do pgrep -x within%3$d >/dev/null || break; sleep 0.5; done""";

    /** @param unit what must be running throughout */
    private record Entrant(Arena.Contender contender, String unit, String start, String stop) {
        static Entrant plain(Arena.Contender contender) {
            return new Entrant(contender, "condor", "true", "true");
        }

        static Entrant killer(String name, String unit, String start, String stop) {
            return new Entrant(new Arena.Contender(name, "none", "observe"), unit, start, stop);
        }
    }

    private static final String SPARED = "spared";

    private FullNodeRow() {}

    static void run(Arena arena) {
        arena.guest().write("/root/oomd.json", OOMD_RULES);
        // Every trial's jobs are started beforehand, and wait.
        arena.pool().restartStartd("MEMORY = 8192", "TotalMemory == 8192");
        Table.header(
                "One job overruns on a full node",
                "The overrunning job",
                "The job within its request",
                "Node-wide OOM kills");
        boolean met = trials(arena, Entrant.plain(new Arena.Contender("Slotwarden soft", "none", "soft")));
        for (Entrant baseline : List.of(
                Entrant.plain(Arena.Contender.STOCK_HARD),
                // Left to itself the kernel thrashes for minutes before it kills. This has it kill after a second of
                // that.
                new Entrant(
                        Arena.Contender.STOCK_NONE,
                        "condor",
                        "echo 1000 >/sys/kernel/mm/lru_gen/min_ttl_ms",
                        "echo 0 >/sys/kernel/mm/lru_gen/min_ttl_ms"),
                Entrant.killer("earlyoom", "earlyoom", "systemctl start earlyoom", "systemctl stop earlyoom"),
                Entrant.killer(
                        "oomd",
                        "lab-oomd",
                        SWAP_ON
                                + "systemd-run -q --unit lab-oomd -p OOMScoreAdjust=-1000 -p MemoryLow=64M oomd --interval 1 --config /root/oomd.json",
                        "systemctl stop lab-oomd" + SWAP_OFF),
                Entrant.killer(
                        "systemd-oomd",
                        "systemd-oomd",
                        SWAP_ON + "systemctl set-property --runtime -- -.slice ManagedOOMSwap=kill && "
                                + "systemctl set-property --runtime condor.service ManagedOOMMemoryPressure=kill && systemctl restart systemd-oomd",
                        "systemctl stop systemd-oomd.socket systemd-oomd" + SWAP_OFF))) {
            trials(arena, baseline);
        }
        Table.target("it alone is held, with no node-wide OOM kill", met);
    }

    /** Tells whether the overrunning job alone was held, by us, every time. */
    private static boolean trials(Arena arena, Entrant entrant) {
        arena.enter(entrant.contender());
        arena.guest().run("dmesg -C && " + entrant.start());
        String at = Arena.AT;
        List<LabJob> jobs = arena.pool()
                .start(IntStream.range(0, 2 * Arena.TRIALS)
                        .mapToObj(i -> i < Arena.TRIALS
                                ? Pool.Spec.of(
                                        "alice",
                                        128,
                                        "name greedy%2$d await %1$sgo%2$d anon 9000 0 sleep 900".formatted(at, i))
                                : Pool.Spec.of(
                                        "alice",
                                        512,
                                        "name within%2$d await %1$sstart%2$d anon 400 0 report %1$sready%2$d await %1$send%2$d report %1$sspared%2$d"
                                                .formatted(at, i - Arena.TRIALS)))
                        .toArray(Pool.Spec[]::new));
        arena.awaitKnown(jobs);
        for (int i = 0; i < Arena.TRIALS; i++) arena.guest().run(IN_TURN.formatted(at, entrant.unit(), i));
        List<String> culprits = new ArrayList<>();
        List<String> bystanders = new ArrayList<>();
        for (int i = 0; i < Arena.TRIALS; i++) {
            culprits.add(Arena.awaitEnd(jobs.get(i), 30));
            bystanders.add(
                    arena.guest().succeeds("test -e " + at + "spared" + i)
                            ? SPARED
                            : Arena.awaitEnd(jobs.get(Arena.TRIALS + i), 30));
        }
        String nodeKills = arena.guest().run("dmesg | grep -c 'oom-kill:.*global_oom' || true");
        arena.pool().clear();
        arena.guest().run(entrant.stop());
        Table.row(entrant.contender().name(), Table.tally(culprits), Table.tally(bystanders), nodeKills);
        return culprits.stream().allMatch(Arena.OUR_HOLD::equals)
                && bystanders.stream().allMatch(SPARED::equals)
                && nodeKills.equals("0");
    }
}
