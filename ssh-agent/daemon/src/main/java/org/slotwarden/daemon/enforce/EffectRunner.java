package org.slotwarden.daemon.enforce;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.enforce.Effect;
import org.slotwarden.core.enforce.Input;
import org.slotwarden.core.policy.PolicyInForce;
import org.slotwarden.core.run.Run;
import org.slotwarden.core.sample.PageCount;
import org.slotwarden.core.sample.SampleSource;
import org.slotwarden.core.sample.SlotCgroup;
import org.slotwarden.daemon.act.Actuator;
import org.slotwarden.daemon.journal.Journal;
import org.slotwarden.daemon.node.NodeAccess;
import org.slotwarden.daemon.runtime.Lane;
import org.slotwarden.daemon.runtime.Log;
import org.slotwarden.daemon.runtime.Scheduler;
import org.slotwarden.protocol.model.KernelLimits;
import org.slotwarden.protocol.model.Limit;
import org.slotwarden.protocol.text.Causes;

/**
 * Carries out effects and reports their outcomes. Quick effects run on the enforcement lane, and effects that can block run on
 * their own lanes. Just before acting, each effect checks that its run still owns the cgroup.
 */
final class EffectRunner {
    private interface Action {
        /** Returns false if the action turned out not to be needed. */
        boolean run() throws IOException;
    }

    /** A slow effect. Whoever claims it first, its lane or a cancellation, reports its outcome. */
    private record Pending(Input skipped, AtomicBoolean claimed, AtomicBoolean cancelled) {}

    private final SampleSource source;
    private final Actuator actuator;
    private final RunRecords records;
    private final HoldRoute route;
    private final Journal journal;
    private final Supplier<PolicyInForce> policies;
    private final Scheduler clock;
    private final Lane kills;
    private final Lane restores;
    private final Lane counts;
    private final Lane pageOuts;
    private final JobReader jobs;
    final UnitLimits units;

    private final Consumer<Input> later;
    private final Map<String, Pending> pending = new ConcurrentHashMap<>();

    /** @param later takes the outcome of a slow effect, from any thread */
    EffectRunner(
            NodeAccess node,
            RunRecords records,
            HoldRoute route,
            Journal journal,
            Supplier<PolicyInForce> policies,
            Scheduler scheduler,
            Consumer<Input> later) {
        source = node.source();
        actuator = node.actuator();
        this.records = records;
        this.route = route;
        this.journal = journal;
        this.policies = policies;

        this.later = later;
        clock = scheduler;
        kills = scheduler.lane("fallback");
        restores = scheduler.lane("restore");
        counts = scheduler.lane("pages");
        pageOuts = scheduler.lane("swap");
        units = new UnitLimits(actuator, restores);
        jobs = new JobReader(node.ender(), scheduler, later);
    }

    /** Returns the outcome of a quick effect, and null for any other. */
    @Nullable
    Input run(Effect effect) {
        if (effect instanceof Effect.Freeze freeze) return ifRunAlive(freeze, () -> freeze(freeze));
        if (effect instanceof Effect.SetLimits set) return ifRunAlive(set, () -> setLimits(cgroup(set), set.changes()));
        if (effect instanceof Effect.Thaw thaw)
            return attempt(thaw, () -> {
                if (thaw.run().cgroup() != null) actuator.thaw(cgroup(thaw));
                return true;
            });
        if (effect instanceof Effect.Save save)
            return attempt(save, () -> {
                records.save(save.run().id(), save.saved());
                return true;
            });
        handOver(effect);
        return null;
    }

    private void handOver(Effect effect) {
        if (effect instanceof Effect.PageOut out)
            queue(
                    pageOuts,
                    out,
                    new Input.Outcome(out, Input.Result.SKIPPED, null),
                    wanted -> ifRunAlive(out, () -> {
                        actuator.setLimits(cgroup(out), out.limits());
                        return true;
                    }));
        else if (effect instanceof Effect.Audit audit) journal.action(audit.finding(), audit.actor());
        else if (effect instanceof Effect.RequestEnds ends) route.want(ends);
        else if (effect instanceof Effect.Cancel cancel) cancel(cancel.runId());
        else if (effect instanceof Effect.Kill kill) kill(kill);
        else if (effect instanceof Effect.Park park) park(park);
        else if (effect instanceof Effect.ReadJobs) jobs.ask();
        else if (effect instanceof Effect.Restore restore)
            queue(
                    restores,
                    restore,
                    new Input.Restored(restore, KernelLimits.UNKNOWN),
                    wanted -> new Input.Restored(
                            restore, new LimitRestorer(source, actuator, units).restore(restore, wanted)));
        else count((Effect.CountPages) effect);
    }

    private boolean setLimits(SlotCgroup cgroup, KernelLimits changes) throws IOException {
        Limit replaced =
                cgroup.container() == null ? null : source.limits(cgroup).memory();
        actuator.setLimits(cgroup, changes);
        if (cgroup.container() != null && changes.memory() != null)
            units.ceilingWritten(cgroup, replaced, changes.memory());
        return true;
    }

    private boolean freeze(Effect.Freeze freeze) throws IOException {
        boolean needed = !source.frozen(cgroup(freeze));
        if (needed) actuator.freeze(cgroup(freeze));
        if (freeze.outlastMillis() > 0) actuator.keepFrozen(cgroup(freeze), freeze.outlastMillis());
        return needed;
    }

    private void kill(Effect.Kill kill) {
        queue(kills, kill, new Input.Outcome(kill, Input.Result.SKIPPED, null), notCancelled -> {
            BooleanSupplier wanted = () -> notCancelled.getAsBoolean()
                    && policies.get().revision() == kill.policyRevision()
                    && starterAlive(kill.run());
            return ifRunAlive(kill, () -> wanted.getAsBoolean() && actuator.oomKill(cgroup(kill), wanted));
        });
    }

    private void park(Effect.Park park) {
        String runId = park.run().id();
        Pending one = new Pending(
                new Input.Outcome(park, Input.Result.SKIPPED, null), new AtomicBoolean(), new AtomicBoolean());
        pending.put(runId, one);
        Pager pager = new Pager(
                source,
                actuator,
                clock,
                pageOuts,
                park,
                () -> !one.cancelled().get() && starterAlive(park.run()),
                outcome -> {
                    pending.remove(runId);
                    later.accept(outcome);
                });
        pageOuts.execute(() -> {
            if (!one.claimed().getAndSet(true)) pager.start();
        });
    }

    private void count(Effect.CountPages effect) {
        counts.execute(() -> {
            long began = clock.steadyMillis();
            PageCount count = null;
            try {
                count = source.countPages(cgroup(effect));
            } finally {
                later.accept(new Input.Counted(
                        effect, clock.steadyMillis() - began, starterAlive(effect.run()) ? count : null));
            }
        });
    }

    /** @param work takes a supplier that turns false once the effect is cancelled */
    private void queue(Lane lane, Effect.OnRun effect, Input skipped, Function<BooleanSupplier, Input> work) {
        String runId = effect.run().id();
        Pending one = new Pending(skipped, new AtomicBoolean(), new AtomicBoolean());
        pending.put(runId, one);
        lane.execute(() -> {
            if (one.claimed().getAndSet(true)) return;
            Input outcome = skipped;
            try {
                outcome = work.apply(() -> !one.cancelled().get());
            } finally {
                pending.remove(runId);
                later.accept(outcome);
            }
        });
    }

    private void cancel(String runId) {
        Pending one = pending.get(runId);
        if (one == null) return;
        one.cancelled().set(true);
        if (one.claimed().getAndSet(true)) return;
        pending.remove(runId);
        later.accept(one.skipped());
    }

    /** The actuator checks the cgroup's inode, but HTCondor can give the same cgroup to the next job. */
    private boolean starterAlive(Run run) {
        return run.starter() != null && source.alive(run.starter());
    }

    private Input ifRunAlive(Effect.OnRun effect, Action action) {
        Input.Outcome gone = new Input.Outcome(effect, Input.Result.GONE, null);
        if (!starterAlive(effect.run())) return gone;
        Input.Outcome outcome = attempt(effect, action);
        return outcome.result() == Input.Result.FAILED && source.memory(cgroup(effect)) == null ? gone : outcome;
    }

    private static Input.Outcome attempt(Effect.OnRun effect, Action action) {
        try {
            return new Input.Outcome(effect, action.run() ? Input.Result.DONE : Input.Result.SKIPPED, null);
        } catch (IOException | RuntimeException e) {
            if (e instanceof RuntimeException) Log.bug("enforcement", e);
            return new Input.Outcome(effect, Input.Result.FAILED, Causes.of(e));
        }
    }

    private static SlotCgroup cgroup(Effect.OnRun effect) {
        return requireNonNull(effect.run().cgroup());
    }
}
