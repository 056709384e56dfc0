package org.slotwarden.simulator;

import static java.util.Objects.requireNonNull;
import static org.slotwarden.protocol.text.Sizes.GIB;
import static org.slotwarden.protocol.text.Sizes.MIB;

import com.fasterxml.jackson.databind.node.BooleanNode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slotwarden.daemon.runtime.Lane;
import org.slotwarden.daemon.runtime.Scheduler;
import org.slotwarden.daemon.serve.Server;
import org.slotwarden.simulator.model.ModelCollector;
import org.slotwarden.simulator.model.ModelHang;
import org.slotwarden.simulator.model.ModelJob;
import org.slotwarden.simulator.model.ModelKernel;
import org.slotwarden.simulator.model.NodeSetup;
import org.slotwarden.simulator.model.Workload;
import org.slotwarden.simulator.time.SharedScheduler;

/** A small pool at work. Jobs come and go, and within two minutes most kinds of incident have happened somewhere. */
public final class DemoFleet implements AutoCloseable {
    private static final int JOBS_PER_NODE = 7;
    private static final NodeSetup HARD = NodeSetup.of(32 * GIB);
    private static final NodeSetup NO_LIMITS = HARD.with("CGROUP_MEMORY_LIMIT_POLICY", "none");
    private static final List<NodeSetup> SETUPS = List.of(
            HARD,
            HARD,
            HARD.running("23.9.6", 2),
            HARD,
            HARD.running("9.0.19", 1),
            HARD,
            NO_LIMITS,
            NO_LIMITS,
            NO_LIMITS,
            NO_LIMITS,
            HARD,
            HARD.with("BASE_CGROUP", ""));

    private final Scheduler scheduler;

    private final Random random = new Random(17);
    private final List<SimulatedNode> workers = new ArrayList<>();
    private final SimulatedNode submitNode;
    private final Map<String, Server> servers = new LinkedHashMap<>();
    private @Nullable SimulatorSshServer ssh;
    private @Nullable SharedScheduler time;
    private int cluster = 4400;

    /** Starts the fleet in real time, behind an SSH server on loopback. */
    public static DemoFleet start() throws IOException {
        SharedScheduler threads = new SharedScheduler(2);
        DemoFleet fleet = new DemoFleet(threads);
        fleet.time = threads;
        fleet.ssh = new SimulatorSshServer(fleet.servers);
        return fleet;
    }

    DemoFleet(Scheduler scheduler) {
        this.scheduler = scheduler;

        for (NodeSetup setup : SETUPS) {
            SimulatedNode node = SimulatedNode.create("wn%03d".formatted(workers.size() + 1), setup, scheduler);
            workers.add(node);
            DemoHistory.write(node, scheduler.epochMillis());
            node.kernel().setService("cvmfs.service", (400 + random.nextInt(900)) * MIB);
            for (int j = 0; j < JOBS_PER_NODE - 1; j++) start(node, ordinary(), 20 + random.nextInt(60));
        }
        submitNode = SimulatedNode.create(
                "submit01",
                NodeSetup.of(16 * GIB).with("DAEMON_LIST", "MASTER SCHEDD").with("MAX_JOBS_PER_OWNER", "100000"),
                scheduler);
        workers.forEach(node -> submitNode.schedd().submitTo(node.kernel()));
        ModelCollector collector = new ModelCollector();
        workers.forEach(node -> node.condor().join(collector, 2000));
        DemoHistory.storePolicy(workers.get(2), "{\"closeOn\": \"recommended\"}");
        workers.get(11).condor().setSlotAttribute("Draining", BooleanNode.TRUE);
        workers.get(5).policyFile().write("{\"managed\": true, \"allowance\": \"128M\"}");
        nodes().forEach(node ->
                servers.put(node.host(), node.startAgent(scheduler).server()));
        stageTrouble();
        scheduler.lane("negotiator").every(4000, 4000, this::startMoreJobs);
    }

    private void stageTrouble() {
        start(workers.get(1), new Workload("analysis", "group_physics", "fit", 2048, 3000, 0, 300, 100, 600, -1), 14);
        start(
                workers.get(2),
                new Workload("imaging", "group_astronomy", "stack", 2048, 200, 0, 6000, 200, 1800, -1),
                30);

        start(
                workers.get(4),
                new Workload("simulation", "group_physics", "transport", 2048, 2600, 0, 0, 200, 3600, -1),
                10);
        start(workers.get(6), new Workload("analysis", "group_physics", "fit", 2048, 2900, 0, 500, 100, 1800, -1), 40);
        SimulatedNode grid = workers.get(0);
        grid.kernel()
                .runPayloads(
                        start(
                                grid,
                                new Workload("grid", "group_physics", "pilot", 6144, 4200, 0, 900, 90, 3600, -1),
                                30),
                        3);
        // One dead NFS server hangs jobs on several nodes.
        for (int node : List.of(3, 5, 7))
            start(
                    workers.get(node),
                    new Workload("genomics", "group_biology", "align", 4096, 1500, 0, 2000, 200, 420, 20),
                    20);
        ModelKernel leaky = workers.get(10).kernel();
        leaky.escape(start(
                workers.get(10),
                new Workload("genomics", "group_biology", "align", 4096, 3000, 0, 0, 50, 3600, -1),
                10));
        leaky.leaveCgroupBehind("slot1_16");

        SimulatedNode crowded = workers.get(8);
        start(crowded, new Workload("simulation", "group_physics", "transport", 8192, 7700, 0, 0, 400, 900, -1), 30);
        Lane trouble = scheduler.lane("trouble");
        stageRareTrouble(trouble);
        trouble.every(0, 1_200_000, () -> fillScratch(workers.get(2), trouble));
        crowded.kernel().setService("squid.service", GIB);
        trouble.every(12_000, 300_000, () -> {
            crowded.kernel().setService("squid.service", 20 * GIB);
            trouble.after(20_000, () -> crowded.kernel().setService("squid.service", GIB));
        });

        submitNode.schedd().hold("imaging", 1, "via condor_hold (by user imaging)", 40);
        for (int wave = 0; wave < 4; wave++) {
            trouble.after(
                    wave * 5000L,
                    () -> submitNode
                            .schedd()
                            .hold(
                                    "genomics",
                                    13,
                                    "Transfer input files failure: reading from file /data/run42/reads.fq: No such file or directory",
                                    3500));
        }
    }

    /** The node closes itself within a minute, and reopens three minutes after the job has gone. */
    private void fillScratch(SimulatedNode node, Lane trouble) {
        node.faults()
                .fillScratch(start(
                        node, new Workload("genomics", "group_biology", "sort", 1024, 300, 0, 0, 100, 90, -1), 0));
        trouble.after(90_000, node.faults()::emptyScratch);
    }

    private void stageRareTrouble(Lane trouble) {
        SimulatedNode gpu = workers.get(9);
        gpu.kernel()
                .setHang(
                        start(
                                gpu,
                                new Workload("imaging", "group_astronomy", "train", 4096, 1800, 0, 0, 200, 3600, 15),
                                10),
                        ModelHang.GPU);
        SimulatedNode grid = workers.get(0);
        grid.kernel()
                .setHang(
                        start(grid, new Workload("grid", "group_physics", "setup", 1024, 200, 0, 0, 200, 3600, 15), 10),
                        ModelHang.CVMFS);
        workers.get(7).kernel().hangService("node_exporter", ModelHang.NFS);
        ModelJob bound =
                start(gpu, new Workload("simulation", "group_physics", "lattice", 8192, 6000, 0, 0, 400, 900, -1), 20);
        trouble.after(25_000, () -> gpu.kernel().killOnNumaNode(bound));
        ModelJob fetching =
                start(workers.get(3), new Workload("grid", "group_physics", "fetch", 1024, 90, 0, 0, 50, 900, -1), 20);
        trouble.after(35_000, () -> workers.get(3).kernel().killFilledBy(fetching, "sock"));
        ModelJob thrashing = start(
                workers.get(10),
                new Workload("imaging", "group_astronomy", "stack", 2048, 1500, 0, 400, 200, 900, -1),
                20);
        trouble.after(45_000, () -> workers.get(10).kernel().killBySystemdOomd(thrashing));
    }

    private void startMoreJobs() {
        for (SimulatedNode node : workers) {
            if (!node.condor().takesJobs() || node.kernel().jobCount() >= JOBS_PER_NODE || random.nextBoolean())
                continue;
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

    private ModelJob start(SimulatedNode node, Workload workload, long ageSeconds) {
        ModelJob job = node.kernel().start(workload, ++cluster + "." + random.nextInt(4));
        node.kernel().age(job, ageSeconds * 1000);
        return job;
    }

    /** The execute nodes, and then the submit node. */
    public List<SimulatedNode> nodes() {
        return Stream.concat(workers.stream(), Stream.of(submitNode)).toList();
    }

    Map<String, Server> servers() {
        return servers;
    }

    public SharedScheduler time() {
        return requireNonNull(time);
    }

    public SimulatorSshServer ssh() {
        return requireNonNull(ssh);
    }

    @Override
    public void close() throws IOException {
        if (time != null) time.close();
        if (ssh != null) ssh.close();
    }
}
