package org.slotwarden.daemon.enforce;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.enforce.Effect;
import org.slotwarden.core.enforce.Enforcement;
import org.slotwarden.core.enforce.EnforcementState;
import org.slotwarden.core.enforce.EnforcementView;
import org.slotwarden.core.enforce.Forecast;
import org.slotwarden.core.enforce.Input;
import org.slotwarden.core.enforce.Now;
import org.slotwarden.core.enforce.TickPlan;
import org.slotwarden.core.overcommit.AdmissionGate;
import org.slotwarden.core.policy.Policy;
import org.slotwarden.core.policy.PolicyInForce;
import org.slotwarden.core.run.Run;
import org.slotwarden.core.sample.Room;
import org.slotwarden.daemon.journal.Journal;
import org.slotwarden.daemon.node.NodeAccess;
import org.slotwarden.daemon.runtime.Lane;
import org.slotwarden.daemon.runtime.Scheduler;
import org.slotwarden.daemon.runtime.Trigger;
import org.slotwarden.protocol.model.Actor;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.model.PolicyPreview;
import org.slotwarden.protocol.text.BadInputException;
import org.slotwarden.protocol.wire.Request;

/**
 * The enforcement loop: it reads what the state asks for, takes each input through {@link Enforcement#step}, and has the
 * effects carried out. It has a lane of its own, on which nothing waits for a disk, the startd or a client.
 */
public final class Enforcer {
    private final NodeAccess node;
    private final Supplier<PolicyInForce> policies;
    private final BooleanSupplier mayOomKill;
    private final Supplier<@Nullable AdmissionGate> gate;
    private final Scheduler clock;
    private final Lane lane;
    private final HoldRoute route;
    private final RunRecords records;
    private final CgroupPoller poller;
    private final EffectRunner runner;
    private final ExitPause exitPause;
    private final Trigger wake;
    private final Trigger resync;

    private volatile Input.@Nullable Sampled sampled;
    private volatile EnforcementView view = EnforcementView.EMPTY;
    private volatile long syncedMillis;
    private EnforcementState state;
    private @Nullable TickPlan plan;
    private boolean synced;
    private Runnable viewChanged = () -> {};
    private long tickAtMillis = Long.MAX_VALUE;

    private @Nullable CompletableFuture<Void> stopped;

    public Enforcer(
            NodeAccess node,
            Supplier<PolicyInForce> policies,
            Journal journal,
            Scheduler scheduler,
            BooleanSupplier mayOomKill,
            Supplier<@Nullable AdmissionGate> gate) {
        this.gate = gate;
        this.node = node;
        this.policies = policies;
        this.mayOomKill = mayOomKill;
        clock = scheduler;
        lane = scheduler.lane("enforcer");
        wake = new Trigger(lane, this::tick);
        resync = new Trigger(lane, this::sync);
        route = new HoldRoute(node.ender(), scheduler, this::acceptLater);
        records = new RunRecords(node.untilReboot());
        poller = new CgroupPoller(node.source(), node.signals(), wake::pull);
        runner = new EffectRunner(node, records, route, journal, policies, scheduler, this::acceptLater);
        exitPause = new ExitPause(node.actuator(), journal);
        state = EnforcementState.recall(
                context(), records.load(), journal.events(FindingKind.ACTION_HOLD, FindingKind.ACTION_REQUEUE), now());
    }

    /** @param viewChanged called when a limit, a state or the allowance in {@link #view()} has changed */
    public void start(Runnable viewChanged) {
        this.viewChanged = viewChanged;
        route.start();
        lane.execute(() -> WarmUp.run(node.source().facts()));
    }

    /** Takes the runs of a sample. Safe for any thread, as are the public methods below. */
    public void sampled(List<Run> runs, boolean answered) {
        sampled = new Input.Sampled(runs, answered);
        resync.pull();
    }

    public void policyChanged() {
        resync.pull();
    }

    public EnforcementView view() {
        return view;
    }

    /** When the loop last took in a sample, for the watchdog. */
    public long syncedMillis() {
        return syncedMillis;
    }

    /** A request that is refused as invalid fails with a {@link BadInputException}. */
    public CompletableFuture<Void> act(Request.Act request, Actor actor) {
        return lane.supply(() -> {
                    tick();
                    Effect.Refuse refused = accept(new Input.Requested(request, actor));
                    sync();
                    if (refused == null) return true;
                    if (refused.badInput()) throw new BadInputException(refused.why());
                    throw new IOException(refused.why());
                })
                .thenAccept(done -> {});
    }

    public CompletableFuture<List<PolicyPreview.OverLimit>> overLimitUnder(Policy policy) {
        return lane.supply(() -> Forecast.overLimit(
                state, policy, requireNonNullElse(node.source().room(), Room.UNKNOWN), now()));
    }

    /** Thaws every run, puts back HTCondor's limits where they fit, and withdraws from the startd. */
    public CompletableFuture<Void> stop() {
        CompletableFuture<Void> done = new CompletableFuture<>();
        lane.execute(() -> {
            stopped = done;
            sync();
        });
        return done;
    }

    private void sync() {
        Input.Sampled last = sampled;
        if (last == null) return;
        exitPause.thawLeftovers(state::frozenOnPurpose);
        updateContext();
        accept(last);
        exitPause.list(state.toPauseAtExit());
        poller.keepOnly(state);
        runner.units.follow(state.runs());
        synced = true;
        tick();
        syncedMillis = clock.steadyMillis();
        EnforcementView before = view;
        view = EnforcementView.of(state, route.remedy(), now());
        if (!view.states().equals(before.states())
                || !view.limits().equals(before.limits())
                || !Objects.equals(
                        view.admission().allowance(), before.admission().allowance())) viewChanged.run();
    }

    private void tick() {
        // Before the first sample, a tick would cancel the holds that an earlier agent began.
        if (!synced) return;
        updateContext();
        boolean changed = plan == null;
        Input.Tick tick = poller.read(state, plan(), clock.steadyMillis());
        // Skip the step when no job's memory has changed, as on most ticks.
        if (changed || !plan().idle() || tick.room() != null || !tick.readings().isEmpty()) accept(tick);
        if (stopped != null && state.stopped() && route.settled()) stopped.complete(null);
        else schedule(plan().nextMillis(clock.steadyMillis()));
    }

    private TickPlan plan() {
        if (plan == null) plan = state.plan();
        return plan;
    }

    private void schedule(long atMillis) {
        if (atMillis >= tickAtMillis) return;
        tickAtMillis = atMillis;
        lane.after(Math.max(0, atMillis - clock.steadyMillis()), () -> {
            if (tickAtMillis != atMillis) return;
            tickAtMillis = Long.MAX_VALUE;
            tick();
        });
    }

    private void updateContext() {
        Input.Context context = context();
        if (!context.sameAs(state.context())) accept(context);
    }

    private Input.Context context() {
        return new Input.Context(
                policies.get(),
                node.source().facts(),
                route.problem(),
                mayOomKill.getAsBoolean(),
                gate.get(),
                stopped != null);
    }

    /**
     * Runs all the effects of an input. Effects that result from a quick effect's outcome run before the remaining ones.
     *
     * @return the refusal of an operator's request, if there is one
     */
    private Effect.@Nullable Refuse accept(Input input) {
        Deque<Effect> effects = new ArrayDeque<>(step(input));
        Effect.Refuse refusal = null;
        for (Effect effect; (effect = effects.poll()) != null; ) {
            if (effect instanceof Effect.Refuse refuse) {
                refusal = refuse;
                continue;
            }
            Input outcome = runner.run(effect);
            List<Effect> following = outcome == null ? List.of() : step(outcome);
            for (int i = following.size() - 1; i >= 0; i--) effects.addFirst(following.get(i));
        }
        return refusal;
    }

    private List<Effect> step(Input input) {
        Enforcement.Result result = Enforcement.step(state, input, now());
        state = result.state();
        plan = null;
        return result.effects();
    }

    private void acceptLater(Input input) {
        lane.execute(() -> {
            accept(input);
            wake.pull();
        });
    }

    private Now now() {
        return new Now(clock.steadyMillis(), clock.epochMillis());
    }
}
