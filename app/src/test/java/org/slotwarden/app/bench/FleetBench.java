package org.slotwarden.app.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import javafx.scene.control.ToggleButton;
import org.slotwarden.app.connect.AgentConnection;
import org.slotwarden.app.demo.Demo;
import org.slotwarden.app.fleet.Fleet;
import org.slotwarden.app.fleet.NodeState;
import org.slotwarden.app.ssh.Target;
import org.slotwarden.app.ssh.UserLogin;
import org.slotwarden.app.store.Database;
import org.slotwarden.app.view.Ui;
import org.slotwarden.app.workspace.SavedFleet;
import org.slotwarden.app.workspace.Workspace;
import org.slotwarden.lab.Await;
import org.slotwarden.lab.Host;
import org.slotwarden.lab.bench.Table;
import org.slotwarden.protocol.model.PolicyState;
import org.slotwarden.protocol.wire.Request;

/** {@code from-source bench fleet}: the real console, logging in as ssh's configuration says, to simulated nodes on loopback. */
public final class FleetBench {
    private static final Target DEFAULTS = Target.defaults("", 0, null, null);
    private static final int WINDOW_SECONDS = 60;
    /** For the compiler to finish what the logins gave it. */
    private static final int SETTLE_MILLIS = 20_000;

    private final int size;
    private final Path home = Files.createTempDirectory("slotwarden-bench");
    private final Process simulator;
    private final BufferedReader answers;
    private final Map<String, Long> figures = new LinkedHashMap<>();

    private FleetBench(int size) throws IOException {
        this.size = size;
        simulator = FarFleet.start(size, home);
        answers = simulator.inputReader(UTF_8);
    }

    /** Its argument is "collector", "demo" or a number of nodes. Each needs a fresh process, since memory is measured. */
    public static void main(String[] args) throws Exception {
        System.out.println("\n## fleet: " + args[0]);
        switch (args[0]) {
            case "collector" -> collector();
            case "demo" -> demo();
            default -> nodes(Integer.parseInt(args[0]));
        }
        System.exit(0);
    }

    private static void collector() throws Exception {
        Table.header("Nodes in a collector's answer", "On screen, ms", "Baseline: through ssh alone, ms");
        long answerMillis = CollectorBench.run(10_000);
        long unused = CollectorBench.run(1000);
        Table.target("a collector's answer is on screen in 3 s", answerMillis <= 3000);
    }

    private static void demo() throws Exception {
        long most = 0;
        try (Ui ui = Ui.withDefaults(prompter -> Demo.open("bench"))) {
            for (int second = 0; second < WINDOW_SECONDS; second++) {
                Await.pause(1000);
                most = Math.max(most, memoryMiB());
            }
        }
        Table.header("Figure", "The demo");
        Table.row("Peak memory, MiB", most);
        Table.target("the demo stays within 350 MiB", most <= 350);
    }

    private static void nodes(int size) throws Exception {
        Map<String, Long> figures = new FleetBench(size).run();
        Table.header("Figure", size + " nodes");
        figures.forEach((name, value) -> Table.row(name, value));
        System.out.println();
        Table.target("an unwatched node costs at most 300 bytes/s", figures.get("An unwatched node, bytes/s") <= 300);
        for (String page : List.of("On the Overview", "On the Fleet page"))
            Table.target(
                    page + ", the UI thread's waits are at most 33 ms at p99, and 100 at the longest",
                    figures.get(page + ": wait p99, ms") <= 33 && figures.get(page + ": longest wait, ms") <= 100);
        long mostMiB = size <= 1000 ? 600 : 1536;
        Table.target(
                "the console stays within " + mostMiB + " MiB", figures.get("Console's peak memory, MiB") <= mostMiB);
        if (size <= 1000) {
            Table.target("all live in 90 s", figures.get("All live, s") <= 90);
            Table.target(
                    "nodes in trouble delay the others' logins by at most 10 s",
                    figures.get("In trouble: the others live, s") <= figures.get("All live, s") + 10);
            Table.target("the console takes at most 20% of a core", figures.get("Console's CPU, % of a core") <= 20);
        }
        Table.target(
                "nodes in trouble cost the others no link, and at most 100 ms at p99",
                figures.get("In trouble: other links lost") == 0
                        && figures.get("In trouble: round trip p99, ms") <= figures.get("Round trip p99, ms") + 100);
    }

    private Map<String, Long> run() throws Exception {
        try {
            long[] unused = tell("");

            try (Ui ui = open()) {
                Fleet fleet = ui.workspace.fleet();
                figures.put("All live, s", connect(fleet, 0));
                Await.pause(SETTLE_MILLIS);
                steady(fleet);
                waits("On the Overview");
                ui.screenshot("bench-overview-" + size);
                Ui.run(() -> ui.find("#tab-fleet", ToggleButton.class).fire());
                Await.pause(SETTLE_MILLIS / 2);
                long before = cpuMillis(ProcessHandle.current());
                Await.pause(20_000);
                figures.put("On the Fleet page: CPU, % of a core", (cpuMillis(ProcessHandle.current()) - before) / 200);
                waits("On the Fleet page");
                long[] ignored = tell("trouble");
                Set<String> lost = new HashSet<>();
                figures.put("In trouble: round trip p99, ms", roundTrips(fleet, lost));
                figures.put("In trouble: other links lost", (long) lost.size());
                figures.put(
                        "In trouble: nodes shown as lost",
                        fleet.nodes().stream().filter(NodeState::stale).count());
                ui.screenshot("bench-fleet-" + size);
            }
            if (size > 1000) return figures;
            try (Ui ui = open()) {
                figures.put("In trouble: the others live, s", connect(ui.workspace.fleet(), size / 10));
            }
            figures.put("Baseline: ssh to each of the others, 8 at a time, s", (long)
                    Math.ceil(FarFleet.secondsBySsh(home, size / 10 + 1, size)));
            return figures;
        } finally {
            simulator.destroyForcibly();
            Host.delete(home);
        }
    }

    private void waits(String page) throws Exception {
        Probe.Samples waits = new Probe.Samples();
        waits.take(20_000);
        figures.put(page + ": wait p99, ms", waits.result().p99());
        figures.put(page + ": longest wait, ms", waits.result().longest());
    }

    private Ui open() throws Exception {
        return Ui.withDefaults(prompter -> Workspace.of(
                AgentConnection.Route.standard(new UserLogin(home, Map.of(), prompter)),
                Database.open(home.resolve("console.db")),
                null,
                new SavedFleet(home.resolve("fleet.json")),
                DEFAULTS,
                "bench",
                InstantSource.system(),
                () -> {}));
    }

    /** Gives each relay's bytes so far. */
    private long[] tell(String command) throws IOException {
        simulator.getOutputStream().write((command + "\n").getBytes(UTF_8));
        simulator.getOutputStream().flush();
        return Arrays.stream(answers.readLine().split(" ", -1))
                .mapToLong(Long::parseLong)
                .toArray();
    }

    /** Seconds until every node but the first few shows its jobs. */
    private long connect(Fleet fleet, int skipped) {
        long start = System.nanoTime();
        for (int number = 1; number <= size; number++) fleet.add(Target.parse(FarFleet.name(number), DEFAULTS));
        Await.until(
                "the fleet",
                900,
                () -> fleet.nodes().stream()
                        .skip(skipped)
                        .allMatch(
                                node -> node.connected() && node.roster().runs().size() >= FarFleet.SLOTS - 1));
        if (skipped == 0) noteMemory();
        return TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - start) + 1;
    }

    private void steady(Fleet fleet) throws IOException {
        // The window looks at none, and would undo a look of ours.
        fleet.link(FarFleet.name(1)).orElseThrow().setWatching(true);
        long[] before = tell("");
        long console = cpuMillis(ProcessHandle.current());
        long far = cpuMillis(simulator.toHandle());
        figures.put("Round trip p99, ms", roundTrips(fleet, new HashSet<>()));
        long[] after = tell("");
        figures.put(
                "An unwatched node, bytes/s",
                IntStream.range(1, after.length)
                                .mapToLong(i -> after[i] - before[i])
                                .max()
                                .orElseThrow()
                        / WINDOW_SECONDS);
        figures.put("Baseline: a full report every 2 s, bytes/s", (after[0] - before[0]) / WINDOW_SECONDS);
        figures.put("Console's CPU, % of a core", (cpuMillis(ProcessHandle.current()) - console) / WINDOW_SECONDS / 10);
        figures.put("Simulator's CPU, % of a core", (cpuMillis(simulator.toHandle()) - far) / WINDOW_SECONDS / 10);
    }

    /** Asks the nodes that have no relay in turn, for the length of the window. */
    private long roundTrips(Fleet fleet, Set<String> lost) {
        List<Long> millis = new ArrayList<>();
        long end = System.nanoTime() + TimeUnit.SECONDS.toNanos(WINDOW_SECONDS);
        for (int i = 0; System.nanoTime() - end < 0; i++) {
            long start = System.nanoTime();
            Object unused = fleet.ask(
                            FarFleet.name(size / 10 + 1 + i % (size - size / 10)),
                            Request.GetPolicy::new,
                            PolicyState.class)
                    .exceptionally(failure -> null)
                    .join();
            millis.add((System.nanoTime() - start) / 1_000_000);
            fleet.nodes().stream().skip(size / 10).filter(NodeState::stale).forEach(node -> lost.add(node.name()));
            if (i % 50 == 0) noteMemory();
            Await.pause(100);
        }
        return Table.percentile(millis, 99);
    }

    private static long cpuMillis(ProcessHandle process) {
        return process.info().totalCpuDuration().orElseThrow().toMillis();
    }

    private void noteMemory() {
        figures.merge("Console's peak memory, MiB", memoryMiB(), Math::max);
    }

    /** The proportional set size, since a collector may map its heap several times. */
    private static long memoryMiB() {
        String kib = Host.run(
                "sed",
                "-n",
                "s/^Pss: *\\([0-9]*\\).*/\\1/p",
                "/proc/" + ProcessHandle.current().pid() + "/smaps_rollup");
        return Long.parseLong(kib) / 1024;
    }
}
