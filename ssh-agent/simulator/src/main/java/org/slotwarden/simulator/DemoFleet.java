package org.slotwarden.simulator;

import static org.slotwarden.protocol.text.Sizes.GIB;
import static org.slotwarden.protocol.text.Sizes.MIB;

import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.slotwarden.daemon.runtime.Lane;
import org.slotwarden.daemon.serve.Server;
import org.slotwarden.simulator.model.Workload;
import org.slotwarden.simulator.time.SharedScheduler;

/** A small pool at work: jobs come and go, a few overrun, one hangs on NFS, and one node's squid eats its memory. */
public final class DemoFleet implements AutoCloseable {
    private static final int NODES = 12;
    private static final int JOBS_PER_NODE = 7;
    private static final long NODE_BYTES = 32 * GIB;

    private final SharedScheduler scheduler = new SharedScheduler(2);
    private final Random random = new Random(17);
    private final List<SimulatedNode> nodes = new ArrayList<>();
    private final SimulatorSshServer ssh;
    private int cluster = 4400;

    public DemoFleet() throws IOException {
        Map<String, Server> servers = new LinkedHashMap<>();
        for (int i = 0; i < NODES; i++) {
            // The second half is a site that has switched HTCondor's own limits off.
            SimulatedNode node = SimulatedNode.create("wn%03d".formatted(i + 1), NODE_BYTES, i < NODES / 2, scheduler);
            nodes.add(node);
            node.kernel().setService("cvmfs.service", (400 + random.nextInt(900)) * MIB);
            for (int j = 0; j < JOBS_PER_NODE - 1; j++) start(node, ordinary(), 20 + random.nextInt(60));
            servers.put(node.host(), node.startAgent(scheduler).server());
        }
        stageTrouble();
        ssh = new SimulatorSshServer(servers);
        scheduler.lane("negotiator").every(4000, 4000, this::fill);
    }

    private void stageTrouble() {
        start(nodes.get(1), new Workload("analysis", "group_physics", "fit", 2048, 3000, 0, 300, 100, 600, -1), 14);
        start(nodes.get(3), new Workload("genomics", "group_biology", "align", 4096, 1500, 0, 2000, 200, 420, 20), 20);
        start(nodes.get(6), new Workload("analysis", "group_physics", "fit", 2048, 2900, 0, 500, 100, 1800, -1), 40);
        SimulatedNode crowded = nodes.get(8);
        start(crowded, new Workload("simulation", "group_physics", "transport", 8192, 7700, 0, 0, 400, 900, -1), 30);
        Lane squid = scheduler.lane("squid");
        squid.every(12_000, 300_000, () -> {
            crowded.kernel().setService("squid.service", 20 * GIB);
            squid.after(20_000, () -> crowded.kernel().setService("squid.service", GIB));
        });
    }

    private void fill() {
        for (SimulatedNode node : nodes) {
            if (node.kernel().jobCount() >= JOBS_PER_NODE || random.nextBoolean()) continue;
            start(
                    node,
                    random.nextInt(25) == 0
                            ? new Workload(
                                    "analysis",
                                    "group_physics",
                                    "fit",
                                    2048,
                                    2600 + random.nextInt(800),
                                    0,
                                    300,
                                    40,
                                    400,
                                    -1)
                            : ordinary(),
                    0);
        }
    }

    private Workload ordinary() {
        long seconds = 120L + random.nextInt(600);
        return switch (random.nextInt(4)) {
            case 0 ->
                new Workload(
                        "analysis",
                        "group_physics",
                        "fit",
                        2048,
                        600 + random.nextInt(1200),
                        0,
                        200 + random.nextInt(1500),
                        60,
                        seconds,
                        -1);
            case 1 ->
                new Workload(
                        "simulation",
                        "group_physics",
                        "transport",
                        4096,
                        2000 + random.nextInt(1700),
                        0,
                        100,
                        90,
                        seconds,
                        -1);
            case 2 ->
                new Workload(
                        "genomics",
                        "group_biology",
                        "align",
                        4096,
                        900 + random.nextInt(900),
                        1024,
                        1500 + random.nextInt(2500),
                        80,
                        seconds,
                        -1);
            default ->
                new Workload(
                        "imaging",
                        "group_astronomy",
                        "stack",
                        2048,
                        150 + random.nextInt(400),
                        0,
                        1500 + random.nextInt(2000),
                        120,
                        seconds,
                        -1);
        };
    }

    private void start(SimulatedNode node, Workload workload, long ageSeconds) {
        node.kernel().age(node.kernel().start(workload, ++cluster + "." + random.nextInt(4)), ageSeconds * 1000);
    }

    public List<SimulatedNode> nodes() {
        return List.copyOf(nodes);
    }

    public SimulatorSshServer ssh() {
        return ssh;
    }

    @Override
    public void close() throws IOException {
        scheduler.close();
        ssh.close();
    }
}
