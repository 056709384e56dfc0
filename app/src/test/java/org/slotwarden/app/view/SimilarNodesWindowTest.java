package org.slotwarden.app.view;

import static org.assertj.core.api.Assertions.assertThat;
import static org.slotwarden.protocol.text.Sizes.GIB;
import static org.slotwarden.protocol.text.Sizes.MIB;

import java.io.IOException;
import java.util.List;
import javafx.scene.control.Hyperlink;
import javafx.scene.control.Labeled;
import javafx.scene.layout.Region;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.Timeout;
import org.slotwarden.app.rollout.SimulatedPool;
import org.slotwarden.lab.Await;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.simulator.model.ModelKernel;
import org.slotwarden.simulator.model.Workload;

/** From one node's verdict to a rollout on its like. */
@Timeout(200)
@TestMethodOrder(MethodOrderer.MethodName.class)
class SimilarNodesWindowTest {
    private static SimulatedPool pool;
    private static Ui ui;

    @BeforeAll
    static void open() throws Exception {
        pool = new SimulatedPool(4);
        for (int i = 1; i <= 3; i++) {
            ModelKernel kernel = pool.nodes.get(SimulatedPool.name(i)).kernel();
            kernel.setService("squid.service", 2 * GIB + 512 * MIB * i);
            kernel.start(Workload.of("user" + i, 256, 100, 4000).withHangAfterSeconds(0), i + ".0");
        }
        ui = new Ui(prompter -> pool.open(pool.route()));
        ui.awaitText("4/4 connected");
    }

    @AfterEach
    void tidy(TestInfo test) throws IOException {
        ui.tidy(test);
        ui.click("#tab-fleet");
    }

    @AfterAll
    static void close() throws Exception {
        ui.close();
    }

    /** Opens the dialog from a card of wn001, and unticks wn002. */
    private static void chooseFrom(FindingKind kind) {
        pool.passUntilTrue(
                "the findings",
                () -> ui.workspace.fleet().nodes().stream()
                                .filter(node -> node.findings(null).stream().anyMatch(finding -> finding.is(kind)))
                                .count()
                        == 3);
        ui.command("go to wn001");
        ui.awaitText(kind.title());
        Ui.await(
                "the link",
                () -> ui.find("#details", Region.class).lookupAll(".finding-card").stream()
                        .filter(card ->
                                ((Labeled) card.lookup(".toned")).getText().contains(kind.title()))
                        .flatMap(card -> card.lookupAll(".hyperlink").stream())
                        .map(Hyperlink.class::cast)
                        .filter(link -> link.getText().equals("Find similar nodes…"))
                        .peek(Hyperlink::fire)
                        .findFirst());
        ui.awaitText("Preview for 3 nodes");
        ui.press("wn002");
        ui.awaitText("Preview for 2 nodes");
    }

    private static String reserve(String node) {
        return pool.nodes.get(node).condor().config().text("RESERVED_MEMORY");
    }

    private static String advised(String node) {
        return Long.toString(ui.workspace
                        .fleet()
                        .node(node)
                        .orElseThrow()
                        .roster()
                        .health()
                        .reserve()
                        .recommendedBytes()
                / MIB);
    }

    private static List<Boolean> takingJobs() {
        return pool.nodes.values().stream()
                .map(node -> node.condor().takesJobs())
                .toList();
    }

    @Test
    void eachTickedNodeGetsItsOwnReserve() throws IOException {
        chooseFrom(FindingKind.NODE_RESERVE_TOO_SMALL);
        List<String> wanted = List.of(advised("wn001"), "2048", advised("wn003"), "2048");
        assertThat(wanted.get(0)).isNotEqualTo(wanted.get(2));
        ui.awaitText("RESERVED_MEMORY = " + wanted.get(2));
        ui.screenshot("similar-nodes");
        ui.click("#confirm");
        ui.awaitText("Roll out to 2 nodes");
        ui.type("#soak", "0");
        ui.screenshot("similar-knobs");
        ui.click("#confirm");

        ui.awaitText("Set. It takes effect at the next restart of the startd. Nodes: 2 changed.");
        Await.until(
                "the values",
                30,
                () -> pool.nodes.keySet().stream()
                        .map(SimilarNodesWindowTest::reserve)
                        .toList()
                        .equals(wanted));
        ui.click("#tab-fleet");
        ui.command("go to wn001");
        pool.passUntilTrue("the offer", () -> ui.shows("Restart the startd…"));
        ui.command("restart the startd");
        ui.awaitText("a restart puts the memory settings that it has already been given into effect");
        ui.press("Cancel");
    }

    @Test
    void nodesBehindOneDeadServerAreClosedAndRolledBack() throws IOException {
        ui.feed.select(row -> row.entries().size() == 3 && row.title().startsWith("Stuck"));
        ui.awaitText("Close the node (all 3 nodes)…");
        ui.command("go to wn001");
        ui.press("Close the node…");
        ui.awaitText("Close the node · wn001");
        ui.press("Cancel");

        chooseFrom(FindingKind.STUCK_FILESYSTEM);
        ui.click("#confirm");
        ui.awaitText("What will happen on wn001, wn003");
        ui.awaitText("Say why the nodes are closed");
        assertThat(ui.awaitText("Roll out to 2 nodes").isDisabled()).isTrue();
        ui.answer("nfs01 is down");
        ui.type("#soak", "0");
        ui.screenshot("similar-fix");
        ui.click("#confirm");

        ui.awaitText("Done. Nodes: 2 changed.");
        ui.screenshot("similar-rollout");
        assertThat(takingJobs()).containsExactly(false, true, false, true);

        // The feed's row for all three leads to the one that is still open.
        ui.click("#tab-incidents");
        ui.feed.select(row -> row.entries().size() == 3);
        ui.awaitText("Closed to new jobs: wn001, wn003.");
        ui.awaitText("Reopen");
        ui.press("Find similar nodes…");
        ui.awaitText("Preview for 1 node");
        ui.press("Cancel");
        ui.click("#tab-policy");
        ui.rollBack();
        ui.awaitText("Rolled back. Nodes: 2 unchanged.");
        assertThat(takingJobs()).containsOnly(true);
    }
}
