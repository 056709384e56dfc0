package org.slotwarden.simulator.seeded;

import static java.util.Objects.requireNonNullElse;
import static org.slotwarden.protocol.text.Sizes.MIB;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.overcommit.Tolerance;
import org.slotwarden.core.policy.HoldCode;
import org.slotwarden.core.policy.Mode;
import org.slotwarden.core.policy.Policy;
import org.slotwarden.core.sample.SlotCgroup;
import org.slotwarden.daemon.policy.PolicyStore;
import org.slotwarden.daemon.runtime.Scheduler;
import org.slotwarden.protocol.model.Event;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.model.KernelLimits;
import org.slotwarden.protocol.model.Limit;
import org.slotwarden.simulator.SimulatedNode;
import org.slotwarden.simulator.model.ModelJob;

/** What must hold whatever goes wrong. It goes by the model's truth, and never by what the agent believes. */
final class Invariants {
    private static final long NEVER = Long.MIN_VALUE / 2;

    /** A fallback kill, or a count of pages, can wait on a stalled lane, and once more if it was called off. */
    private static final long SLACK_MILLIS = 3 * StallingScheduler.OTHER_MILLIS;

    /** How long the freeze of a parked job outlasts the agent, which tells it from that of a job that is being ended. */
    private static final long PARKING_MILLIS = 120_000;

    private static final long RESTART_MILLIS = 45_000;
    private static final long JOURNAL_MILLIS = 2 * StallingScheduler.DISK_MILLIS;

    /** One job, and what has happened to it. */
    static final class Tracked {
        final ModelJob job;
        final long givenBytes;
        final long startedMillis;
        Limit original;
        ModelJob.Pages pages = ModelJob.Pages.PLAIN;
        HoldCode awaited = HoldCode.OWN;
        boolean escaped;
        boolean askedToEnd;
        long operatorLimitBytes;
        long operatorFreezeMillis = NEVER;

        Tolerance tolerance = Tolerance.REQUEUE;
        /** Since when it has been frozen and in swap. */
        long pagedMillis = NEVER;

        long endedMillis;
        long peakBytes;
        boolean judged;

        private int frozenByAgent;
        private boolean parked;
        private long timeoutMillis;
        private boolean wasOver;
        private boolean requeueable;
        private boolean confirmed;
        private boolean limitIsOurs;
        private boolean killFailed;
        private long frozenSinceMillis = NEVER;
        private long excusedMillis = NEVER;

        Tracked(ModelJob job, long givenBytes, long startedMillis) {
            this.job = job;
            this.givenBytes = givenBytes;
            this.startedMillis = startedMillis;
            original = job.limit();
        }
    }

    /** An event that the journal must have, unless the agent died before it could be written. */
    private record Owed(Tracked about, long atMillis, String what, Predicate<Event> event) {}

    final List<Tracked> jobs = new ArrayList<>();
    final OvercommitInvariants overcommit;
    private final SimulatedNode node;
    private final Scheduler clock;
    private final Consumer<String> trace;
    private final List<Owed> owed = new ArrayList<>();
    private final List<Long> crashesMillis = new ArrayList<>();
    private Policy policy = Policy.DEFAULT;
    private long changedMillis = NEVER;
    private boolean recordsFailed;
    private @Nullable String violation;

    Invariants(SimulatedNode node, long swapBytes, Scheduler clock, Consumer<String> trace) {
        overcommit = new OvercommitInvariants(node, swapBytes, clock, this);
        this.node = node;
        this.clock = clock;
        this.trace = trace;
    }

    Policy policy() {
        return policy;
    }

    /** Runs what the service does after the agent's exit, and notes which jobs that pauses. */
    void crashed() {
        crashesMillis.add(clock.steadyMillis());
        List<Tracked> running = jobs.stream().filter(one -> !one.job.frozen()).toList();
        node.kernel().freezes().agentExited();
        for (Tracked one : running) one.parked |= one.job.frozen();
    }

    void stored(String name) {
        if (!name.equals("policy-state.json")) return;
        policy = new PolicyStore(node.state()).current().policy();
        changedMillis = clock.steadyMillis();
        trace.accept("the policy is " + policy.rule());
    }

    private boolean over(Tracked one) {
        long limit = Math.round(one.givenBytes * policy.rule().factor());
        return policy.rule().mode() != Mode.OBSERVE
                && one.job.usedBytes() > (one.operatorLimitBytes > 0 ? Math.min(limit, one.operatorLimitBytes) : limit);
    }

    private boolean mayRequeue() {
        return policy.allowRequeues() && (policy.requeueWhenShort() || overcommit.extraLately()) && shortOfMemory();
    }

    private boolean shortOfMemory() {
        return node.kernel().availableBytes() < policy.reserveBytes(Simulation.NODE_BYTES);
    }

    private @Nullable Tracked in(Object[] arguments) {
        if (arguments.length == 0 || !(arguments[0] instanceof SlotCgroup cgroup)) return null;
        node.kernel().advance();
        for (Tracked one : jobs) if (one.job.fate() == null && one.job.cgroup().equals(cgroup)) return one;
        return null;
    }

    /** The agent is about to write to a cgroup. */
    void acting(String call, Object[] arguments) {
        Tracked one = in(arguments);
        if (one == null) return;
        trace.accept(call + " job " + one.job.id() + ", which uses " + one.job.usedBytes() / MIB
                + (arguments.length > 1 && arguments[1] instanceof KernelLimits limits ? ": " + limits.memory() : ""));
        one.wasOver |= over(one);
        if (call.equals("freeze") || call.equals("keepFrozen")) one.frozenByAgent = crashesMillis.size();
        switch (call) {
            case "freeze" -> {
                boolean asked = one.askedToEnd || one.operatorFreezeMillis != NEVER;
                // A pause has one event for all its jobs.
                one.parked = overcommit.extraLately();
                one.requeueable |= mayRequeue();
                if (one.parked) return;
                require(
                        asked || one.wasOver || one.job.usedBytes() > one.givenBytes || mayRequeue(),
                        one,
                        "was frozen for no cause");
                owe(one, "its freeze", event -> true);
            }
            case "thaw" -> {
                // What a dead agent had frozen and not yet recorded is cleared away with no event.
                if (one.job.frozen() && one.frozenByAgent == crashesMillis.size() && !one.parked && !one.job.vacating())
                    owe(
                            one,
                            "its thaw",
                            event -> event.finding().is(FindingKind.ACTION_THAW)
                                    || event.finding().is(FindingKind.ACTION_ABANDONED));
            }
            case "keepFrozen" -> {
                if ((Long) arguments[1] != PARKING_MILLIS) confirm(one);
                else require(one.parked, one, "was parked on a node that is not overcommitted");
            }
            case "swapOut" -> overcommit.pagedOut(one);
            case "oomKill" -> {
                require(one.wasOver, one, "was never over its limit, and got a kill");
                require(policy.rule().mode() != Mode.OBSERVE, one, "got a kill in observe");
                require(over(one) || !one.job.frozen(), one, "is frozen within its limit, and got a kill");
                owe(one, "its kill", event -> event.finding().is(FindingKind.ACTION_FALLBACK));
            }
            case "setLimits" -> {
                Limit limit = ((KernelLimits) arguments[1]).memory();
                if (limit == null) return;
                require(limit.bytes() >= one.givenBytes, one, "got a limit below what it was given");
                one.limitIsOurs = true;
            }
            default -> {}
        }
    }

    /** This is the moment at which the agent decides to end a job. */
    private void confirm(Tracked one) {
        // Under an operator's freeze, one ending can follow another with no thaw between.
        one.requeueable |= mayRequeue();
        if (one.confirmed) return;
        one.confirmed = true;
        one.excusedMillis = clock.steadyMillis();
        // One that was not frozen may have moved since it was read.
        if (one.askedToEnd || over(one) || (one.wasOver && !one.job.frozen())) return;
        require(mayRequeue(), one, "is within its limit on a node with room, and is being ended");

        if (overcommit.extraLately()) return;
        for (Tracked other : jobs) {
            boolean evident = other.pages == ModelJob.Pages.PLAIN
                    && !other.escaped
                    && other.operatorLimitBytes == 0
                    && clock.steadyMillis() - other.startedMillis > 3000;
            require(
                    !(other.job.fate() == null && evident && over(other)),
                    one,
                    "is being requeued while job " + other.job.id() + " is over");
        }
    }

    /** A write has been refused. */
    void failed(String lane, String call, Object[] arguments) {
        trace.accept(call + " fails");
        if (call.equals("freeze") || call.equals("keepFrozen")) overcommit.blind();
        recordsFailed |= call.equals("replace") || call.equals("delete");
        if (call.startsWith("thaw")) jobs.forEach(one -> one.excusedMillis = clock.steadyMillis());
        Tracked one = in(arguments);
        // A thaw that finds a job running is for the one before it in the cgroup.
        if (one == null || (call.equals("thaw") && !one.job.frozen())) return;
        one.requeueable |= mayRequeue();
        one.confirmed |= call.equals("keepFrozen");
        one.killFailed |= call.equals("oomKill");
        // A restore is tried again for a while, and only its end is an event.
        if (!lane.equals("restore") && !lane.equals("swap") && !overcommit.extraLately())
            owed.add(new Owed(
                    one,
                    clock.steadyMillis(),
                    "its failed " + call,
                    event -> event.finding().is(FindingKind.ACTION_FAILED)));
    }

    private void owe(Tracked one, String what, Predicate<Event> event) {
        // A kill is recorded as it is queued.
        long from = clock.epochMillis() - (what.equals("its kill") ? SLACK_MILLIS : 0);
        owed.add(new Owed(one, clock.steadyMillis(), what, event.and(any -> any.atMillis() >= from)));
    }

    /** After every task of the agent, and every change to the node. */
    void check() {
        long now = clock.steadyMillis();
        for (Tracked one : jobs) {
            if (one.judged) continue;
            if (one.job.fate() != null) {
                judge(one);
                continue;
            }
            one.wasOver |= over(one);
            one.peakBytes = Math.max(one.peakBytes, one.job.usedBytes());
            require(one.job.limit().finite() || !one.original.finite(), one, "has been left without a limit");
            if (!one.job.frozen()) {
                one.frozenSinceMillis = NEVER;
                one.pagedMillis = NEVER;
                one.confirmed = false;
                continue;
            }
            if (one.frozenSinceMillis == NEVER) {
                one.frozenSinceMillis = now;
                one.timeoutMillis = policy.holdTimeoutSeconds() * 1000L;
            }
            if (overcommit.extraLately() && (shortOfMemory() || one.pagedMillis != NEVER || one.job.swappedBytes() > 0))
                one.excusedMillis = now;
            long from = Math.max(
                    Math.max(one.frozenSinceMillis, one.operatorFreezeMillis),
                    Math.max(one.excusedMillis, changedMillis));
            boolean restarted = !crashesMillis.isEmpty()
                    && crashesMillis.get(crashesMillis.size() - 1) >= one.frozenSinceMillis - RESTART_MILLIS;
            require(
                    now <= from + one.timeoutMillis + SLACK_MILLIS + (restarted ? RESTART_MILLIS : 0),
                    one,
                    "is frozen past its deadline");
        }
        if (violation != null) throw new AssertionError(violation);
    }

    private void judge(Tracked one) {
        one.judged = true;
        one.endedMillis = clock.steadyMillis();
        String fate = one.job.fate();
        trace.accept("job " + one.job.id() + ": " + fate);
        overcommit.ended(one);
        if (fate.startsWith("held"))
            require(one.askedToEnd || one.wasOver, one, "was never over its limit, and was held");
        HoldCode code = one.job.heldWith();
        // Subcode 102 stands in for code 34 where the kernel could not take the job.
        if (code != null)
            require(
                    code.suits(one.awaited) || ((one.escaped || one.killFailed) && code == HoldCode.RETRY),
                    one,
                    "waits for " + one.awaited + ", and was held with " + code);
        if (fate.equals("requeued")) require(one.askedToEnd || one.requeueable, one, "was requeued for no cause");
        if (fate.equals("oom-killed")
                && one.limitIsOurs
                && one.job.usedBytes() > one.job.limit().bytes())
            require(one.job.usedBytes() > one.givenBytes, one, "was killed at our ceiling within what it was given");
    }

    /** For a time when nothing has gone wrong for a while. */
    void requireCeilings() {
        for (Tracked one : jobs) {
            if (one.job.fate() != null
                    || one.escaped
                    || one.pagedMillis != NEVER
                    || policy.rule().mode() == Mode.OBSERVE) continue;
            require(one.job.limit().finite() && one.job.limit().bytes() > one.givenBytes, one, "has no ceiling");
        }
    }

    /** For when the agent has stopped. */
    void requireAllUndone() {
        for (Tracked one : jobs) {
            if (one.job.fate() != null) continue;
            require(!one.job.frozen(), one, "is frozen after the agent has stopped");
            if (one.pages != ModelJob.Pages.LOCKED_BY_ANOTHER && one.peakBytes < one.original.bytes() - 64 * MIB)
                require(
                        one.job.limit().equals(one.original),
                        one,
                        "has " + one.job.limit() + ", and not HTCondor's limit back");
        }
    }

    void requireAudited(List<Event> events) {
        for (Tracked one : jobs) {
            String fate = requireNonNullElse(one.job.fate(), "");
            // Until the job has gone, the record of a hold covers for the journal, so it takes two faults to lose its
            // event.
            if ((fate.startsWith("held") || fate.equals("requeued"))
                    && crashesMillis.size() + (recordsFailed ? 1 : 0) < 2
                    && !crashedWithin(one.endedMillis, JOURNAL_MILLIS))
                require(
                        has(
                                events,
                                one,
                                event -> event.finding().is(FindingKind.ACTION_HOLD)
                                        || event.finding().is(FindingKind.ACTION_REQUEUE)),
                        one,
                        "was ended with no event");
        }
        for (Event event : events) {
            if (!event.type().equals(Event.OPENED) || !event.finding().kind().startsWith("oom.")) continue;
            for (Tracked one : jobs)
                require(
                        !one.job.id().equals(event.finding().jobId()) || "oom-killed".equals(one.job.fate()),
                        one,
                        "was named for another's kill: " + event.finding().summary());
        }
        for (Owed debt : owed) {
            // A freeze's event comes when it is confirmed or undone.
            long window = debt.what().equals("its freeze") ? 10_000 + SLACK_MILLIS : JOURNAL_MILLIS;
            if (crashedWithin(debt.atMillis(), window)) continue;
            require(
                    has(events, debt.about(), debt.event()),
                    debt.about(),
                    "has no event for " + debt.what() + " at " + debt.atMillis());
        }
    }

    private boolean crashedWithin(long fromMillis, long millis) {
        return crashesMillis.stream().anyMatch(at -> at >= fromMillis && at <= fromMillis + millis);
    }

    private static boolean has(List<Event> events, Tracked one, Predicate<Event> wanted) {
        return events.stream()
                .anyMatch(event -> event.type().equals(Event.ACTION)
                        && one.job.runId().equals(event.finding().runId())
                        && wanted.test(event));
    }

    /** The agent would catch what is thrown inside one of its calls, so the next check throws it. */
    void require(boolean holds, Tracked one, String otherwise) {
        if (!holds && violation == null) violation = "job " + one.job.id() + " " + otherwise;
    }
}
