package org.slotwarden.app.view;

import static org.assertj.core.api.Assertions.assertThat;
import static org.slotwarden.protocol.text.Sizes.GIB;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.slotwarden.app.demo.Demo;
import org.slotwarden.app.fleet.NodeState;
import org.slotwarden.app.view.tree.Row;
import org.slotwarden.app.workspace.Workspace;
import org.slotwarden.lab.Await;
import org.slotwarden.protocol.model.NodeHealth;
import org.slotwarden.protocol.model.NodeSummary;
import org.slotwarden.protocol.model.RunSummary;
import org.slotwarden.protocol.model.Usage;
import org.slotwarden.protocol.wire.Roster;

class OvercommitWindowTest {
    @Test
    void aNodeSaysThatItIsOvercommittedAndAJobThatItIsParked() throws Exception {
        Roster roster = new Roster(
                new NodeSummary(2, "hard", 1, 8 * GIB, GIB, List.of(), null),
                Map.of(
                        "a",
                                new RunSummary(
                                        "a", "slot1_1", "7.0", null, "alice", null, 6 * GIB, 6 * GIB, "running", null),
                        "b",
                                new RunSummary(
                                        "b", "slot1_2", "7.1", null, "alice", null, 6 * GIB, 6 * GIB, "parked", null)),
                Map.of(
                        "a",
                        Usage.ofBytes(5 * GIB, 0L, 0L, 0L, Map.of()),
                        "b",
                        Usage.ofBytes(GIB, 0L, 0L, 3 * GIB, Map.of())),
                List.of(),
                NodeHealth.UNKNOWN.withWork(null, null, new NodeHealth.Overcommitted(12 * GIB, 6 * GIB), null));
        try (Ui ui = new Ui(prompter -> {
            Workspace workspace = Demo.open("operator");
            workspace
                    .fleet()
                    .addUnlinked(new NodeState(
                            "a-node", "a-group", NodeState.Origin.CAPTURE, false, false, false, null, 1, roster, null));
            return workspace;
        })) {
            ui.filter("state:overcommitted");
            ui.command("go to a-node");
            assertThat(ui.tree
                            .await("the node", row -> row.name().equals("a-node"))
                            .state())
                    .endsWith("Overcommitted 2.0×");
            ui.tree.select(row -> row.job().equals("7.1"));
            assertThat(ui.tree.selection()).extracting(Row::state).containsExactly("Parked");
            Await.pause(900);
            ui.screenshot("overcommitted");
            ui.assertNoComplaints();
        }
    }
}
