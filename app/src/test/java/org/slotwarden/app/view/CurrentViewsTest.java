package org.slotwarden.app.view;

import static org.assertj.core.api.Assertions.assertThat;
import static org.slotwarden.protocol.text.Sizes.GIB;

import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.LongStream;
import javafx.scene.input.KeyCode;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.Timeout;
import org.slotwarden.app.fleet.NodeState;
import org.slotwarden.app.rollout.Plan;
import org.slotwarden.app.rollout.SimulatedPool;
import org.slotwarden.app.rollout.Step;
import org.slotwarden.app.view.tree.Row;
import org.slotwarden.daemon.watch.Sampler;
import org.slotwarden.lab.Await;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.model.NodeHealth;
import org.slotwarden.protocol.model.NodeSummary;
import org.slotwarden.protocol.model.RunSummary;
import org.slotwarden.protocol.model.Usage;
import org.slotwarden.protocol.wire.Roster;
import org.slotwarden.simulator.model.ModelJob;
import org.slotwarden.simulator.model.ModelKernel;
import org.slotwarden.simulator.model.Workload;

/** What the window says must be true of the pool and the filter as they are now. */
@Timeout(200)
class CurrentViewsTest {
    private static SimulatedPool pool;
    private static Ui ui;

    @BeforeAll
    static void open() throws Exception {
        pool = new SimulatedPool(2);
        ui = new Ui(prompter -> pool.open(pool.route()));
        ui.awaitText("2/2 connected");
    }

    @AfterEach
    void tidy(TestInfo test) throws IOException {
        ui.workspace.fleet().remove(List.of("busy", "idle"));
        ui.tidy(test);
        ui.click("#tab-fleet");
        ui.keys(KeyCode.ESCAPE);
    }

    @AfterAll
    static void close() throws Exception {
        ui.close();
    }

    private static void add(String name, Map<String, Usage> usage, List<Finding> findings) {
        Map<String, RunSummary> runs = new HashMap<>();
        for (String id : usage.keySet())
            runs.put(id, new RunSummary(id, "slot1_1", "7.0", null, "alice", null, GIB, null, "running", null));
        NodeSummary summary = new NodeSummary(2, "hard", 1, 8 * GIB, 4 * GIB, List.of(), null, 1L, (long) runs.size());
        ui.workspace
                .fleet()
                .addUnlinked(new NodeState(
                        name,
                        "rack",
                        NodeState.Origin.LIVE,
                        true,
                        false,
                        false,
                        null,
                        1,
                        new Roster(summary, runs, usage, findings, NodeHealth.UNKNOWN),
                        null));
    }

    @Test
    void aGroupsCacheIsUnknownIfThatOfItsJobsIsAndItsPaneFollowsTheFilter() {
        add("busy", Map.of("a", new Usage(100L, 0L, null, 0L)), List.of());
        add("idle", Map.of(), List.of());
        assertThat(ui.tree
                        .await("the group", row -> row.name().equals("rack (2)"))
                        .figures()
                        .cacheBytes())
                .isNull();
        ui.filter("node:busy");
        ui.tree.select(row -> row.name().equals("rack (1)"));
        ui.awaitText("on its 1 node.");
        ui.filter("");
        ui.awaitText("on its 2 nodes.");
    }

    @Test
    void theStripCountsCoresAndLeadsToTheIdleOnes() {
        ui.filter("group:rack");
        add("busy", Map.of("a", new Usage(100L, 0L, 0L, 0L)), List.of());
        add("idle", Map.of(), List.of());
        long cores = Await.value(
                "the startds' cores",
                60,
                () -> Optional.ofNullable(ui.workspace
                        .fleet()
                        .node("wn001")
                        .orElseThrow()
                        .roster()
                        .node()
                        .cores()));
        ui.press("1 of " + (2 * cores + 2) + " cores");
        ui.tree.awaitRows(
                "the nodes with idle cores",
                rows -> rows.stream()
                        .filter(row -> row.level() == Row.Level.NODE)
                        .map(Row::name)
                        .sorted()
                        .toList()
                        .equals(List.of("idle", "wn001", "wn002")));
    }

    @Test
    void ofFourKillsTheLatestIsShownAndAllAreCounted() {
        add(
                "busy",
                Map.of(),
                LongStream.of(2, 4, 1, 3)
                        .mapToObj(number -> FindingKind.OOM_NODE
                                .of("Kill " + number + ".", null, Map.of("killedMillis", number))
                                .inIncident(number, null))
                        .toList());
        ui.filter("node:busy");
        ui.awaitText("There are 4 of these. The latest: Kill 4.");
    }

    @Test
    void aRolloutThatHaltsForAServicesKillSaysSo() {
        ModelKernel first = pool.nodes.get("wn001").kernel();
        ModelJob victim = first.start(Workload.of("alice", 4096, 3000, 4000), "1.0");
        ui.tree.await("the job", row -> row.job().equals("1.0") && row.used().equals("2.9 GiB"));
        SimulatedPool.start(
                ui.workspace.fleet(),
                ui.workspace.rollouts(),
                new Plan("ops", null, false, null, true, 2, 600, 1, 0),
                "factor=2");
        Await.until(
                "the first node to change",
                60,
                () -> !ui.workspace
                        .rollouts()
                        .all()
                        .get(0)
                        .steps(Step.State.SOAKING)
                        .isEmpty());
        // The job must be in a sample from after the change.
        pool.time.skip(2 * Sampler.PERIOD_MILLIS);
        first.setService("squid.service", 6 * GIB);
        Await.until("the kill", 60, () -> victim.fate() != null);
        first.setService("squid.service", 0);
        pool.passUntilTrue("the halt", () -> ui.shows("A rollout has halted"));
        ui.awaitText("a whole node ran out of memory once, which the change may not have caused");
    }
}
