package org.slotwarden.app.view;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.LongSupplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.slotwarden.app.fleet.Fleet;
import org.slotwarden.app.rollout.DoomedConsole;
import org.slotwarden.app.rollout.SimulatedPool;
import org.slotwarden.app.ssh.Target;
import org.slotwarden.app.store.Database;
import org.slotwarden.app.view.policy.RolloutRow;
import org.slotwarden.app.workspace.Workspace;
import org.slotwarden.core.policy.Policy;
import org.slotwarden.core.policy.PolicyJson;
import org.slotwarden.core.policy.PolicyKeys;
import org.slotwarden.lab.Await;
import org.slotwarden.protocol.model.PolicyState;
import org.slotwarden.protocol.wire.Request;

/** A rollout at its worst: nodes offline, a second operator, and its console killed. */
@Timeout(280)
class RolloutCrashTest {
    private static final List<String> OFFLINE = List.of("wn007", "wn099", "wn150");
    private static final String EDITED = "wn200";

    @Test
    void eachOfTwoHundredNodesEndsWhollyOldOrNewAndTheScreenSaysWhich(@TempDir Path directory) throws Exception {
        try (SimulatedPool pool = new SimulatedPool(200)) {
            OFFLINE.forEach(name -> pool.setOnline(name, false));
            LongSupplier changed = () -> pool.nodes.values().stream()
                    .filter(node -> !node.condor().knobFile().isEmpty())
                    .count();
            Process first = DoomedConsole.start(pool, directory);
            try (Fleet second = SimulatedPool.connect(pool.route(), pool.ssh.port(), List.of(EDITED))) {
                Await.value(
                        "the canary",
                        200,
                        20,
                        () -> Optional.of(changed.getAsLong()).filter(count -> count > 0));
                second.askToChange(
                                EDITED,
                                id -> new Request.SetPolicy(
                                        id, PolicyKeys.typed(List.of("mode=soft")), 0L, false, "second", null, null),
                                PolicyState.class)
                        .join();
                Await.value(
                        "the middle of the second batch",
                        100,
                        1,
                        () -> Optional.of(changed.getAsLong()).filter(count -> count > 55));
            } finally {
                first.destroyForcibly().waitFor();
            }
            assertThat(changed.getAsLong()).isLessThan(196);

            try (Ui ui = new Ui(prompter -> Workspace.of(
                    pool.route(),
                    Database.none(),
                    directory.resolve("rollouts"),
                    null,
                    Target.defaults("first", 22, null, null),
                    "first",
                    pool.time,
                    () -> {}))) {
                pool.nodes
                        .keySet()
                        .forEach(name -> ui.workspace.fleet().add(SimulatedPool.target(name, pool.ssh.port())));
                ui.click("#rollout-badge");
                ui.awaitText("3 pending. Nodes: 196 changed, 3 unchanged, 1 on another policy.");
                UiTable<RolloutRow> table = new UiTable<>(ui, "#rollouts");
                table.awaitRows(
                        "the last batch",
                        rows -> rows.stream().noneMatch(row -> row.state().startsWith("Changed, and")));
                ui.screenshot("rollout-after-a-crash");
                assertThat(table.rows())
                        .filteredOn(row -> !row.node().isEmpty())
                        .hasSize(200)
                        .allSatisfy(row -> {
                            PolicyState stored = pool.stored(row.node());
                            String has = stored.revision() + " "
                                    + PolicyKeys.describe(
                                            PolicyJson.write(Policy.DEFAULT), PolicyKeys.of(stored.policy()));
                            String expected = OFFLINE.contains(row.node())
                                    ? "old | Pending: not connected | 0 "
                                    : row.node().equals(EDITED)
                                            ? "other | Someone else changed it: it is at revision 1, and the console had seen 0 | 1 mode from observe to soft"
                                            : "new | Changed | 1 mode from observe to hard, factor from 1 to 1.5, MAX_JOBS_PER_OWNER from the site's value to 500";
                            assertThat(row.policy() + " | " + row.state() + " | " + has)
                                    .isEqualTo(expected);
                            assertThat(pool.nodes
                                            .get(row.node())
                                            .condor()
                                            .knobFile()
                                            .contains("= 500"))
                                    .isEqualTo(row.policy().equals("new"));
                        });

                for (String name : OFFLINE) {
                    pool.setOnline(name, true);
                    ui.workspace.fleet().link(name).orElseThrow().reconnect();
                }
                ui.awaitText("Done, except on " + EDITED + ". Nodes: 199 changed, 1 on another policy.");
            }
        }
    }
}
