package org.slotwarden.simulator.seeded;

import static java.util.Objects.requireNonNullElse;
import static org.slotwarden.protocol.text.Sizes.GIB;
import static org.slotwarden.protocol.text.Sizes.MIB;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.slotwarden.core.overcommit.Tolerance;
import org.slotwarden.core.policy.HoldCode;
import org.slotwarden.daemon.Agent;
import org.slotwarden.daemon.journal.Journal;
import org.slotwarden.daemon.runtime.Lane;
import org.slotwarden.daemon.serve.Peer;
import org.slotwarden.daemon.serve.Session;
import org.slotwarden.protocol.model.Limit;
import org.slotwarden.protocol.wire.Request;
import org.slotwarden.protocol.wire.Wire;
import org.slotwarden.simulator.SimulatedNode;
import org.slotwarden.simulator.model.ModelCondor;
import org.slotwarden.simulator.model.ModelJob;
import org.slotwarden.simulator.model.NodeSetup;
import org.slotwarden.simulator.model.Workload;
import org.slotwarden.simulator.pool.StartdGate;
import org.slotwarden.simulator.time.ManualScheduler;

/**
 * One run of the real agent over the modelled kernel, which its seed decides wholly. First everything goes wrong at
 * random. Then nothing does, and the agent must recover. Last it is stopped, and must leave the node as it found it.
 */
final class Simulation {
    static final long NODE_BYTES = 8 * GIB;
    private static final int SLOTS = 3;
    private static final long CALM_MILLIS = 26_000;

    private final SplittableRandom random;
    private final boolean overcommits;
    /** Whether the startd has restarted with safe overcommit's extra memory. */
    private final boolean packs;

    private final StartdGate gate;
    private final ManualScheduler time = new ManualScheduler();
    private final Lane world = time.lane("world");
    private final SimulatedNode node;
    private final Invariants invariants;
    private final Consumer<String> trace;
    private final boolean condorSetsLimits;
    private final boolean escapes;

    // Each run leaves some kinds of fault out, or the others would never get far.
    private final double stallChance;
    private final double failChance;
    private final double crashChance;
    private final boolean startdFails;

    private boolean calm;
    private StallingScheduler lanes;
    private Agent agent;
    private Session operator;
    private int started;

    Simulation(long seed, Consumer<String> lines) {
        random = new SplittableRandom(seed);
        overcommits = seed % 7 == 0;
        packs = overcommits && random.nextInt(3) > 0;
        long swapBytes = overcommits ? any(0L, GIB, 16 * GIB) : 0;
        trace = line -> lines.accept(time.steadyMillis() + " ms: " + line);
        condorSetsLimits = random.nextBoolean();
        escapes = !packs && random.nextInt(25) == 0;
        stallChance = pick(0, 0.1, 0.5);
        failChance = pick(0, 0, 0.03, 0.25);
        crashChance = pick(0, 0, 0.005, 0.03);
        startdFails = random.nextBoolean();
        node = SimulatedNode.create(
                "wn001",
                NodeSetup.of(NODE_BYTES)
                        .withSwapBytes(swapBytes)
                        .with("CGROUP_MEMORY_LIMIT_POLICY", condorSetsLimits ? "hard" : "none"),
                time);
        if (random.nextBoolean()) node.kernel().reuseCgroups();
        node.kernel().setSwapSpeed(any(2, 200, 2000) * MIB);
        invariants = new Invariants(node, swapBytes, time, trace);
        gate = new StartdGate(
                node.condor(),
                OvercommitInvariants.BASE_BYTES,
                time,
                () -> lanes.alive() && agent != null ? agent.snapshot() : null);
    }

    /** Throws at the first violation. */
    void run() {
        if (packs) restartStartdAndPack();
        else startAgent();
        changePolicy();
        world.every(0, 250, () -> {
            invariants.overcommit.check(lanes.alive());
            invariants.check();
        });
        world.execute(this::fillSlots);
        world.after(500, this::disturb);
        time.pass(escapes ? 170_000 : 35_000);

        calm = true;
        trace.accept("nothing goes wrong from now on");
        lanes.setStallChance(0);
        node.condor().setHealth(ModelCondor.Health.WELL);
        node.kernel().setService("squid.service", 0);
        for (Invariants.Tracked one : invariants.jobs)
            if (random.nextInt(4) > 0) node.kernel().resize(one.job, one.givenBytes / 8);
        time.pass(CALM_MILLIS);
        invariants.requireCeilings();
        invariants.overcommit.requireNoneWaitsInVain();

        CompletableFuture<Void> stopped = agent.stop();
        for (int second = 0; second < 45 && !stopped.isDone(); second++) time.pass(1000);
        if (!stopped.isDone()) throw new AssertionError("the agent did not stop");
        CompletableFuture<Void> unused = agent.flush();
        lanes.die();
        invariants.requireAllUndone();
        invariants.requireAudited(new Journal(node.state(), time).events().toList());
        invariants.check();
    }

    /** It takes minutes for extra jobs to be let in, and nothing goes wrong meanwhile. */
    private void restartStartdAndPack() {
        calm = true;
        startAgent();
        time.pass(100);
        send(new Request.SetPolicy(
                1,
                Wire.JSON
                        .createObjectNode()
                        .put("mode", "soft")
                        .put("safeOvercommit", 2)
                        .put("nodeReserve", "2G"),
                null,
                true,
                null,
                null,
                null));
        time.pass(100);
        node.condor().restartStartdPeacefully();
        for (long millis : List.of(125_000, 5000)) {
            for (int tries = 0; tries < 6; tries++) startExtraJob();
            time.pass(millis);
        }
        for (int tries = 0; tries < 6; tries++) startExtraJob();
        calm = false;
        lanes.setStallChance(stallChance);
    }

    private void startExtraJob() {
        long givenMiB = 1024L * random.nextInt(1, 3);
        Tolerance tolerance =
                any(Tolerance.REQUEUE, Tolerance.REQUEUE, Tolerance.PARKING, Tolerance.PARKING, Tolerance.NONE);
        if (!gate.admits(invariants.overcommit.claimedBytes(), givenMiB * MIB, tolerance)) return;
        Invariants.Tracked tracked = track(
                Workload.of("alice", givenMiB, givenMiB / 5, (long) pick(60, 150))
                        .withSeconds((long) pick(150, 600, 600)),
                tolerance);
        invariants.overcommit.check(lanes.alive());
        invariants.overcommit.admitted(tracked);
    }

    private Invariants.Tracked track(Workload work, Tolerance tolerance) {
        ModelJob job = node.kernel().start(work, ++started + ".0");
        Invariants.Tracked tracked = new Invariants.Tracked(job, work.requestMiB() * MIB, time.steadyMillis());
        if (!condorSetsLimits) tracked.original = Limit.UNLIMITED;
        tracked.tolerance = tolerance;
        StartdGate.setTolerance(node.condor(), job, tolerance);
        if (packs) node.kernel().setExitTime(job, any(0, 0, 2000, 600_000));
        invariants.jobs.add(tracked);
        trace.accept("job " + job.id() + " starts as " + job.runId() + ": " + tolerance + ", " + work);
        return tracked;
    }

    Stream<String> fates() {
        return invariants.jobs.stream()
                .map(one -> requireNonNullElse(one.job.fate(), "still running").replaceFirst(":.*", ""));
    }

    private void startAgent() {
        trace.accept("the agent starts");
        lanes = new StallingScheduler(time, random, calm ? 0 : stallChance, invariants::check);
        try {
            agent = new Agent(new FaultyNode(this, lanes, invariants).over(node.access(null)), lanes, List.of());
            CompletableFuture<Void> unused =
                    agent.start(event -> trace.accept(event.finding().summary()));
            operator = agent.server().open(new Operator());
        } catch (StallingScheduler.Crash crash) {
            trace.accept("it did not get far");
        }
    }

    boolean writeFails() {
        return !calm && random.nextDouble() < failChance;
    }

    boolean crashesNow() {
        if (calm || random.nextDouble() >= crashChance) return false;
        crash();
        return true;
    }

    private void crash() {
        trace.accept("the agent dies");
        lanes.die();
        invariants.crashed();
        world.after(random.nextLong(500, random.nextInt(8) == 0 ? 12_000 : 3000), this::startAgent);
    }

    /** A slot's next job can follow within moments. */
    private void fillSlots() {
        if (calm) return;
        if (packs) startExtraJob();
        else if (node.kernel().jobCount() < SLOTS) startJob();
        world.after(random.nextLong(20, 700), this::fillSlots);
    }

    private void startJob() {
        long givenMiB = 256L << random.nextInt(3);

        Workload work = Workload.of("alice", givenMiB, size(givenMiB), (long) pick(40, 150, 600))
                .withCacheMiB(random.nextBoolean() ? 0 : 300)
                .withSeconds(escapes ? 400 : (long) pick(3, 12, 400));
        Invariants.Tracked tracked = track(work, any(Tolerance.REQUEUE, Tolerance.REQUEUE, Tolerance.PARKING));
        ModelJob job = tracked.job;
        ModelJob.Pages pages = random.nextInt(3) == 0 ? any(ModelJob.Pages.values()) : ModelJob.Pages.PLAIN;
        node.kernel().setPages(job, pages);
        tracked.pages = pages;
        tracked.awaited = any(HoldCode.OWN, HoldCode.OWN, HoldCode.OWN, HoldCode.RETRY, HoldCode.OUT_OF_MEMORY);
        node.condor().setAwaitedCode(job, tracked.awaited);
        tracked.escaped = escapes && random.nextBoolean();
        if (tracked.escaped) node.kernel().escape(job);
        trace.accept("job " + job.id() + " has pages that are " + pages);
        if (condorSetsLimits && random.nextBoolean()) writeLimitLate(tracked);
    }

    /** HTCondor moves a job in first, and writes its limit after. */
    private void writeLimitLate(Invariants.Tracked tracked) {
        Limit limit = tracked.original;
        tracked.original = Limit.UNLIMITED;
        node.kernel().writeLimit(tracked.job, Limit.UNLIMITED);
        world.after(random.nextLong(150), () -> {
            node.kernel().writeLimit(tracked.job, limit);
            tracked.original = limit;
        });
    }

    private long size(long givenMiB) {
        return (long) (givenMiB * pick(0.2, 0.2, 0.5, 0.5, 0.99, 1.05, 1.2, 1.7));
    }

    private void disturb() {
        if (calm) return;
        List<Invariants.Tracked> running =
                invariants.jobs.stream().filter(one -> one.job.fate() == null).toList();
        Invariants.Tracked one = running.isEmpty() ? null : running.get(random.nextInt(running.size()));
        switch (random.nextInt(12)) {
            case 0 -> changePolicy();
            case 1, 2 -> {
                ModelCondor.Health health = startdFails ? any(ModelCondor.Health.values()) : ModelCondor.Health.WELL;
                trace.accept("the startd is " + health);
                node.condor().setHealth(health);
            }
            case 3, 4, 5 -> {
                if (!packs || random.nextInt(4) == 0) runShort();
                else {
                    trace.accept("every job grows to its request");
                    running.forEach(each -> node.kernel().resize(each.job, each.givenBytes));
                }
            }
            case 6, 7, 8 -> {
                if (one != null)
                    node.kernel()
                            .resize(
                                    one.job,
                                    Math.min(
                                            packs ? one.givenBytes * 21 / 20 : Long.MAX_VALUE,
                                            size(one.givenBytes / MIB) * MIB));
            }
            case 9 -> {
                if (crashChance > 0 && lanes.alive()) crash();
            }
            default -> {
                if (one != null) act(one);
            }
        }
        world.after(random.nextLong(escapes ? 30_000 : 3000), this::disturb);
    }

    /** A service takes the node into its reserve, often for less time than lies between two looks. */
    private void runShort() {
        node.kernel().setService("squid.service", 0);
        node.kernel().advance();
        long bytes = node.kernel().availableBytes() - any(900, 1900) * MIB;
        trace.accept("a service takes " + bytes / MIB + " MiB");
        node.kernel().setService("squid.service", Math.max(0, bytes));
        world.after(random.nextLong(random.nextBoolean() ? 1200 : 8000), () -> {
            trace.accept("the service gives it back");
            node.kernel().setService("squid.service", 0);
        });
    }

    private void changePolicy() {
        ObjectNode changes = Wire.JSON
                .createObjectNode()
                .put("mode", any("hard", "hard", "hard", "soft", "soft", "observe"))
                .put("factor", pick(1, 1, 1.5))
                .put("graceSeconds", pick(0, 0, 3))
                .put("requeueWhenShort", random.nextBoolean())
                .put("allowRequeues", packs || random.nextInt(8) > 0)
                .put("safeOvercommit", overcommits ? pick(2, 2, 1) : 1)
                .put("maxEndingsPerHour", pick(2, 60, 60))
                .put("nodeReserve", "2G")
                .put("holdTimeoutSeconds", 10);
        send(new Request.SetPolicy(1, changes, null, true, null, null, null));
    }

    private void act(Invariants.Tracked one) {
        String action = any("freeze", "freeze", "thaw", "hold", "requeue", "set-limit");
        int seconds = random.nextInt(1, 15);
        if (action.equals("freeze"))
            one.operatorFreezeMillis = Math.max(
                    one.operatorFreezeMillis, time.steadyMillis() + seconds * 1000L + StallingScheduler.OTHER_MILLIS);
        if (action.equals("set-limit")) one.operatorLimitBytes = one.givenBytes * 5 / 4;
        one.askedToEnd |= action.equals("hold") || action.equals("requeue");
        trace.accept("an operator asks to " + action + " job " + one.job.id());
        send(new Request.Act(1, one.job.runId(), action, one.givenBytes * 5 / 4, seconds, null, null));
    }

    private void send(Request request) {
        byte[] line = Wire.line(request);
        if (lanes.alive()) operator.received(line, 0, line.length);
    }

    @SafeVarargs
    private <T> T any(T... values) {
        return values[random.nextInt(values.length)];
    }

    private double pick(double... values) {
        return values[random.nextInt(values.length)];
    }

    private static final class Operator implements Peer {
        @Override
        public String user() {
            return "someone";
        }

        @Override
        public boolean admin() {
            return true;
        }

        @Override
        public void send(byte[] line) {}

        @Override
        public long backlogBytes() {
            return 0;
        }

        @Override
        public void close() {}
    }
}
