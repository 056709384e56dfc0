package org.slotwarden.lab.bench;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.slotwarden.lab.AgentClient;
import org.slotwarden.lab.Await;
import org.slotwarden.protocol.model.NodeReport;
import org.slotwarden.protocol.model.Severity;

/** What the real daemon costs, started as its service starts it, on a tree of files. */
final class AgentBench {
    private static final List<Integer> SIZES = List.of(26, 256, 2560);
    private static final int TARGET_SIZE = 256;
    private static final long WARM_UP_MILLIS = 60_000;
    /** Every periodic task has a period that divides a minute. */
    private static final long WINDOW_MILLIS = 60_000;

    private record Cost(double cpuPercent, double residentMiB) {}

    private AgentBench() {}

    static void run() throws IOException {
        Map<Integer, List<Cost>> costs = new HashMap<>();
        Table.header("Slots", "Observing: % of a core", "MiB resident", "Enforcing: % of a core", "MiB resident");
        for (int slots : SIZES) {
            List<Cost> cost = measure(slots);
            costs.put(slots, cost);
            Table.row(
                    slots,
                    cost.get(0).cpuPercent(),
                    cost.get(0).residentMiB(),
                    cost.get(1).cpuPercent(),
                    cost.get(1).residentMiB());
        }
        double worstRatio = SweepBench.run(SIZES, TARGET_SIZE);
        List<Cost> target = requireNonNull(costs.get(TARGET_SIZE));
        List<Cost> tenfold = requireNonNull(costs.get(10 * TARGET_SIZE));
        System.out.println();
        Table.target("at most 68 MiB resident", target.stream().allMatch(cost -> cost.residentMiB() <= 68));
        Table.target("at most 2% of a core observing", target.get(0).cpuPercent() <= 2);
        Table.target("at most 5% of a core enforcing", target.get(1).cpuPercent() <= 5);
        Table.target("a sweep takes at most twice a bare loop", worstRatio <= 2);
        Table.target(
                "cost grows no faster than the slots",
                IntStream.of(0, 1)
                        .allMatch(i -> tenfold.get(i).cpuPercent()
                                <= 10 * target.get(i).cpuPercent()));
    }

    /** Observing, then enforcing. */
    private static List<Cost> measure(int slots) throws IOException {
        try (FakeNode node = new FakeNode(slots, List.of())) {
            Process daemon = node.startDaemon();
            try {
                AgentClient agent = node.client();
                Await.until("the daemon", 60, agent::answers);
                Cost observing = window(daemon);
                agent.policy("'mode':'hard'");
                Cost enforcing = window(daemon);
                NodeReport report = agent.report();
                long guarded = report.slots().stream()
                        .filter(slot -> slot.jobId() != null
                                && slot.kernelLimits().memory() != null
                                && slot.kernelLimits().memory().finite())
                        .count();
                if (guarded != slots
                        || report.findings().stream().anyMatch(finding -> finding.severity() != Severity.ADVICE))
                    throw new IllegalStateException(
                            "the agent guards " + guarded + " of " + slots + " slots: " + report.findings());
                return List.of(observing, enforcing);
            } finally {
                daemon.destroyForcibly().onExit().join();
            }
        }
    }

    private static Cost window(Process daemon) throws IOException {
        Await.pause(WARM_UP_MILLIS);
        Duration before = daemon.info().totalCpuDuration().orElseThrow();
        Await.pause(WINDOW_MILLIS);
        Duration used = daemon.info().totalCpuDuration().orElseThrow().minus(before);
        String kib = Files.readString(Path.of("/proc/" + daemon.pid() + "/status"))
                .replaceFirst("(?s).*VmRSS:\\s*(\\d+).*", "$1");
        return new Cost(100.0 * used.toMillis() / WINDOW_MILLIS, Long.parseLong(kib) / 1024.0);
    }
}
