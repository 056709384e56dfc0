package org.slotwarden.app.rollout;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import java.io.IOException;
import java.time.InstantSource;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.fleet.Fleet;
import org.slotwarden.app.fleet.NodeNames;
import org.slotwarden.app.past.Canvass;
import org.slotwarden.protocol.text.Causes;

/** Moves one rollout on. One thread at a time calls {@link #advance}; the rest is safe for any. */
public final class Driver {
    private static final long MAX_CHECK_MILLIS = 30_000;
    private static final long RESTART_CHECK_MILLIS = 5000;
    /** How long a node that has just been changed may fail to answer. */
    private static final long SILENCE_MILLIS = 120_000;

    /** What an operator can ask. */
    public enum Wish {
        HALT,
        GO_ON,
        ROLL_BACK,
        END
    }

    /** Where it is kept. */
    interface Keeper {
        void save(Rollout rollout) throws IOException;

        /** Runs a claim, with how many nodes are draining for any rollout, while no other can make one. */
        void claimDraining(IntConsumer claim);
    }

    private final Fleet fleet;
    private final InstantSource clock;
    private final Keeper keeper;
    private final NodeCalls calls;
    private final AtomicReference<@Nullable Wish> wish = new AtomicReference<>();
    private final AtomicReference<Rollout> rollout;
    private volatile @Nullable Rollout saved;
    private volatile boolean unsavable;
    private long checkAtMillis;
    private long restartAtMillis;
    private long answeredMillis;

    Driver(Rollout start, Fleet fleet, InstantSource clock, Keeper keeper) {
        this.fleet = fleet;
        this.clock = clock;
        this.keeper = keeper;
        rollout = new AtomicReference<>(start);
        calls = new NodeCalls(fleet, start.plan(), clock);
        answeredMillis = clock.millis();
    }

    Rollout rollout() {
        return requireNonNull(rollout.get());
    }

    /** No further node is sent the change while one is waiting. */
    void ask(Wish next) {
        wish.set(next);
    }

    /** Whether a wish is waiting, or something has yet to be saved. */
    boolean busy() {
        return wish.get() != null || (!rollout().equals(saved) && !unsavable);
    }

    boolean atRest() {
        return rollout().finished() && !busy();
    }

    /** Does whatever is due. It waits for nodes. */
    void advance() {
        try {
            Wish wanted = wish.get();
            if (wanted != null) grant(wanted);
            wish.compareAndSet(wanted, null);
            save();
            each(rollout().steps(Step.State.SENT), calls::settle);
            if (rollout().phase() == Rollout.Phase.ROLLING_BACK) rollBack();
            if (running()) soak();
            if (running() && rollout().steps(Step.State.SOAKING).isEmpty()) nextBatch();
            if (!rollout().finished()) restart();
            if (running() && rollout().open().isEmpty()) update(now -> now.in(Rollout.Phase.DONE, null));
            save();
        } catch (IOException e) {
            unsavable = true;
            // Going on unrecorded would leave nothing to roll back from after a crash.
            if (rollout().phase() == Rollout.Phase.RUNNING) halt("its progress cannot be saved: " + Causes.of(e));
        }
    }

    private boolean running() {
        return rollout().phase() == Rollout.Phase.RUNNING && wish.get() == null;
    }

    private void grant(Wish wanted) {
        Rollout.Phase phase = rollout().phase();
        if (wanted == Wish.HALT && phase == Rollout.Phase.RUNNING) halt("the operator asked");
        if (wanted == Wish.END && !rollout().finished()) update(now -> now.in(Rollout.Phase.ENDED, null));
        if (wanted == Wish.ROLL_BACK) {
            update(now -> now.in(Rollout.Phase.ROLLING_BACK, null)
                    .map(step -> step.restart() == Step.Restart.WAITING
                            ? step.with(Step.Restart.NONE)
                            : step.restart() == Step.Restart.ASKED ? step.with(Step.Restart.DRAINING) : step)
                    .map(step -> step.is(Step.State.SOAKING, Step.State.CHANGED)
                            ? step.in(Step.State.REVERTING, null)
                            : step)
                    // A change that seemed not to arrive may have been slow.
                    .map(step -> step.is(Step.State.PENDING, Step.State.FAILED) && step.undo() != null
                            ? step.in(Step.State.SENT, null)
                            : step));
        }
        if (wanted == Wish.GO_ON && phase == Rollout.Phase.HALTED) {
            update(now -> now.in(Rollout.Phase.RUNNING, null)
                    .map(calls::afresh)
                    .map(step -> step.is(Step.State.SOAKING) && !connected(step)
                            ? step.in(Step.State.CHANGED, "it was not checked")
                            : step));
            answeredMillis = clock.millis();
        }
    }

    private void nextBatch() throws IOException {
        Plan plan = rollout().plan();
        boolean canary = plan.canary() && rollout().steps(Step.State.CHANGED).isEmpty();
        // A canary that may or may not have the change is still the canary.
        if (canary && !rollout().steps(Step.State.SENT).isEmpty()) {
            requireAnswer(rollout().steps(Step.State.SENT));
            return;
        }
        List<Step> batch = rollout().steps(Step.State.PENDING).stream()
                .filter(this::changeable)
                .limit(canary ? 1 : plan.batchNodes())
                .toList();
        List<Step> ready = each(batch, calls::prepare).stream()
                .filter(step -> step.is(Step.State.SENT))
                .toList();
        save();
        answeredMillis = clock.millis();
        each(
                        ready,
                        step -> wish.get() == null
                                ? calls.send(step)
                                : CompletableFuture.completedFuture(step.in(Step.State.PENDING, null)))
                .stream()
                .filter(step -> step.is(Step.State.FAILED))
                .findFirst()
                .ifPresent(step -> halt(step.node() + " refused the change: " + step.note()));
    }

    /** While a batch soaks it alone is asked. Before the next one goes, every changed node is. */
    private void soak() {
        List<Step> soaking = rollout().steps(Step.State.SOAKING);
        long now = clock.millis();
        boolean over = now >= rollout().soakUntilMillis();
        if (soaking.isEmpty() || now < checkAtMillis) return;
        List<Step> checked =
                each(over ? rollout().steps(Step.State.SOAKING, Step.State.CHANGED) : soaking, calls::check);
        long pause = Math.min(MAX_CHECK_MILLIS, Math.max(1000, rollout().plan().soakSeconds() * 100L));
        checkAtMillis = over ? now + pause : Math.min(now + pause, rollout().soakUntilMillis());
        Set<String> answered = checked.stream().map(Step::node).collect(toSet());
        List<Step> silent =
                soaking.stream().filter(step -> !answered.contains(step.node())).toList();
        Optional<String> trouble = checked.stream()
                .flatMap(step -> calls.newTrouble(step).stream().map(finding -> step.node() + ": " + finding.summary()))
                .findFirst()
                .or(() -> Soak.riseInHolds(
                        rollout().steps(Step.State.SOAKING), rollout().plan(), now))
                .or(() -> over ? Soak.riseInHolds(checked, rollout().plan(), now) : Optional.empty());
        if (trouble.isPresent()) {
            halt(trouble.get());
        } else if (!silent.isEmpty()) {
            requireAnswer(silent);
        } else {
            answeredMillis = now;
            if (over)
                update(all -> all.map(step -> step.is(Step.State.SOAKING) ? step.in(Step.State.CHANGED, null) : step));
        }
    }

    private void requireAnswer(List<Step> silent) {
        if (clock.millis() - answeredMillis > SILENCE_MILLIS)
            halt("no answer since the change from "
                    + NodeNames.of(silent.stream().map(Step::node).toList()));
    }

    private void rollBack() throws IOException {
        update(now -> now.map(step -> step.is(Step.State.SOAKING) ? step.in(Step.State.REVERTING, null) : step));
        save();
        each(
                rollout().steps(Step.State.REVERTING).stream()
                        .filter(this::changeable)
                        .toList(),
                calls::revert);
        if (rollout().open().isEmpty()) update(now -> now.in(Rollout.Phase.ROLLED_BACK, null));
    }

    private void restart() throws IOException {
        if (running()) {
            keeper.claimDraining(draining -> {
                Set<String> next = rollout().steps().stream()
                        .filter(step -> step.mayRestart() && changeable(step))
                        .limit(Math.max(0, rollout().plan().drainingNodes() - draining))
                        .map(Step::node)
                        .collect(toSet());
                if (next.isEmpty()) return;
                update(now -> now.map(step -> next.contains(step.node()) ? step.with(Step.Restart.ASKED) : step));
                restartAtMillis = 0;
            });
        }
        if (clock.millis() < restartAtMillis) return;
        restartAtMillis = clock.millis() + RESTART_CHECK_MILLIS;
        save();
        each(
                        rollout().steps().stream()
                                .filter(step ->
                                        step.restart() == Step.Restart.DRAINING || (step.draining() && running()))
                                .toList(),
                        calls::restart)
                .stream()
                .filter(step -> step.restart() == Step.Restart.NONE)
                .findFirst()
                .ifPresent(step -> halt(step.node() + " was " + step.note()));
    }

    /** Gives the steps of those that answered. Each answer shows at once. */
    private List<Step> each(List<Step> steps, Function<Step, CompletableFuture<Step>> call) {
        Map<String, Step> byNode = steps.stream()
                .filter(this::connected)
                .collect(toMap(Step::node, step -> step, (a, b) -> a, LinkedHashMap::new));
        Canvass<Step> canvass = new Canvass<>(List.copyOf(byNode.keySet()), node -> {
            Step before = requireNonNull(byNode.get(node));
            return call.apply(before).thenApply(after -> {
                long until = after.is(Step.State.SOAKING) && !before.is(Step.State.SOAKING)
                        ? clock.millis() + rollout().plan().soakSeconds() * 1000L
                        : 0;
                if (!after.equals(before))
                    update(now -> now.map(step -> step.node().equals(node) ? after : step)
                            .soakingUntil(Math.max(until, now.soakUntilMillis())));
                return after;
            });
        });
        List<Step> answers = List.copyOf(canvass.result().join().answers().values());
        checkAtMillis = Math.min(checkAtMillis, Math.max(rollout().soakUntilMillis(), clock.millis()));
        return answers;
    }

    private boolean connected(Step step) {
        return fleet.node(step.node())
                .filter(node -> node.connected() && node.roster().node() != null)
                .isPresent();
    }

    private boolean changeable(Step step) {
        return connected(step)
                && fleet.node(step.node())
                        .filter(node -> node.whyReadOnly() == null)
                        .isPresent();
    }

    private void halt(String cause) {
        update(now -> now.in(Rollout.Phase.HALTED, cause));
    }

    private void update(UnaryOperator<Rollout> change) {
        rollout.updateAndGet(change);
    }

    private void save() throws IOException {
        Rollout now = rollout();
        if (!now.equals(saved)) keeper.save(now);
        saved = now;
        unsavable = false;
    }
}
