package org.slotwarden.app.rollout;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.slotwarden.app.fleet.Fleet;
import org.slotwarden.app.incident.Remedy;
import org.slotwarden.lab.Await;
import org.slotwarden.protocol.model.Event;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.model.Fix;
import org.slotwarden.protocol.model.FixResult;
import org.slotwarden.protocol.wire.Request;
import org.slotwarden.simulator.model.ModelCondor;
import org.slotwarden.simulator.model.Workload;

/** A fix that is no policy change, over the real agent. Four nodes wait for one dead file server, and the fifth is well. */
@Timeout(180)
class FixRolloutTest {
    private static final Plan NO_SOAK = new Plan("ops", "nfs01 is down", false, null, true, 2, 0, 3, 0);

    @TempDir
    static Path directory;

    private static SimulatedPool pool;
    private static Fleet fleet;
    private static Remedy remedy;
    private Rollouts rollouts;

    @BeforeAll
    static void hang() throws IOException {
        pool = new SimulatedPool(5);
        fleet = pool.connect();
        for (int i = 1; i <= 4; i++)
            pool.nodes
                    .get(SimulatedPool.name(i))
                    .kernel()
                    .start(Workload.of("user" + i, 256, 100, 4000).withHangAfterSeconds(0), i + ".0");
        Finding stuck = pool.passUntil(
                "the hang",
                () -> fleet.node("wn001").orElseThrow().findings(null).stream()
                        .filter(finding -> finding.is(FindingKind.STUCK_FILESYSTEM))
                        .findFirst());
        remedy =
                Remedy.of(fleet.node("wn001").orElseThrow(), stuck, stuck.fix()).orElseThrow();
    }

    @BeforeEach
    void begin() {
        pool.passUntilTrue(
                "the hang on each open node",
                () -> remedy.standing(fleet.nodes()).size() == 4);
        rollouts = new Rollouts(fleet, pool.time, directory, true);
    }

    @AfterEach
    void reopen() throws IOException {
        rollouts.close();
        closed().forEach(node -> fix(node, remedy.fix().undo(), null));
    }

    @AfterAll
    static void close() throws IOException {
        fleet.close();
        pool.close();
    }

    private static void fix(String node, Fix fix, String reason) {
        fleet.askToChange(node, id -> new Request.ApplyFix(id, fix, reason, "other"), FixResult.class)
                .join();
    }

    private static List<String> closed() {
        return pool.nodes.keySet().stream()
                .filter(name -> !pool.nodes.get(name).condor().takesJobs())
                .toList();
    }

    private String start(Plan plan, String... nodes) {
        return rollouts.start(
                        "Close",
                        plan,
                        Steps.ofFix(fleet, Stream.of(nodes).collect(toMap(node -> node, node -> remedy)), Map.of()))
                .join();
    }

    private Rollout await(String id, Rollout.Phase phase) {
        return Await.value("the rollout", 60, 20, () -> rollouts.get(id).filter(rollout -> rollout.phase() == phase));
    }

    private Rollout rollBack(String id) {
        rollouts.ask(id, RolloutRunner.Action.ROLL_BACK).join();
        return await(id, Rollout.Phase.ROLLED_BACK);
    }

    @Test
    void theCanaryGoesAloneAndSomeoneElsesUndoHaltsIt() {
        String id = start(new Plan("ops", "nfs01 is down", false, null, true, 2, 30, 3, 0), "wn001", "wn002", "wn003");
        Await.until(
                "the canary",
                30,
                () -> !rollouts.get(id).orElseThrow().steps(Step.State.SOAKING).isEmpty());
        Await.pause(1000);
        assertThat(closed()).containsExactly("wn001");

        fix("wn001", remedy.fix().undo(), null);

        assertThat(await(id, Rollout.Phase.HALTED).cause())
                .isEqualTo("wn001 was changed again while it was being watched");
        assertThat(closed()).isEmpty();
        rollouts.ask(id, RolloutRunner.Action.END).join();
    }

    @Test
    void aRollbackLeavesWhatOthersDidBeforeOrSinceAndANodeWithoutTheCauseIsPassedOver() {
        fix("wn004", remedy.fix(), "new disks");
        Await.until("the closure", 30, () -> !remedy.standing(fleet.nodes()).containsKey("wn004"));
        String id = start(NO_SOAK, "wn001", "wn002", "wn003", "wn004", "wn005");
        assertThat(await(id, Rollout.Phase.DONE).steps())
                .extracting(Step::describe)
                .containsExactly(
                        "Changed", "Changed", "Changed", "Had it already", "Left out: its finding has cleared");
        assertThat(closed()).containsExactly("wn001", "wn002", "wn003", "wn004");

        fix("wn002", remedy.fix(), "bad memory");

        assertThat(rollBack(id).describe(0)).isEqualTo("Not rolled back on wn002");
        assertThat(closed()).containsExactly("wn002", "wn004");
    }

    @Test
    void aFailureHaltsItAndWhatWasHalfDoneIsUndone() {
        pool.nodes.get("wn001").condor().setHealth(ModelCondor.Health.SILENT);
        String id = start(NO_SOAK, "wn001", "wn002");
        assertThat(await(id, Rollout.Phase.HALTED).cause()).startsWith("wn001 did not take the change");
        Await.until(
                "the closure that it keeps trying",
                30,
                () -> fleet.node("wn001").orElseThrow().roster().health().closed() != null);
        pool.nodes.get("wn001").condor().setHealth(ModelCondor.Health.WELL);

        assertThat(rollBack(id).tally()).isEqualTo("old 2");
        Await.until(
                "its end",
                30,
                () -> fleet.node("wn001").orElseThrow().roster().health().closed() == null);
    }

    @Test
    void afterACrashItKnowsItsOwnFixWhereverTheLastReleaseStoredIt() throws IOException {
        Step.FixPart part = new Step.FixPart(remedy, pool.time.millis());
        Step.Watch watch = new Step.Watch(part.sinceMillis(), part.sinceMillis(), 0, List.of(), 0);
        fix("wn001", remedy.fix(), "nfs01 is down (rollout a1)");
        Path elsewhere = Files.createDirectory(directory.resolve("draft"));
        new RolloutFiles(elsewhere)
                .write(new Rollout(
                        "a1",
                        1,
                        "Close",
                        NO_SOAK,
                        Rollout.Phase.RUNNING,
                        null,
                        0,
                        Stream.of("wn001", "wn002")
                                .map(node -> Step.of(node, remedy).sending(part, watch))
                                .toList()));

        Files.move(elsewhere, directory.resolve("fixes"));
        assertThat(await("a1", Rollout.Phase.DONE).steps())
                .extracting(Step::state)
                .containsOnly(Step.State.CHANGED);
        assertThat(fleet.ask("wn001", id -> new Request.GetAudit(id, part.sinceMillis()), Event[].class)
                        .join())
                .filteredOn(event -> event.finding().is(FindingKind.ACTION_CLOSE_NODE))
                .hasSize(1);
        assertThat(directory.resolve("a1.json")).exists();
        rollBack("a1");
        assertThat(closed()).isEmpty();
    }
}
