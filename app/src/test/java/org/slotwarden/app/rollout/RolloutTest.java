package org.slotwarden.app.rollout;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.slotwarden.app.fleet.Fleet;
import org.slotwarden.app.fleet.NodeState;
import org.slotwarden.app.policy.NodePreview;
import org.slotwarden.app.policy.Proposal;
import org.slotwarden.core.policy.PolicyKeys;
import org.slotwarden.lab.Await;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.model.PolicyState;
import org.slotwarden.protocol.report.PreviewText;
import org.slotwarden.protocol.wire.Request;
import org.slotwarden.simulator.model.ModelCondor;
import org.slotwarden.simulator.model.ModelJob;
import org.slotwarden.simulator.model.Workload;

@Timeout(120)
class RolloutTest {
    @TempDir
    Path directory;

    private SimulatedPool pool;
    private Fleet fleet;
    private Rollouts rollouts;
    private String id;

    @BeforeEach
    void connect() throws IOException {
        pool = new SimulatedPool(5);
        fleet = pool.connect();
        rollouts = new Rollouts(fleet, pool.time, directory, true);
    }

    @AfterEach
    void close() throws IOException {
        rollouts.close();
        fleet.close();
        pool.close();
    }

    private Rollout await(Predicate<Rollout> test) {
        return pool.passUntil("the rollout", () -> rollouts.get(id).filter(test));
    }

    private Rollout await(Rollout.Phase phase) {
        return await(rollout -> rollout.phase() == phase);
    }

    private List<String> modes() {
        return pool.nodes.keySet().stream()
                .map(name -> pool.stored(name).policy().get("mode").asText())
                .toList();
    }

    private ModelJob run(String node, String job, Workload work) {
        return pool.nodes.get(node).kernel().start(work, job);
    }

    private void awaitUsed(String node, long mib) {
        pool.passUntilTrue("the job on " + node, () -> {
            NodeState state = fleet.node(node).orElseThrow();
            return state.roster().runs().values().stream()
                    .anyMatch(run -> run.limitBytes() != null
                            && Objects.equals(state.usage(run.runId()).privateMiB(), mib));
        });
    }

    @Test
    void holdsThatThePreviewDidNotNameHaltItAtTheCanaryAndItRollsBack() {
        ModelJob named = run("wn003", "1.0", Workload.of("alice", 256, 400, 4000));
        awaitUsed("wn003", 400);
        id = SimulatedPool.start(fleet, rollouts, new Plan("ops", null, true, null, true, 2, 180, 1, 0), "mode=hard");
        await(rollout -> !rollout.steps(Step.State.SOAKING).isEmpty());
        run("wn003", "2.0", Workload.of("bob", 256, 400, 200));
        assertThat(await(Rollout.Phase.HALTED).cause()).startsWith("1 job was held, requeued or killed on wn003");
        assertThat(named.fate()).startsWith("held");
        Await.pause(1000);
        assertThat(modes()).containsExactly("observe", "observe", "hard", "observe", "observe");

        rollouts.ask(id, RolloutRunner.Action.ROLL_BACK).join();
        assertThat(await(Rollout.Phase.ROLLED_BACK).tally()).isEqualTo("old 5");
        assertThat(modes()).containsOnly("observe");
    }

    @Test
    void aRefusalHaltsItAndTheOperatorCanGoOnAndLaterRollBackAllButWhatOthersHaveChanged() {
        pool.nodes.get("wn002").state().setFull(true);
        id = SimulatedPool.start(fleet, rollouts, new Plan("ops", null, false, null, true, 2, 0, 3, 0), "mode=soft");
        assertThat(await(Rollout.Phase.HALTED).cause())
                .startsWith("wn002 did not take the change")
                .contains("No space left");
        assertThat(modes()).containsExactly("soft", "observe", "soft", "observe", "observe");
        rollouts.ask(id, RolloutRunner.Action.GO_ON).join();
        assertThat(await(Rollout.Phase.DONE).tally()).isEqualTo("new 4 · old 1");

        fleet.askToChange(
                        "wn005",
                        request -> new Request.SetPolicy(
                                request, PolicyKeys.typed(List.of("mode=hard")), null, false, "other", null, null),
                        PolicyState.class)
                .join();
        rollouts.ask(id, RolloutRunner.Action.ROLL_BACK).join();
        assertThat(await(Rollout.Phase.ROLLED_BACK).tally()).isEqualTo("old 4 · other 1");
        assertThat(modes()).containsExactly("observe", "observe", "observe", "observe", "hard");
    }

    @Test
    void requeuesHaltItToo() {
        run("wn003", "1.0", Workload.of("alice", 256, 100, 4000));
        awaitUsed("wn003", 100);
        id = SimulatedPool.start(fleet, rollouts, new Plan("ops", null, false, null, true, 2, 12, 1, 0), "mode=soft");
        await(rollout -> !rollout.steps(Step.State.SOAKING).isEmpty());
        String run = fleet.node("wn003")
                .orElseThrow()
                .roster()
                .runs()
                .values()
                .iterator()
                .next()
                .runId();
        fleet.toChange("wn003")
                .thenCompose(
                        link -> link.tell(request -> new Request.Act(request, run, "requeue", null, null, null, "ops")))
                .join();
        assertThat(await(rollout -> rollout.phase() != Rollout.Phase.RUNNING).cause())
                .startsWith("1 job was held, requeued or killed on wn003");
    }

    @Test
    void theHeadlineNamesANodeThatRefusedTheUndo() {
        id = SimulatedPool.start(fleet, rollouts, Plan.atOnce("ops", null), "mode=soft");
        assertThat(await(Rollout.Phase.DONE).describe(0)).isEqualTo("Done");
        pool.nodes.get("wn002").state().setFull(true);
        rollouts.ask(id, RolloutRunner.Action.ROLL_BACK).join();
        assertThat(await(Rollout.Phase.ROLLED_BACK).describe(0)).isEqualTo("Not rolled back on wn002");
        pool.nodes.get("wn002").state().setFull(false);
        rollouts.ask(id, RolloutRunner.Action.ROLL_BACK).join();
        assertThat(await(Rollout.Phase.ROLLED_BACK).describe(0)).isEqualTo("Rolled back");
        assertThat(modes()).containsOnly("observe");
    }

    @Test
    void anErrorOnItsThreadHaltsItAndItCanStillRollBack() throws IOException {
        AtomicBoolean armed = new AtomicBoolean();
        rollouts.close();
        InstantSource failing = () -> {
            if (Thread.currentThread().getName().startsWith("rollout-") && armed.getAndSet(false))
                throw new OutOfMemoryError("Java heap space");
            return pool.time.instant();
        };
        rollouts = new Rollouts(fleet, failing, directory, true);
        id = SimulatedPool.start(fleet, rollouts, new Plan("ops", null, false, null, true, 2, 600, 3, 0), "mode=soft");
        await(rollout -> !rollout.steps(Step.State.SOAKING).isEmpty());
        armed.set(true);
        assertThat(await(Rollout.Phase.HALTED).cause()).isEqualTo("the console failed: Java heap space");
        rollouts.ask(id, RolloutRunner.Action.ROLL_BACK).join();
        await(Rollout.Phase.ROLLED_BACK);
        assertThat(modes()).containsOnly("observe");
    }

    @Test
    void aStoredRolloutThatCannotBeRunDoesNotEndTheSearchForOthers() throws IOException {
        Step step = Step.of("wn001", Step.State.PENDING, 0, PolicyKeys.typed(List.of("mode=soft")), null);
        Function<String, Rollout> named = name ->
                new Rollout(name, 1, "Soft", Plan.atOnce("ops", null), Rollout.Phase.RUNNING, null, 0, List.of(step));
        RolloutFiles files = new RolloutFiles(directory);
        // A second lock within one process is an unchecked exception.
        files.lock("a1");
        files.write(named.apply("a1"));
        Await.until("the problem", 20, () -> rollouts.problem() != null);
        id = "a2";
        files.write(named.apply(id));
        assertThat(await(Rollout.Phase.DONE).tally()).isEqualTo("new 1");
        files.unlock("a1");
    }

    @Test
    void aNodeThatCannotHoldJobsAfterTheChangeHaltsIt() {
        pool.nodes.get("wn001").condor().setHealth(ModelCondor.Health.OVERRIDDEN);
        id = SimulatedPool.start(fleet, rollouts, new Plan("ops", null, false, null, true, 2, 20, 3, 0), "mode=hard");
        assertThat(await(Rollout.Phase.HALTED).cause()).startsWith("wn001: No job can be held");
        assertThat(modes()).containsOnlyOnce("hard");
    }

    @Test
    void theFirstNodeIsAHealthyOneAndRestartsBeforeAnyOtherGetsTheChange() {
        ModelJob job = run("wn002", "1.0", Workload.of("alice", 256, 100, 4000));
        run("wn001", "2.0", Workload.of("bob", 256, 100, 4000).withHangAfterSeconds(0));
        run("wn001", "3.0", Workload.of("bob", 256, 100, 4000));
        pool.passUntilTrue("the hang", () -> fleet.node("wn001").orElseThrow().has(FindingKind.STUCK_FILESYSTEM));
        Proposal proposal = Proposal.of(
                List.of("wn001"), PolicyKeys.canonical(PolicyKeys.typed(List.of("htcondor.RESERVED_MEMORY=3G"))));
        assertThat(PreviewText.restart(NodePreview.of(fleet, proposal).result().join().answers().values().stream()
                        .map(preview -> preview.preview().restart())
                        .toList()))
                .contains("1 job is stuck in the kernel");

        id = SimulatedPool.start(
                fleet, rollouts, new Plan("ops", null, false, null, true, 5, 0, 3, 2), "htcondor.RESERVED_MEMORY=3G");
        await(rollout -> rollout.steps().get(0).restart() == Step.Restart.DRAINING);
        pool.passUntilTrue(
                "the drain to show", () -> fleet.node("wn002").orElseThrow().draining());
        Rollout waiting = rollouts.get(id).orElseThrow();
        assertThat(waiting.describe(0)).isEqualTo("Waiting for wn002 to drain and restart, before it is watched");
        assertThat(waiting.steps(Step.State.PENDING)).hasSize(4);

        pool.nodes.get("wn002").kernel().remove(job);
        await(rollout -> rollout.steps(Step.State.PENDING).isEmpty());
        assertThat(pool.nodes.get("wn002").condor().advertisedBytes()).isEqualTo(5L << 30);
    }

    @Test
    void noMoreThanTheCapDrainAtOnceEvenAfterARollback() {
        for (String node : List.of("wn001", "wn002", "wn003", "wn004", "wn005"))
            run(node, "1.0", Workload.of("alice", 256, 100, 4000));
        awaitUsed("wn005", 100);
        id = SimulatedPool.start(
                fleet, rollouts, new Plan("ops", null, false, null, false, 5, 0, 3, 2), "htcondor.RESERVED_MEMORY=3G");
        await(rollout -> rollout.steps(Step.State.CHANGED).size() == 5
                && rollout.steps().stream()
                                .filter(step -> step.restart() == Step.Restart.DRAINING)
                                .count()
                        == 2);
        rollouts.ask(id, RolloutRunner.Action.ROLL_BACK).join();
        await(Rollout.Phase.ROLLED_BACK);
        pool.time.skip(5500);
        id = SimulatedPool.start(
                fleet, rollouts, new Plan("ops", null, false, null, false, 5, 0, 3, 2), "htcondor.RESERVED_MEMORY=4G");
        await(rollout -> rollout.steps(Step.State.CHANGED).size() == 5);
        Await.pause(1500);
        assertThat(pool.nodes.values())
                .filteredOn(node -> !node.condor().takesJobs())
                .hasSize(2);
    }

    @Test
    void aRolloutOfFormatOneGoesOnWithoutRepeatingAChangeAndADamagedOneIsLeftAlone() throws IOException {
        fleet.askToChange(
                        "wn001",
                        request -> new Request.SetPolicy(
                                request, PolicyKeys.typed(List.of("mode=soft")), null, false, "ops", null, null),
                        PolicyState.class)
                .join();
        Files.writeString(directory.resolve("torn.json"), "{\"format\":1,");
        String sent =
                "'state':'SENT','fromRevision':0,'changes':{'mode':'soft'},'undo':{'mode':'observe'},'expectedRuns':[],'restart':'NONE',"
                        + "'watch':{'nodeMillis':1,'consoleMillis':1,'usualHoldsPerHour':0,'troubles':[],'holds':0}}";
        id = "a1";
        Path draft = Files.writeString(
                directory.resolve("draft"),
                ("{'format':1,'rollout':{'id':'a1','startedMillis':1,'title':'Soft','phase':'RUNNING','soakUntilMillis':0,"
                                + "'plan':{'operator':'ops','coverRunning':false,'canary':true,'batchNodes':2,'soakSeconds':0,'haltAfterHolds':3,'drainingNodes':0},"
                                + "'steps':[{'node':'wn001'," + sent + ",{'node':'wn002'," + sent + "]}}")
                        .replace('\'', '"'));
        Files.move(draft, directory.resolve("a1.json"));
        assertThat(await(Rollout.Phase.DONE).tally()).isEqualTo("new 2");
        assertThat(Stream.of("wn001", "wn002", "wn003")
                        .map(name -> pool.stored(name).revision()))
                .containsExactly(1L, 1L, 0L);
        assertThat(rollouts.problem()).contains("torn.json");
        assertThat(directory.resolve("torn.json")).hasContent("{\"format\":1,");
    }

    @Test
    void theUsualHoldsOfALargeBatchAreNoRise() {
        Step step = Step.of("wn", Step.State.SOAKING, 0, PolicyKeys.UNSET, null);
        Plan plan = new Plan("ops", null, false, null, true, 1, 1800, 3, 0);
        assertThat(Soak.riseInHolds(
                        List.of(step.withWatch(new Step.Watch(0, 0, 100, List.of(), 102))), plan, 1_800_000))
                .isEmpty();
        assertThat(Soak.riseInHolds(
                        List.of(step.withWatch(new Step.Watch(0, 0, 100, List.of(), 103))), plan, 1_800_000))
                .contains(
                        "103 jobs were held, requeued or killed on wn since the change, against 50 in as much time before it");
    }

    @Test
    void aHaltIsOnDiskAtOnceGoingOnSoaksAgainAndAnUndoneCanaryIsNotPassed() throws IOException {
        id = SimulatedPool.start(fleet, rollouts, new Plan("ops", null, false, null, true, 5, 3, 3, 0), "mode=soft");
        await(rollout -> !rollout.steps(Step.State.SOAKING).isEmpty());
        rollouts.ask(id, RolloutRunner.Action.HALT).join();
        assertThat(new RolloutFiles(directory).read(id).phase()).isEqualTo(Rollout.Phase.HALTED);
        pool.time.skip(3200);
        rollouts.ask(id, RolloutRunner.Action.GO_ON).join();
        Await.pause(500);
        fleet.askToChange(
                        "wn001",
                        request -> new Request.SetPolicy(
                                request, PolicyKeys.typed(List.of("mode=observe")), null, false, "other", null, null),
                        PolicyState.class)
                .join();
        assertThat(await(Rollout.Phase.HALTED).cause())
                .isEqualTo("the policy of wn001 was changed again while it was being watched");
        assertThat(modes()).containsOnly("observe");
    }

    @Test
    void aConsoleThatCannotSaveHaltsAndCanStillRollBack() {
        id = SimulatedPool.start(fleet, rollouts, new Plan("ops", null, false, null, true, 5, 2, 3, 0), "mode=soft");
        await(rollout -> !rollout.steps(Step.State.SOAKING).isEmpty());
        Await.until(
                "its draft's name to be taken",
                10,
                () -> directory.resolve(id + ".new").toFile().mkdir());
        assertThat(await(Rollout.Phase.HALTED).cause()).startsWith("its progress cannot be saved");
        assertThat(modes()).containsOnlyOnce("soft");
        rollouts.ask(id, RolloutRunner.Action.ROLL_BACK).join();
        await(Rollout.Phase.ROLLED_BACK);
        assertThat(modes()).containsOnly("observe");
    }
}
