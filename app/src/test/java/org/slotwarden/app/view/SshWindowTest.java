package org.slotwarden.app.view;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.slotwarden.app.connect.AgentConnection;
import org.slotwarden.app.connect.Sshd;
import org.slotwarden.app.connect.UserLogin;
import org.slotwarden.app.fleet.SavedFleet;
import org.slotwarden.app.fleet.Workspace;
import org.slotwarden.app.view.tree.Row;
import org.slotwarden.lab.Await;
import org.slotwarden.simulator.model.ModelJob;
import org.slotwarden.simulator.model.Workload;

@Timeout(180)
class SshWindowTest {
    @Test
    void aNodeIsAddedTrustedActedOnLostAndRemoved(@TempDir Path directory) throws Exception {
        try (Sshd sshd = new Sshd(directory)) {
            sshd.authorize(sshd.home.resolve(".ssh/id_ed25519"), "ed25519", "open sesame");
            ModelJob job = sshd.node.kernel().start(Workload.of("alice", 512, 300, 4000), "7.0");
            SavedFleet saved = new SavedFleet(Map.of(), sshd.home);
            try (Ui ui = new Ui(prompter -> Workspace.open(
                    List.of(),
                    new AgentConnection.Route(new UserLogin(sshd.home, null, prompter), directory.toString(), 30_000),
                    saved,
                    sshd.target(),
                    "tester"))) {
                ui.click("Add nodes…");
                ui.type("127.0.0.1, not/a/host");
                ui.click("#confirm");
                ui.awaitText("\"not/a/host\" is not a host");
                ui.type("127.0.0.1,\n");
                ui.click("#confirm");
                ui.awaitText("is not in known_hosts");
                assertThat(ui.robot
                                .lookup("#fingerprint")
                                .queryTextInputControl()
                                .getText())
                        .isEqualTo(sshd.fingerprint());
                ui.screenshot("new-host");
                ui.click("#confirm");
                ui.type("open sesame");
                ui.click("#confirm");

                ui.robot.clickOn(ui.cell(row -> row.job().equals("7.0")));
                assertThat(saved.load()).containsExactly(sshd.target());
                ui.click("Limit…");
                ui.type("100M");
                ui.click("#confirm");
                ui.awaitText("already uses 300 MiB");
                ui.screenshot("limit");
                ui.type("1.5g");
                ui.click("#confirm");
                ui.awaitRow("the new limit", row -> row.limit().equals("1.5 GiB"));
                ui.click("Freeze…");
                ui.click("#confirm");
                Await.until("the freeze", 30, job::frozen);
                ui.click("Thaw");
                Await.until("the thaw", 30, () -> !job.frozen());

                sshd.stop();
                assertThat(ui.awaitRow("the loss", row -> row.state().startsWith("Lost"))
                                .stale())
                        .isTrue();
                ui.awaitText("These are off: not connected");
                ui.screenshot("stale");
                sshd.start("");
                ui.click("Hold…");
                ui.type("Wrong queue");
                ui.click("#confirm");
                Await.until("the hold", 30, () -> job.fate() != null);
                assertThat(job.fate()).isEqualTo("held: Held by tester, an operator of the execute node: Wrong queue");

                ui.robot.rightClickOn(ui.cell(row -> row.level() == Row.Level.NODE));
                ui.click("Remove node from the fleet");
                ui.awaitText("Removed 127.0.0.1");
                assertThat(saved.load()).isEmpty();
            }
        }
    }
}
