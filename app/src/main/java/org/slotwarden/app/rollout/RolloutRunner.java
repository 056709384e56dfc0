package org.slotwarden.app.rollout;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.InstantSource;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.fleet.NodeNames;
import org.slotwarden.protocol.text.Causes;

/** Drives one rollout. Call {@link #advance} from one thread only; the other methods are thread-safe. */
public final class RolloutRunner {
    private static final long MAX_CHECK_MILLIS = 30_000;
    private static final long SLOW_CHECK_MILLIS = 5000;
    /** How long a node that has just been changed may fail to answer. */
    private static final long SILENCE_MILLIS = 120_000;

    /** What an operator can ask. */
    public enum Action {
        HALT,
        GO_ON,
        ROLL_BACK,
        /** Abandons the remaining steps or, for a finished rollout, stops waiting for restarts. */
        END
    }

    /** What the runner needs from the process that it runs in. */
    interface Host {
        /** Asks each node, waits, and returns the steps of the nodes that answered. */
        Collection<Step> askAll(List<String> nodes, Function<String, CompletableFuture<Step>> question);

        void save(Rollout rollout) throws IOException;

        /** Calls {@code claim} with the number of nodes draining for any rollout, under a lock that excludes other claims. */
        void claimDraining(IntConsumer claim);
    }

    private final Nodes nodes;
    private final InstantSource clock;
    private final Host host;
    private final NodeCalls calls;
    private final ChangeCalls change;
    private final AtomicReference<Rollout> rollout;
    /** Whether a rollback has yet to pick its nodes, which it does only after the calls in progress have ended. */
    private final AtomicBoolean rollbackStarting = new AtomicBoolean(true);

    private volatile @Nullable Rollout saved;
    private volatile long answeredMillis;
    private long checkedMillis;
    private long slowAtMillis;

    RolloutRunner(Rollout start, Nodes nodes, InstantSource clock, Host host) {
        this.nodes = nodes;
        this.clock = clock;
        this.host = host;
        rollout = new AtomicReference<>(start);
        calls = new NodeCalls(nodes, start.plan(), clock, this::running);
        change = start.ofFix() ? new FixCalls(calls, start.id()) : calls;
        answeredMillis = clock.millis();
    }

    Rollout rollout() {
        return requireNonNull(rollout.get());
    }

    /** The action takes effect and is saved before this returns, however long a node takes to answer. */
    void perform(Action action) {
        if (action == Action.ROLL_BACK) rollbackStarting.set(true);
        if (action == Action.GO_ON) answeredMillis = clock.millis();
        update(now -> switch (action) {
            case HALT -> now.halted("the operator asked");
            case ROLL_BACK -> now.in(Rollout.Phase.ROLLING_BACK, null);
            case END ->
                now.finished()
                        ? now.map(step -> step.draining() ? step.withRestart(Step.Restart.NONE) : step)
                        : now.in(Rollout.Phase.ENDED, null);
            case GO_ON ->
                now.phase() != Rollout.Phase.HALTED
                        ? now
                        : now.in(Rollout.Phase.RUNNING, null)
                                .withSoakUntilMillis(soakEndMillis())
                                .map(this::acceptTroubles);
        });
        save();
    }

    /** On resuming, accepts the step's troubles so far, and stops waiting for a node that is silent. */
    private Step acceptTroubles(Step step) {
        if (step.is(Step.State.SENT)) return step.in(Step.State.SENT, "passed over");
        return calls.afresh(
                step.is(Step.State.SOAKING) && !nodes.connected(step.node())
                        ? step.in(Step.State.CHANGED, "it was not checked")
                        : step);
    }

    boolean atRest() {
        return rollout().settled() && rollout().equals(saved);
    }

    /** Does whatever is due, blocking on nodes. Never throws: a failure halts a rollout, and a rollback tries again. */
    void advance() {
        try {
            doWhatIsDue();
            update(now -> now.phase() == Rollout.Phase.ROLLING_BACK ? now.in(now.phase(), null) : now);
        } catch (RuntimeException | Error e) {
            update(now -> now.failed("the console failed: " + Causes.of(e)));
        }
        save();
    }

    private void doWhatIsDue() {
        boolean slow = clock.millis() >= slowAtMillis;
        if (slow) slowAtMillis = clock.millis() + SLOW_CHECK_MILLIS;
        if (slow)
            rollout().steps().stream()
                    .filter(step -> !step.is(Step.State.LEFT_OUT) && !step.is(Step.State.SAME))
                    .forEach(step -> nodes.need(step.node()));
        // A change whose request timed out may still be applied later.
        each(
                slow && !rollout().finished()
                        ? rollout().steps(Step.State.SENT, Step.State.FAILED)
                        : rollout().steps(Step.State.SENT),
                change::settle);
        if (rollout().phase() == Rollout.Phase.ROLLING_BACK) rollBack();
        if (running()) soak();
        if (running() && rollout().steps(Step.State.SOAKING).isEmpty()) nextBatch();
        if (claimRestarts() || slow) restart();
        update(now ->
                now.phase() == Rollout.Phase.RUNNING && now.open().isEmpty() ? now.in(Rollout.Phase.DONE, null) : now);
    }

    private boolean running() {
        return rollout().phase() == Rollout.Phase.RUNNING;
    }

    private void nextBatch() {
        List<Step> unconfirmed = unconfirmed();
        if (!unconfirmed.isEmpty()) {
            requireAnswer(unconfirmed);
            return;
        }
        Plan plan = rollout().plan();
        boolean canary = plan.canary() && rollout().steps(Step.State.CHANGED).isEmpty();
        List<Step> batch = rollout().steps(Step.State.PENDING).stream()
                .filter(this::changeable)
                .limit(canary ? 1 : plan.batchNodes())
                .toList();
        List<Step> ready = each(batch, change::prepare).stream()
                .filter(step -> step.is(Step.State.SENT))
                .toList();
        save();
        answeredMillis = clock.millis();
        each(ready, change::send).stream()
                .filter(step -> step.is(Step.State.FAILED))
                .findFirst()
                .ifPresent(step -> halt(step.node() + " did not take the change: " + step.note()));
    }

    private List<Step> unconfirmed() {
        return rollout().steps(Step.State.SENT).stream()
                .filter(step -> step.note() == null)
                .toList();
    }

    /** Checks only the current batch during the soak, and every changed node before the next batch starts. */
    private void soak() {
        List<Step> soaking = rollout().steps(Step.State.SOAKING);
        long now = clock.millis();
        long until = rollout().soakUntilMillis();
        boolean over = now >= until && rollout().firstAwaitingRestart().isEmpty();
        long pause = Math.min(
                MAX_CHECK_MILLIS, Math.max(SLOW_CHECK_MILLIS, rollout().plan().soakSeconds() * 100L));
        if (soaking.isEmpty() || (Math.abs(now - checkedMillis) < pause && !(over && checkedMillis < until))) return;
        checkedMillis = now;
        Map<String, Step> checked = each(
                        over ? rollout().steps(Step.State.SOAKING, Step.State.CHANGED) : soaking,
                        step -> calls.check(step, change))
                .stream()
                .collect(toMap(Step::node, step -> step));
        List<Step> silent = soaking.stream()
                .filter(step -> !checked.containsKey(step.node()))
                .toList();
        Optional<String> trouble = trouble(soaking, checked, now);
        if (trouble.isPresent()) {
            halt(trouble.get());
        } else if (!silent.isEmpty()) {
            requireAnswer(silent);
        } else {
            if (unconfirmed().isEmpty()) answeredMillis = now;
            // Resuming after a halt restarts the soak, and may have happened during the checks above.
            update(all -> over && all.soakUntilMillis() == until
                    ? all.map(step -> step.is(Step.State.SOAKING) ? step.in(Step.State.CHANGED, null) : step)
                    : all);
        }
    }

    private Optional<String> trouble(List<Step> soaking, Map<String, Step> checked, long now) {
        List<Step> changed = checked.values().stream()
                .filter(step -> !step.is(Step.State.CONFLICT))
                .toList();
        return soaking.stream()
                .filter(step -> checked.getOrDefault(step.node(), step).is(Step.State.CONFLICT))
                .findFirst()
                .map(step -> (step.fix() == null ? "the policy of " : "") + step.node()
                        + " was changed again while it was being watched")
                .or(() -> changed.stream()
                        .flatMap(step ->
                                calls.newTrouble(step).stream().map(finding -> step.node() + ": " + finding.summary()))
                        .findFirst())
                .or(() -> Soak.riseInHolds(
                                rollout().steps(Step.State.SOAKING), rollout().plan(), now)
                        .or(() -> Soak.riseInHolds(changed, rollout().plan(), now))
                        .map(rise -> rise + Soak.nodeWideKills(changed, calls.nodes())));
    }

    private void requireAnswer(List<Step> silent) {
        if (clock.millis() - answeredMillis > SILENCE_MILLIS)
            halt("no answer since the change from "
                    + NodeNames.of(silent.stream().map(Step::node).toList()));
    }

    /** Continues even if saving fails, since each node refuses an undo unless the node is at this rollout's revision. */
    private void rollBack() {
        if (rollbackStarting.getAndSet(false)) update(now -> now.map(Step::forRollback));
        update(now -> now.map(step -> step.is(Step.State.SOAKING) ? step.in(Step.State.REVERTING, null) : step));
        save();
        each(
                rollout().steps(Step.State.REVERTING).stream()
                        .filter(this::changeable)
                        .toList(),
                change::revert);
        update(now -> now.phase() == Rollout.Phase.ROLLING_BACK
                        && !rollbackStarting.get()
                        && now.open().isEmpty()
                ? now.in(Rollout.Phase.ROLLED_BACK, null)
                : now);
    }

    /** Returns whether any node was chosen to restart. */
    private boolean claimRestarts() {
        Set<String> next = new HashSet<>();
        if (!running()) return false;
        host.claimDraining(draining -> {
            rollout().steps().stream()
                    .filter(step -> rollout().mayRestartNow(step) && changeable(step))
                    .limit(Math.max(0, rollout().plan().drainingNodes() - draining))
                    .forEach(step -> next.add(step.node()));
            update(now -> now.map(step -> next.contains(step.node()) ? step.askedToRestart(clock.millis()) : step));
        });
        return !next.isEmpty();
    }

    private void restart() {
        save();
        each(rollout().steps().stream().filter(Step::draining).toList(), calls::restart).stream()
                .filter(step -> step.restart() == Step.Restart.NONE)
                .findFirst()
                .ifPresent(step -> halt(step.node() + " was " + step.note()));
    }

    /**
     * Runs the call for each connected node, and returns the steps of the nodes that answered. Each answer is applied at once,
     * unless the step changed during the call. Throws if a call failed with anything but an I/O error.
     */
    private List<Step> each(List<Step> steps, Function<Step, CompletableFuture<Step>> call) {
        Map<String, Step> byNode = steps.stream()
                .filter(step -> nodes.connected(step.node()))
                .collect(toMap(Step::node, step -> step, (a, b) -> a, LinkedHashMap::new));
        AtomicReference<Throwable> defect = new AtomicReference<>();
        Collection<Step> answers = host.askAll(List.copyOf(byNode.keySet()), node -> {
            Step before = requireNonNull(byNode.get(node));
            return CompletableFuture.completedFuture(before)
                    .thenCompose(call)
                    .thenCompose(after -> replace(before, after)
                            ? CompletableFuture.completedFuture(after)
                            : CompletableFuture.<Step>failedFuture(new IOException("the answer is out of date")))
                    .whenComplete((after, failure) -> {
                        Throwable cause = failure == null ? null : failure.getCause();
                        if (cause != null && !(cause instanceof IOException || cause instanceof UncheckedIOException))
                            defect.set(cause);
                    });
        });
        if (defect.get() != null) throw new CompletionException(defect.get());
        return List.copyOf(answers);
    }

    private boolean replace(Step before, Step after) {
        if (after.equals(before)) return true;
        // A change that needs a restart can do harm only after the restart, so the soak starts again then.
        boolean watchBegins = after.is(Step.State.SOAKING)
                && (!before.is(Step.State.SOAKING) || (before.draining() && !after.draining()));
        long until = watchBegins ? soakEndMillis() : 0;
        return rollout.getAndUpdate(now -> !now.steps().contains(before)
                        ? now
                        : now.map(step -> step.equals(before) ? after : step)
                                .withSoakUntilMillis(Math.max(until, now.soakUntilMillis())))
                .steps()
                .contains(before);
    }

    private long soakEndMillis() {
        return clock.millis() + rollout().plan().soakSeconds() * 1000L;
    }

    private boolean changeable(Step step) {
        return nodes.changeable(step.node());
    }

    private void halt(String cause) {
        update(now -> now.halted(cause));
    }

    private void update(UnaryOperator<Rollout> next) {
        rollout.updateAndGet(next);
    }

    /** A failure to save halts the rollout, since unsaved changes could not be rolled back after a crash. */
    synchronized void save() {
        Rollout now = rollout();
        try {
            if (!now.equals(saved)) host.save(now);
            saved = now;
        } catch (IOException | RuntimeException | Error e) {
            halt("its progress cannot be saved: " + Causes.of(e));
        }
    }
}
