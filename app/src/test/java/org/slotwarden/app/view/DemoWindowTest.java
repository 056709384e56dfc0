package org.slotwarden.app.view;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import javafx.scene.input.Clipboard;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.slotwarden.app.demo.Demo;
import org.slotwarden.app.view.tree.Row;
import org.slotwarden.lab.Await;
import org.slotwarden.simulator.DemoFleet;
import org.slotwarden.simulator.model.ModelJob;
import org.slotwarden.simulator.model.ModelSchedd;
import org.slotwarden.simulator.model.Workload;

@Timeout(300)
class DemoWindowTest {
    @Test
    void theDemoShowsItsTroubleAndAModeChangeReallyHoldsAJob() throws Exception {
        DemoFleet simulation = DemoFleet.start();
        ModelJob overrunning =
                simulation.nodes().get(7).kernel().start(Workload.of("alice", 1024, 1500, 2000), "9000.0");
        try (Ui ui = new Ui(prompter -> Demo.open(simulation, "tester"))) {
            ui.awaitText("these nodes are simulated");
            ui.awaitText("13/13 connected");
            assertThat(ui.awaitRow(
                            "the overrun",
                            row -> row.job().equals("9000.0") && row.state().equals("Over its limit")))
                    .extracting(Row::node, Row::owner, Row::limit)
                    .containsExactly("wn008", "alice", "1.0 GiB");

            ui.open(row -> row.job().equals("9000.0"));
            ui.awaitRow(
                    "its process",
                    row -> row.level() == Row.Level.PROCESS
                            && row.name().equals("job")
                            && row.used().equals("1.5 GiB"));
            ui.awaitText("Slotwarden only observes it");
            ui.screenshot("slot");

            ui.click("#policy");
            ui.click("#mode-hard");
            ui.awaitText("Job 9000.0 (alice) in "
                    + ui.awaitRow("the row", row -> row.job().equals("9000.0")).name()
                    + " on wn008: 1,500 MiB of 1,024 MiB");
            ui.click("#confirm");
            ui.awaitRow(
                    "the new mode",
                    row -> row.name().equals("wn008") && row.mode().equals("hard"));
            ui.awaitText("hard 1 · observe 12");
            Await.pause(5000);
            assertThat(overrunning.fate())
                    .as("spared, as a job that was already running")
                    .isNull();

            ui.click("#policy");
            ui.click("#mode-hard");
            ui.click("#cover-running");
            ui.awaitText("Apply and hold");
            ui.screenshot("policy");
            ui.click("#confirm");
            Await.until("the hold", 60, () -> overrunning.fate() != null);
            assertThat(overrunning.fate()).startsWith("held: Used 1,500 MiB");
            assertThat(ui.awaitEvent("action.hold", 30).node()).isEqualTo("wn008");
            ui.awaitText("Needs attention");

            ui.awaitEvent("oom.node", 60);
            ui.awaitEvent("stuck.filesystem", 90);
            ui.open(row -> row.level() == Row.Level.SLOT && row.state().equals("Stuck: file system"));
            ui.awaitRow("the stuck process", row -> row.state().contains("rpc_wait_bit_killable"));
            ui.screenshot("console");
            ui.click("#theme");
            ui.select(row -> row.name().equals("wn009"));
            ui.awaitText("squid.service");
            ui.screenshot("node-dark");
            ui.chooseEvent(ui.awaitEvent("action.hold", 5));
            ui.awaitText("EVIDENCE");
            ui.screenshot("event-dark");
        }
    }

    @Test
    void incidentsAreFixedFromTheirCards() throws Exception {
        DemoFleet simulation = DemoFleet.start();
        try (Ui ui = new Ui(prompter -> Demo.open(simulation, "tester"))) {
            clearTheFlood(ui, simulation.nodes().get(12).schedd());

            ui.select(row -> row.name().equals("wn009") && row.state().contains("+"));
            ui.press("Copy note for the owner");
            assertThat(Ui.onUi(() -> Clipboard.getSystemClipboard().getString()))
                    .contains("the node as a whole ran out of memory");
            ui.press("Acknowledge…");
            ui.type("squid again");
            ui.click("#confirm");
            ui.awaitText("Acknowledged by demo (claims to be tester): squid again");
            ui.screenshot("node-oom");
            ui.press("Reserve ");
            ui.awaitText("It takes effect at the startd's next restart");
            ui.screenshot("fix");
            ui.click("#confirm");
            ui.awaitText("waits for the startd's next restart.");
            ui.press("Close");

            ui.select(row -> row.name().equals("wn012") && row.state().contains("No slot cgroups"));
            ui.awaitText("which is healthy: BASE_CGROUP is \"\" here and \"htcondor\" there");
            ui.screenshot("no-cgroups");

            ui.click("#theme");
            ui.select(row -> row.state().equals("Stuck: OOM wait") && row.level() == Row.Level.SLOT);
            ui.press("Release it…");
            ui.awaitText("the kernel will kill it");
            ui.screenshot("fix-dark");
            ui.click("#confirm");
            ui.awaitText("After the fix, stuck.oom-wait");

            closeTwoNodes(ui, simulation);
        }
    }

    private static void clearTheFlood(Ui ui, ModelSchedd schedd) throws IOException {
        Await.until("the whole flood", 60, () -> schedd.heldJobs() == 14_040);
        ui.select(row -> row.name().equals("submit01") && row.state().equals("Held job flood"));
        ui.screenshot("schedd");
        ui.press("Held jobs…");
        ui.robot.clickOn(ui.awaitText("reads.fq"));
        ui.press("Remove…");
        ui.awaitText("cannot be brought back");
        ui.click("#confirm");
        ui.awaitText("Removing the held jobs of genomics");
        ui.press("Stop");
        ui.awaitText("Stopped removing");
        ui.screenshot("held");
        assertThat(schedd.heldJobs()).isBetween(1000, 14_000);
        ui.press("Resume");
        ui.awaitText("Finished removing the held jobs of genomics: 14,000 of 14,000");
        assertThat(schedd.heldJobs()).isEqualTo(40);
        ui.press("Close");
    }

    private static void closeTwoNodes(Ui ui, DemoFleet simulation) throws IOException {
        ui.selectNodes("wn001", "wn002");
        ui.robot.rightClickOn(ui.cell(row -> row.name().equals("wn001")));
        ui.robot.clickOn(ui.awaitText("Close to new jobs…"));
        ui.awaitText("What will happen on wn001");
        ui.type("new disks");
        ui.screenshot("close-dark");
        ui.click("#confirm");
        ui.awaitRow(
                "the closed node",
                row -> row.name().equals("wn001") && row.state().startsWith("Closed"));
        ui.awaitRow(
                "the other", row -> row.name().equals("wn002") && row.state().startsWith("Closed"));
        assertThat(simulation.nodes().subList(0, 3))
                .extracting(node -> node.condor().takesJobs())
                .containsExactly(false, false, true);
    }
}
