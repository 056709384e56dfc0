package org.slotwarden.lab.bench;

import java.util.ArrayList;
import java.util.List;
import org.slotwarden.lab.LabJob;

/** Who is taken when one job overruns without end, beside a larger one that keeps to its request. */
final class FullNodeRow {
    private static final String JOBS = "system.slice/condor.service/htcondor";
    /** The two pressure-based killers advise swap, to have time to act in. */
    private static final String SWAP_ON =
            "fallocate -l 1G /swap && chmod 600 /swap && mkswap -q /swap && swapon /swap && ";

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

    /** @param unit what must be running throughout */
    private record Entrant(Arena.Contender contender, String unit, String start, String stop) {
        static Entrant plain(Arena.Contender contender) {
            return new Entrant(contender, "condor", "true", "true");
        }

        static Entrant killer(String name, String unit, String start, String stop) {
            return new Entrant(new Arena.Contender(name, "none", "observe"), unit, start, stop);
        }
    }

    private FullNodeRow() {}

    static void run(Arena arena) {
        arena.guest().write("/root/oomd.json", OOMD_RULES);
        Table.header(
                "One job overruns on a full node",
                "The overrunning job",
                "The job within its request",
                "Node-wide OOM kills");
        boolean met = trials(arena, Entrant.plain(new Arena.Contender("Slotwarden soft", "none", "soft")));
        for (Entrant baseline : List.of(
                Entrant.plain(Arena.Contender.STOCK_HARD),
                Entrant.plain(Arena.Contender.STOCK_NONE),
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
        List<LabJob> overrunning = arena.start(Arena.TRIALS, "await " + Arena.AT + "go# anon 9000 0 sleep 900");
        List<String> culprits = new ArrayList<>();
        List<String> bystanders = new ArrayList<>();
        LabJob bystander = null;
        for (int i = 0; i < Arena.TRIALS; i++) {
            if (bystander == null || !bystander.undisturbed()) {
                bystander =
                        arena.pool().start("bob", 1536, "anon 1450 0 report " + Arena.AT + "ready" + i + " sleep 3000");
                arena.pool().numbers("ready" + i, 120);
            }
            arena.guest().run("systemctl is-active " + entrant.unit() + " && touch " + Arena.AT + "go" + i);
            culprits.add(Arena.awaitEnd(overrunning.get(i), 180));
            bystanders.add(Arena.awaitEnd(bystander, bystander.undisturbed() ? 0 : 10));
        }
        String nodeKills = arena.guest().run("dmesg | grep -c 'oom-kill:.*global_oom' || true");
        arena.pool().clear();
        arena.guest().run(entrant.stop());
        Table.row(entrant.contender().name(), Table.tally(culprits), Table.tally(bystanders), nodeKills);
        return culprits.stream().allMatch(Arena.OUR_HOLD::equals)
                && bystanders.stream().allMatch(Arena.RUNNING::equals)
                && nodeKills.equals("0");
    }
}
