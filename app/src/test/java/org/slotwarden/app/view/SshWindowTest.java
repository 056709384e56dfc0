package org.slotwarden.app.view;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import javafx.application.Application;
import javafx.scene.control.TreeTableColumn;
import javafx.scene.input.KeyCode;
import javafx.scene.input.MouseButton;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.slotwarden.app.ssh.Sshd;
import org.slotwarden.app.ssh.Target;
import org.slotwarden.app.ssh.UserLogin;
import org.slotwarden.app.view.tree.Row;
import org.slotwarden.app.workspace.Places;
import org.slotwarden.app.workspace.SavedFleet;
import org.slotwarden.app.workspace.Workspace;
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
            SavedFleet saved = new SavedFleet(new Places(Map.of(), sshd.home).fleetFile());
            try (Ui ui = open(sshd, List.of())) {
                ui.awaitText("No nodes. Add some");
                ui.click("#menu");
                ui.press("Add nodes…");
                ui.answer("127.0.0.1, not/a/host");
                ui.awaitText("\"not/a/host\" is not a host");
                ui.answer("wn[1-3001]");
                ui.awaitText("That is 3,001 hosts");
                ui.file = Files.writeString(directory.resolve("hosts.csv"), "Note;Host\r\nnew;127.0.0.1\r\n");
                ui.press("Open a file instead");
                ui.awaitText("1 new node: 127.0.0.1");
                ui.screenshot("add-nodes");
                ui.click("#confirm");
                ui.awaitText("is not in known_hosts");
                assertThat(ui.shows(sshd.fingerprint())).isTrue();
                ui.screenshot("new-host");
                ui.click("#confirm");
                ui.answer("open sesame");
                ui.click("#confirm");

                ui.tree.select(row -> row.job().equals("7.0"));
                assertThat(saved.load()).containsExactly(sshd.target());
                ui.press("Limit…");
                ui.answer("100M");
                ui.click("#confirm");
                ui.awaitText("already uses 300 MiB");
                ui.screenshot("limit");
                ui.answer("1.5g");
                ui.click("#confirm");
                ui.tree.await("the new limit", row -> row.limit().equals("1.5 GiB"));
                ui.press("Freeze…");
                ui.click("#confirm");
                Await.until("the freeze", 30, job::frozen);
                ui.press("Thaw");
                Await.until("the thaw", 30, () -> !job.frozen());

                sshd.stop();
                assertThat(ui.tree
                                .await("the loss", row -> row.state().startsWith("Lost"))
                                .stale())
                        .isTrue();
                ui.awaitText("These are off: not connected");
                ui.screenshot("stale");
                sshd.start("");
                ui.press("Hold…");
                ui.answer("Wrong queue");
                ui.click("#confirm");
                Await.until("the hold", 30, () -> job.fate() != null);
                assertThat(job.fate()).isEqualTo("held: Held by tester, an operator of the execute node: Wrong queue");

                ui.tree.click(row -> row.level() == Row.Level.NODE, MouseButton.SECONDARY);
                ui.press("Remove from the fleet");
                ui.click("#confirm");
                ui.awaitText("Removed 127.0.0.1");
                assertThat(saved.load()).isEmpty();
            }
        }
    }

    private static Ui open(Sshd sshd, List<Target> targets) throws Exception {
        return new Ui(prompter -> Workspace.open(
                targets,
                sshd.route(new UserLogin(sshd.home, Map.of(), prompter), 30_000),
                new Places(Map.of(), sshd.home),
                sshd.target(),
                "tester"));
    }

    @Test
    void theNightShowsInTheMorningAndOutlastsItsNodeAsDoesTheLayout(@TempDir Path directory) throws Exception {
        try (Sshd sshd = new Sshd(directory)) {
            sshd.authorize(sshd.home.resolve(".ssh/id_ed25519"), "ed25519", "");
            Files.writeString(sshd.home.resolve(".ssh/known_hosts"), sshd.hostLine());
            sshd.node.kernel().start(Workload.of("bob", 512, 300, 4000), "6.0");
            ModelJob job = sshd.node.kernel().start(Workload.of("alice", 256, 900, 50), "7.0");
            Await.until("the kill", 30, () -> job.fate() != null);
            try (Ui ui = open(sshd, List.of(sshd.target()))) {
                ui.feed.select(row -> row.title().equals("OOM: job's limit"));
                ui.awaitText("6.0 bob");
                ui.tree.select(row -> row.level() == Row.Level.NODE);
                ui.command("move to a group");
                ui.answer("Rack 7");
                ui.click("#confirm");
                ui.awaitText("Moved ");
                ui.command("hide column cache");
                ui.command("sort by used");
                ui.keys(KeyCode.T);
                Ui.run(() -> {
                    ui.stage.setHeight(777);
                    ui.stage.setWidth(1111);
                });
                Ui.until("the new width", () -> Math.abs(ui.stage.getScene().getWidth() - 1111) < 20);
            }
            sshd.stop();
            try (Ui ui = open(sshd, new SavedFleet(new Places(Map.of(), sshd.home).fleetFile()).load())) {
                ui.tree.await("the group", row -> row.name().equals("Rack 7 (1)"));
                ui.tree.await("the cause", row -> row.state().contains("Connection refused"));
                ui.feed.select(row ->
                        row.title().equals("OOM: job's limit") && row.state().equals("unknown"));
                ui.awaitText("THE JOB AROUND THAT MOMENT");
                ui.awaitText("6.0 bob");
                ui.screenshot("dead-node");
                ui.filter("7.0");
                ui.awaitText("Seen by this console");
                ui.awaitText("1 node not searched");
                assertThat(ui.stage.getWidth()).isEqualTo(1111);
                assertThat(Application.getUserAgentStylesheet()).contains("dark");
                assertThat(ui.tree.view().getVisibleLeafColumns())
                        .extracting(TreeTableColumn::getText)
                        .contains("Used")
                        .doesNotContain("Cache");
                assertThat(ui.tree.view().getSortOrder())
                        .extracting(TreeTableColumn::getText)
                        .containsExactly("Used");
            }
        }
    }
}
