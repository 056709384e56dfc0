package org.slotwarden.simulator.pool;

import static org.slotwarden.protocol.text.Sizes.GIB;
import static org.slotwarden.protocol.text.Sizes.MIB;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.overcommit.Tolerance;
import org.slotwarden.daemon.Agent;
import org.slotwarden.simulator.SimulatedNode;
import org.slotwarden.simulator.model.Curve;
import org.slotwarden.simulator.model.ModelJob;
import org.slotwarden.simulator.model.NodeSetup;
import org.slotwarden.simulator.model.Workload;
import org.slotwarden.simulator.time.ManualScheduler;

/** One node of 128 GiB under a queue that never empties, until it has finished a given amount of work. */
final class PackingRun {
    static final long BASE_MIB = 124 << 10;
    private static final long TOTAL_BYTES = 128 * GIB;
    private static final long GROWTH_MIB_PER_SECOND = 2048;
    private static final long SWAP_BYTES_PER_SECOND = 200 * MIB;
    private static final long EXIT_MILLIS = 10_000;
    private static final long NEGOTIATOR_MILLIS = 60_000;
    private static final long WORKLIFE_MILLIS = 1_200_000;
    /** How far down the queue a claim looks for a job of its size. */
    private static final int LOOKAHEAD = 100;

    /**
     * @param memoryTimes what the site's own MEMORY hands out, as a multiple of the usual
     * @param swapGiB with any, jobs may run only once
     */
    record Setup(boolean withAgent, int memoryTimes, long swapGiB, boolean shuffled) {}

    /** @param workPerSecond requested MiB, of the jobs that finished */
    record Result(double workPerSecond, double lostShare, long kills, long requeues, double parkedShare, double days) {}

    private record Claim(Curve curve, ModelJob job, long claimedMillis, long startedMillis) {}

    private final List<Curve> curves;
    private final Setup setup;
    private final Tolerance tolerance;
    private final ManualScheduler time = new ManualScheduler();
    private final SimulatedNode node;
    private final Random random = new Random(1);
    private final List<Curve> queue = new ArrayList<>();
    private final List<Claim> claims = new ArrayList<>();
    private @Nullable StartdGate gate;
    private long claimedMiB;
    private long jobs;
    private double done;
    private double lost;
    private double stalled;
    private long kills;
    private long requeues;

    PackingRun(List<Curve> curves, Setup setup) {
        this.curves = curves;
        this.setup = setup;
        tolerance = setup.swapGiB() > 0 ? Tolerance.PARKING : Tolerance.REQUEUE;
        node = SimulatedNode.create(
                "wn001",
                NodeSetup.of(TOTAL_BYTES).withSwapBytes(setup.swapGiB() * GIB).with("RESERVED_MEMORY", "4096"),
                time);
        node.kernel().setSwapSpeed(SWAP_BYTES_PER_SECOND);
    }

    /** Gives up after {@code mostSeconds}, as it must on a node that only kills. */
    Result run(double workMiBSeconds, double mostSeconds) {
        if (setup.withAgent()) startAgent();
        long fromMillis = time.steadyMillis();
        time.lane("negotiator").every(0, NEGOTIATOR_MILLIS, this::negotiate);
        while (done < workMiBSeconds && time.steadyMillis() - fromMillis < mostSeconds * 1000) {
            time.pass(1000);
            for (Claim claim : List.copyOf(claims)) if (claim.job().fate() != null) ended(claim);
        }
        double seconds = (time.steadyMillis() - fromMillis) / 1000.0;
        return new Result(
                done / seconds,
                lost / Math.max(1, done),
                kills,
                requeues,
                stalled / Math.max(1, done),
                seconds / 86_400);
    }

    private void startAgent() {
        node.policyFile().write("{\"mode\": \"hard\", \"safeOvercommit\": 4}");
        Agent agent = node.startAgent(time);
        time.pass(60_000);
        node.condor().restartStartdPeacefully();
        time.pass(360_000);
        gate = new StartdGate(node.condor(), BASE_MIB * MIB, time, agent::snapshot);
    }

    private void negotiate() {
        for (Curve next = peek(); admits(next); next = peek()) start(queue.remove(0), time.steadyMillis());
    }

    private boolean admits(Curve job) {
        return gate == null
                ? claimedMiB + job.requestMiB() <= BASE_MIB * setup.memoryTimes()
                : gate.admits(claimedMiB * MIB, job.requestMiB() * MIB, tolerance);
    }

    private Curve peek() {
        while (queue.size() <= LOOKAHEAD) {
            List<Curve> pass = new ArrayList<>(curves);
            if (setup.shuffled()) Collections.shuffle(pass, random);
            queue.addAll(pass);
        }
        return queue.get(0);
    }

    private void start(Curve curve, long claimedMillis) {
        ModelJob job = node.kernel()
                .start(
                        Workload.of("alice", curve.requestMiB(), 0, GROWTH_MIB_PER_SECOND)
                                .withSeconds(curve.seconds()),
                        ++jobs + ".0");
        node.kernel().follow(job, curve.mib());
        node.kernel().setExitTime(job, EXIT_MILLIS);
        StartdGate.setTolerance(node.condor(), job, tolerance);
        claims.add(new Claim(curve, job, claimedMillis, time.steadyMillis()));
        claimedMiB += curve.requestMiB();
    }

    private void ended(Claim claim) {
        Curve curve = claim.curve();
        claims.remove(claim);
        claimedMiB -= curve.requestMiB();
        if (!"completed".equals(claim.job().fate())) {
            lost += curve.requestMiB() * claim.job().ranMillis() / 1000.0;
            // For a job that may run only once, a requeue is as bad as a kill.
            if ("requeued".equals(claim.job().fate()) && tolerance == Tolerance.REQUEUE) requeues++;
            else kills++;
            queue.add(0, curve);
            return;
        }
        done += (double) curve.workMiBSeconds();
        stalled += curve.requestMiB()
                * Math.max(
                        0,
                        time.steadyMillis()
                                - claim.startedMillis()
                                - claim.job().ranMillis()
                                - 1000)
                / 1000.0;
        if (time.steadyMillis() - claim.claimedMillis() > WORKLIFE_MILLIS || (gate != null && !gate.reusesClaims()))
            return;
        peek();
        IntStream.range(0, LOOKAHEAD)
                .filter(i -> queue.get(i).requestMiB() == curve.requestMiB())
                .findFirst()
                .ifPresent(i -> start(queue.remove(i), claim.claimedMillis()));
    }
}
