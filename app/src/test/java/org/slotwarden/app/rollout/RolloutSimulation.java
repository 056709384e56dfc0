package org.slotwarden.app.rollout;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.function.LongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.connect.NodeLink;
import org.slotwarden.app.past.FleetQuery;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.wire.Request;

/**
 * One rollout from one seed: the real runner, against modelled nodes, network, disk and operator. Time passes whenever the
 * runner waits, so the rest of the world acts where another thread could. Faults stop after a while, and it must then finish.
 */
final class RolloutSimulation {
    private static final long TICK_MILLIS = 1000;
    private static final long REPLY_MILLIS = 60_000;
    private static final long STALL_MILLIS = 900_000;
    private static final long CALM_MILLIS = 2 * 3_600_000;
    private static final List<String> HARMS = List.of("held", "requeued", "oom-killed");

    private final Timeline time;
    private final Map<String, ModelNode> nodes = new TreeMap<>();
    private final Invariants invariants;
    private final int drainingElsewhere;
    private final long faultsEndMillis;
    // Each seed leaves some kinds of fault out, so that the others can reach deep states.
    private final double lossRate;
    private final double crashRate;
    private final double saveFailureRate;
    private final double defectRate;

    private Rollout saved;
    private Console console;
    private long turn;

    RolloutSimulation(long seed) {
        time = new Timeline(seed, this::check);
        faultsEndMillis = time.millis() + time.random.nextLong(60_000, 600_000);
        lossRate = sometimes(0.1);
        crashRate = sometimes(0.03);
        saveFailureRate = sometimes(0.15);
        defectRate = sometimes(0.01);
        for (int i = time.random.nextInt(1, 8); i > 0; i--)
            nodes.put("wn" + i, new ModelNode("wn" + i, time.chance(0.1) ? any(HARMS) : null, time));
        int cap = time.random.nextInt(3);
        drainingElsewhere = cap == 2 ? time.random.nextInt(2) : 0;
        Plan plan = new Plan(
                "ops",
                null,
                false,
                null,
                time.chance(0.7),
                time.random.nextInt(1, 5),
                time.random.nextInt(5, 60),
                3,
                cap);
        List<Step> steps = nodes.keySet().stream()
                .map(name -> Step.of(name, Step.State.PENDING, 0, ModelNode.CHANGE, List.of())
                        .withRestart(cap > 0 ? Step.Restart.WAITING : Step.Restart.NONE))
                .toList();
        saved = new Rollout("r", time.millis(), "Hard", plan, Rollout.Phase.RUNNING, null, 0, steps);
        invariants = new Invariants(nodes.values(), plan, drainingElsewhere, time);
        console = new Console();
        time.note(plan.toString());
    }

    /** Gives the first violation, or null. */
    @Nullable
    String run() {
        repeat(() -> anyNode().endJob("left"));
        repeat(() -> flip(anyNode(), (node, on) -> node.online = !on, "offline"));
        repeat(() -> flip(anyNode(), (node, on) -> node.refusing = on, "refusing"));
        if (time.chance(0.5)) repeat(() -> anyNode().changeByOthers());
        repeat(() -> operate(any(List.of(RolloutRunner.Action.HALT, RolloutRunner.Action.GO_ON))));
        repeat(() -> operate(RolloutRunner.Action.GO_ON));
        if (time.chance(0.5)) sometime(() -> operate(RolloutRunner.Action.ROLL_BACK));
        if (time.chance(0.2)) sometime(() -> operate(RolloutRunner.Action.END));
        if (time.chance(0.2)) sometime(() -> operate(RolloutRunner.Action.ROLL_BACK));
        while (invariants.violation == null && (faulty() || console.dead || !console.runner.atRest())) {
            invariants.require(time.millis() < faultsEndMillis + CALM_MILLIS, "it does not come to rest");
            takeTurn();
        }
        return invariants.violation;
    }

    List<String> log() {
        return time.log;
    }

    Rollout outcome() {
        return saved;
    }

    private void takeTurn() {
        if (console.dead) {
            time.runUntil(() -> false, time.random.nextLong(30_000));
            console = new Console();
        }
        turn++;
        try {
            if (!console.runner.atRest()) console.runner.advance();
        } catch (RuntimeException | Error e) {
            invariants.require(false, "the rollout's thread died of " + e);
        }
        check();
        time.runUntil(() -> false, TICK_MILLIS);
        if (faulty()) return;
        Rollout now = console.runner.rollout();
        if (now.phase() == Rollout.Phase.HALTED) operate(RolloutRunner.Action.GO_ON);
        // Whether a restart that was never confirmed is under way is for the operator to say.
        else if (now.finished() && now.steps().stream().anyMatch(step -> step.restart() == Step.Restart.ASKED))
            operate(RolloutRunner.Action.END);
    }

    private void check() {
        if (!console.dead) invariants.check(console.runner.rollout());
    }

    private void operate(RolloutRunner.Action action) {
        if (console.dead) return;
        Rollout now = console.runner.rollout();
        if (action == RolloutRunner.Action.GO_ON) {
            if (now.phase() != Rollout.Phase.HALTED) return;
            invariants.goingOn(now);
        }
        time.note("the operator asks for " + action);
        console.runner.perform(action);
    }

    private interface Switch {
        void set(ModelNode node, boolean on);
    }

    private void flip(ModelNode node, Switch state, String what) {
        time.note(node.name + " is " + what);
        state.set(node, true);
        time.after(time.random.nextLong(200_000), () -> {
            time.note(node.name + " is no longer " + what);
            state.set(node, false);
        });
    }

    /** At a rate that differs from seed to seed, until faults stop. */
    private void repeat(Runnable event) {
        long meanMillis = any(List.of(3000L, 30_000L, 120_000L, 600_000L, 3_000_000L));
        for (long at = time.random.nextLong(2 * meanMillis);
                time.millis() + at < faultsEndMillis;
                at += time.random.nextLong(2 * meanMillis)) time.after(at, event);
    }

    private void sometime(Runnable event) {
        time.after(time.random.nextLong(faultsEndMillis - time.millis()), event);
    }

    private boolean faulty() {
        return time.millis() < faultsEndMillis;
    }

    private boolean fault(double rate) {
        return faulty() && time.chance(rate);
    }

    private double sometimes(double mostRate) {
        return time.chance(0.5) ? 0 : time.random.nextDouble(mostRate);
    }

    private <T> T any(List<T> choices) {
        return choices.get(time.random.nextInt(choices.size()));
    }

    private ModelNode anyNode() {
        return any(List.copyOf(nodes.values()));
    }

    private long latencyMillis() {
        return time.random.nextLong(fault(lossRate) ? 2 * REPLY_MILLIS : faulty() ? 1500 : 50);
    }

    /** One process. Once it is dead nothing that it does has any effect, but what it has sent may still arrive. */
    private final class Console implements RolloutRunner.Host, Nodes {
        final RolloutRunner runner = new RolloutRunner(saved, this, time, this);
        boolean dead;

        private boolean crashed() {
            if (!dead && fault(crashRate)) {
                time.note("the console crashes");
                dead = true;
            }
            return dead;
        }

        private ModelNode node(String name) {
            return requireNonNull(nodes.get(name));
        }

        @Override
        public Collection<Step> askAll(List<String> names, Function<String, CompletableFuture<Step>> question) {
            FleetQuery<Step> query = new FleetQuery<>(names, question, task -> time.after(0, task));
            time.runUntil(() -> dead || query.result().isDone(), STALL_MILLIS);
            query.cancel();
            return query.result().join().answers().values();
        }

        @Override
        public void save(Rollout rollout) throws IOException {
            if (crashed()) return;
            if (fault(saveFailureRate)) {
                time.note("a save fails");
                throw new IOException("No space left on device");
            }
            saved = rollout;
            time.note("saved " + rollout.phase() + " "
                    + rollout.steps().stream()
                            .map(step -> step.state() + "/" + step.restart())
                            .toList());
            crashed();
        }

        @Override
        public void claimDraining(IntConsumer claim) {
            claim.accept(drainingElsewhere
                    + (int) runner.rollout().steps().stream()
                            .filter(Step::draining)
                            .count());
        }

        @Override
        public void need(String name) {
            if (fault(defectRate)) throw new OutOfMemoryError("Java heap space");
        }

        @Override
        public boolean connected(String name) {
            return node(name).online;
        }

        @Override
        public boolean changeable(String name) {
            return connected(name);
        }

        @Override
        public Stream<Finding> findings(String name) {
            return Stream.empty();
        }

        @Override
        public CompletableFuture<?> tell(String name, LongFunction<Request> request) {
            return ask(name, request, Object.class);
        }

        @Override
        public <T> CompletableFuture<T> ask(String name, LongFunction<Request> made, Class<T> result) {
            CompletableFuture<T> reply = new CompletableFuture<>();
            if (crashed()) return reply;
            if (fault(defectRate)) throw new IllegalStateException("a defect");
            ModelNode node = node(name);
            if (!node.online) return CompletableFuture.failedFuture(new IOException("not connected"));
            Request request = made.apply(0);
            time.note(name + " is sent " + request.getClass().getSimpleName());
            invariants.sending(node, request, runner.rollout(), saved, turn);
            if (!fault(lossRate)) time.after(latencyMillis(), () -> arrive(node, request, result, reply));
            if (!fault(defectRate))
                time.after(REPLY_MILLIS, () -> reply.completeExceptionally(new IOException("no answer")));
            return reply;
        }

        private <T> void arrive(ModelNode node, Request request, Class<T> result, CompletableFuture<T> reply) {
            Runnable answer;
            try {
                T value = result.cast(node.answer(request));
                answer = () -> reply.complete(value);
                if (request instanceof Request.SetPolicy) invariants.written(node);
                if (request instanceof Request.SetPolicy && (dead || reply.isDone())) invariants.wroteUnseen(node);
            } catch (NodeLink.Refusal e) {
                answer = () -> reply.completeExceptionally(e);
                if (request instanceof Request.ApplyFix && node.draining) invariants.drainsUnseen(node);
            }
            if (node.online && !fault(lossRate)) time.after(latencyMillis(), answer);
        }
    }
}
