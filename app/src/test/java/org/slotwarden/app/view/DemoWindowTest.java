package org.slotwarden.app.view;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.slotwarden.app.demo.Demo;
import org.slotwarden.app.view.tree.Row;
import org.slotwarden.lab.Await;
import org.slotwarden.simulator.DemoFleet;
import org.slotwarden.simulator.model.ModelJob;
import org.slotwarden.simulator.model.Workload;

@Timeout(180)
class DemoWindowTest {
    @Test
    void theDemoShowsItsTroubleAndAModeChangeReallyHoldsAJob() throws Exception {
        DemoFleet simulation = new DemoFleet();
        ModelJob overrunning =
                simulation.nodes().get(7).kernel().start(Workload.of("alice", 1024, 1500, 2000), "9000.0");
        try (Ui ui = new Ui(prompter -> Demo.open(simulation, "tester"))) {
            ui.awaitText("these nodes are simulated");
            ui.awaitText("12/12 connected");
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
            ui.awaitText("hard 1 · observe 11");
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
            ui.robot.clickOn(ui.awaitText("Holding job 9000.0"));
            ui.awaitText("EVIDENCE");
            ui.screenshot("event-dark");
        }
    }
}
