package org.slotwarden.simulator.seeded;

import static org.slotwarden.protocol.text.Sizes.GIB;

import java.util.stream.Stream;
import org.slotwarden.core.overcommit.Tolerance;
import org.slotwarden.daemon.runtime.Scheduler;
import org.slotwarden.simulator.SimulatedNode;

/** The promise of safe overcommit, and the rules that keep it, by the model's truth. */
final class OvercommitInvariants {
    static final long BASE_BYTES = 6 * GIB;
    private static final long RESERVE_BYTES = 2 * GIB;
    private static final long NEVER = Long.MIN_VALUE / 2;
    /** For the agent to see a change, and for its figures to reach the startd. */
    private static final long LAG_MILLIS = 6000;
    /** For a new agent to learn its jobs, or for a freeze that failed to be tried again. */
    private static final long BLIND_MILLIS = 15_000;

    private final SimulatedNode node;
    private final Scheduler clock;
    private final Invariants all;
    private final long swapBytes;
    private long extraMillis = NEVER;
    private long blindMillis = NEVER;
    private long tightMillis = NEVER;

    OvercommitInvariants(SimulatedNode node, long swapBytes, Scheduler clock, Invariants all) {
        this.node = node;
        this.swapBytes = swapBytes;
        this.clock = clock;
        this.all = all;
    }

    private Stream<Invariants.Tracked> running() {
        return all.jobs.stream().filter(one -> one.job.fate() == null);
    }

    long claimedBytes() {
        return running().mapToLong(one -> one.givenBytes).sum();
    }

    /** With no more than the base exposed, it takes a service that outgrows the reserve to run the node out, as it would without us. */
    private long exposedBytes() {
        return running()
                .mapToLong(
                        one -> one.pagedMillis == NEVER ? one.givenBytes : one.job.usedBytes() - one.job.swappedBytes())
                .sum();
    }

    void check(boolean agentRuns) {
        if (node.condor().advertisedBytes() > BASE_BYTES && claimedBytes() > BASE_BYTES)
            extraMillis = clock.steadyMillis();
        if (!agentRuns) blind();
        if (!hasRoomForAll()) tightMillis = clock.steadyMillis();
    }

    /** Nothing can be promised while the agent is dead, or the kernel refuses to freeze. */
    void blind() {
        blindMillis = clock.steadyMillis();
    }

    boolean extraLately() {
        return clock.steadyMillis() - extraMillis <= LAG_MILLIS;
    }

    void admitted(Invariants.Tracked one) {
        if (claimedBytes() <= BASE_BYTES) return;
        long now = clock.steadyMillis();
        // A job that has only just left may still be in the figures.
        long requeueable = all.jobs.stream()
                .filter(other -> other.tolerance == Tolerance.REQUEUE
                        && (other.job.fate() == null || !other.judged || now - other.endedMillis <= LAG_MILLIS))
                .mapToLong(other -> other.givenBytes)
                .sum();
        all.require(
                one.tolerance == Tolerance.REQUEUE || claimedBytes() - BASE_BYTES <= swapBytes + requeueable,
                one,
                "was let in beyond what could be taken back");
        all.require(
                now - blindMillis <= BLIND_MILLIS
                        || running()
                                .noneMatch(other -> other.pagedMillis != NEVER && now - other.pagedMillis > LAG_MILLIS),
                one,
                "was let in while another was parked");
    }

    void pagedOut(Invariants.Tracked one) {
        all.require(extraLately(), one, "was paged out on a node that is not overcommitted");
        if (one.pagedMillis == NEVER && one.job.frozen()) one.pagedMillis = clock.steadyMillis();
    }

    void ended(Invariants.Tracked one) {
        if ("requeued".equals(one.job.fate()))
            all.require(
                    one.askedToEnd || one.tolerance == Tolerance.REQUEUE, one, "could not bear a requeue, and got one");
        if ("oom-killed".equals(one.job.fate())
                && one.peakBytes <= one.givenBytes
                && one.job.usedBytes() <= one.givenBytes
                && one.operatorLimitBytes == 0)
            all.require(
                    !extraLately()
                            || exposedBytes() + one.givenBytes <= BASE_BYTES
                            || clock.steadyMillis() - blindMillis <= BLIND_MILLIS,
                    one,
                    "was within its request, and was killed on an overcommitted node");
    }

    private boolean hasRoomForAll() {
        long swapped = running().mapToLong(one -> one.job.swappedBytes()).sum();
        return node.kernel().availableBytes() - swapped >= 2 * RESERVE_BYTES;
    }

    /** For a time when nothing has gone wrong for a while. The agent may first finish the paging that is under way. */
    void requireNoneWaitsInVain() {
        if (!hasRoomForAll() || clock.steadyMillis() - tightMillis <= LAG_MILLIS) return;
        running().forEach(one -> all.require(one.pagedMillis == NEVER, one, "is still parked on a node that has room"));
    }
}
