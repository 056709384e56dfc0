package org.slotwarden.app.view;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import javafx.stage.Window;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.slotwarden.app.pool.Ads;
import org.slotwarden.app.ssh.Sshd;
import org.slotwarden.app.ssh.Target;
import org.slotwarden.app.ssh.UserLogin;
import org.slotwarden.app.workspace.Places;
import org.slotwarden.app.workspace.SavedFleet;
import org.slotwarden.app.workspace.Workspace;
import org.slotwarden.lab.Guest;
import org.slotwarden.simulator.model.Workload;

@Timeout(180)
class PoolWindowTest {
    @Test
    void aLargePoolIsDiscoveredThroughASecondFactorAndItsNewHostsAreReviewedTogether(@TempDir Path directory)
            throws Exception {
        try (Sshd node = new Sshd(Files.createDirectory(directory.resolve("n")));
                Sshd bastion = new Sshd(Files.createDirectory(directory.resolve("b")))) {
            Path key = bastion.accept(node.authorize(node.home.resolve(".ssh/id_ed25519"), "ed25519", ""));
            bastion.restartWithPassword(
                    "KbdInteractiveAuthentication yes\nAuthenticationMethods publickey,keyboard-interactive", "123456");
            Files.writeString(node.home.resolve(".ssh/known_hosts"), bastion.hostLine());
            StringBuilder config = new StringBuilder();
            for (int number : List.of(3, 4, 5, 9))
                config.append("Host " + Ads.host(number) + "\n HostKeyAlias "
                        + (number == 9 ? Ads.host(3) : Ads.host(number)) + "\n");
            Files.writeString(
                    node.home.resolve(".ssh/config"),
                    config + "Host bastion\n Port " + bastion.port + "\nHost wn*\n ProxyJump bastion\n Port "
                            + node.port + "\nHost *\n HostName 127.0.0.1\n IdentityFile " + key);
            bastion.script(
                    "condor_status",
                    "cat "
                            + Guest.quote(Files.writeString(
                                            directory.resolve("ads"),
                                            Ads.of(1200, number -> number >= 3 && number <= 5 ? "critical" : "none"))
                                    .toString()));
            node.node.kernel().start(Workload.of("alice", 512, 300, 4000), "7.0");
            Places places = new Places(Map.of(), node.home);

            try (Ui ui = new Ui(prompter -> Workspace.open(
                    List.of(),
                    node.route(new UserLogin(node.home, Map.of(), prompter), 30_000),
                    places,
                    Target.defaults("", 0, null, null),
                    "tester"))) {
                ui.command("discover a pool");
                ui.answer("bastion");
                ui.screenshot("discover");
                ui.click("#confirm");
                ui.awaitText("@bastion asks:");
                ui.answer("123456");
                ui.screenshot("second-factor");
                ui.press("Log in");

                Ui.until(
                        "all three hosts",
                        () -> Window.getWindows().stream()
                                .map(window -> window.getScene().lookup("#new-hosts"))
                                .anyMatch(Objects::nonNull));
                if (!ui.shows("3 hosts are not")) ui.press("List the");
                ui.awaitText("3 hosts are not in known_hosts");
                ui.screenshot("new-hosts");
                ui.press("Trust 3 hosts");
                ui.awaitText("3/3 connected");
                ui.awaitText("1,197 nodes known from the collector alone");
                ui.screenshot("pool");
                assertThat(new SavedFleet(places.fleetFile()))
                        .satisfies(
                                saved -> assertThat(saved.load()).isEmpty(),
                                saved -> assertThat(saved.pools()).hasSize(1));

                ui.filter("owner:alice");
                ui.awaitText("3 jobs on 3 nodes match");
                ui.awaitText("of 1,197 nodes were not searched");
                ui.filter("");
                ui.tree.select(
                        row -> row.name().equals(Ads.host(9)) && row.state().equals("From the collector"));
                ui.awaitText("4/4 connected");
                assertThat(bastion.logged("Accepted keyboard-interactive")).isOne();
                ui.click("#tab-overview");
                ui.screenshot("pool-overview");

                ui.command("forget the pool");
                ui.click("#confirm");
                ui.awaitText("Forgot the pool");
                assertThat(ui.workspace.fleet().nodes()).isEmpty();
                assertThat(new SavedFleet(places.fleetFile()).pools()).isEmpty();
            }
        }
    }
}
