package org.slotwarden.lab.bench;

import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.slotwarden.lab.AgentClient;
import org.slotwarden.lab.Await;
import org.slotwarden.lab.Guest;
import org.slotwarden.lab.LabJob;
import org.slotwarden.lab.Pool;

/** One guest in which Slotwarden and its baselines take turns. */
record Arena(Guest guest, Pool pool, AgentClient agent) {
    static final String AT = Guest.SCRATCH + "/";
    static final int TRIALS = 5;
    static final String RUNNING = "running";
    static final String OUR_HOLD = "held with our reason";
    static final String OOM_HOLD = "held with code 34";

    /** For a baseline the agent only observes, and so writes nothing. */
    record Contender(String name, String condorPolicy, String mode, String holdCode) {
        Contender(String name, String condorPolicy, String mode) {
            this(name, condorPolicy, mode, "auto");
        }

        static final Contender OURS_BY_STARTD = new Contender("Slotwarden hard, holdCode 9001", "hard", "hard", "9001");
        static final Contender STOCK_HARD = new Contender("HTCondor hard", "hard", "observe");
        static final Contender STOCK_NONE = new Contender("HTCondor none", "none", "observe");
        static final Contender OURS = new Contender("Slotwarden hard", "hard", "hard");
        static final List<Contender> ALL = List.of(OURS, STOCK_HARD, STOCK_NONE);
    }

    void enter(Contender contender) {
        pool.clear();
        pool.configure("CGROUP_MEMORY_LIMIT_POLICY = " + contender.condorPolicy());
        agent.enforce(
                guest,
                "'mode':'" + contender.mode() + "','holdCode':'" + contender.holdCode() + "','maxEndingsPerHour':1000"
                        + (guest.memoryMiB() < Guest.MEMORY_MIB ? ",'nodeReserve':160" : ""));
    }

    /** Starts jobs of 256 MiB. Each "#" in the steps becomes the job's index. */
    List<LabJob> start(int count, String steps) {
        return pool.start(IntStream.range(0, count)
                .mapToObj(i -> Pool.Spec.of("alice", 256, steps.replace("#", "" + i)))
                .toArray(Pool.Spec[]::new));
    }

    void awaitKnown(List<LabJob> jobs) {
        agent.slot(jobs.get(jobs.size() - 1));
        Await.until(
                "the agent to name every job",
                90,
                () -> agent.report().slots().stream().allMatch(slot -> slot.jobId() != null));
    }

    static String fate(LabJob job) {
        if (job.undisturbed()) return RUNNING;
        if (job.completed()) return "lost as Completed";
        return job.hold()
                .map(hold ->
                        hold.code() == LabJob.HELD_BY_POLICY && hold.reason().contains("page cache not counted")
                                ? OUR_HOLD
                                : OOM_HOLD)
                .orElse("evicted");
    }

    /** A job's log says "evicted" a moment before it says why. */
    static String awaitEnd(LabJob job, int seconds) {
        long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(seconds);
        String fate = fate(job);
        for (; (fate.equals(RUNNING) || fate.equals("evicted")) && System.nanoTime() - deadline < 0; fate = fate(job))
            Await.pause(1000);
        return fate;
    }
}
