package org.slotwarden.app.bench;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import javafx.scene.control.Label;
import org.slotwarden.app.pool.Ads;
import org.slotwarden.app.pool.Pool;
import org.slotwarden.app.ssh.Sshd;
import org.slotwarden.app.ssh.Target;
import org.slotwarden.app.ssh.UserLogin;
import org.slotwarden.app.view.Ui;
import org.slotwarden.app.workspace.Places;
import org.slotwarden.app.workspace.Workspace;
import org.slotwarden.lab.Await;
import org.slotwarden.lab.Guest;
import org.slotwarden.lab.Host;
import org.slotwarden.lab.bench.Table;
import org.slotwarden.protocol.text.Sizes;

/** From asking for a pool to its nodes on screen, over OpenSSH. A script that prints a made-up answer stands for condor_status. */
final class CollectorBench {
    private CollectorBench() {}

    /** Prints a row, and gives the milliseconds. */
    static long run(int nodes) throws Exception {
        long millis;
        Path directory = Files.createTempDirectory("slotwarden-bench");
        try (Sshd sshd = new Sshd(directory)) {
            Path key = sshd.authorize(sshd.home.resolve(".ssh/id_ed25519"), "ed25519", "");
            Path known = Files.writeString(sshd.home.resolve(".ssh/known_hosts"), sshd.hostLine());
            // The nodes that the console then connects to lead to a closed port.
            Path config = Files.writeString(
                    sshd.home.resolve(".ssh/config"),
                    "Host cm\n Port " + sshd.port + "\nHost *\n HostName 127.0.0.1\n Port " + Sshd.freePort()
                            + "\n IdentityFile " + key + "\n UserKnownHostsFile " + known);
            sshd.script(
                    "condor_status",
                    "cat "
                            + Guest.quote(Files.writeString(
                                            directory.resolve("ads"),
                                            Ads.of(nodes, number -> number % 100 == 0 ? "critical" : "none"))
                                    .toString()));
            Target defaults = Target.defaults("", 0, null, null);
            try (Ui ui = new Ui(prompter -> Workspace.open(
                    List.of(),
                    sshd.route(new UserLogin(sshd.home, Map.of(), prompter), 30_000),
                    new Places(Map.of(), sshd.home),
                    defaults,
                    "bench"))) {
                Await.pause(3000);
                CompletableFuture<Long> shown = Ui.onUi(() -> Probe.onScreen(
                        ui.stage.getScene(),
                        () -> ui.find("#matches", Label.class)
                                .getText()
                                .contains(" on " + Sizes.count((long) nodes) + " nodes"),
                        System::nanoTime));
                long asked = System.nanoTime();
                Object unused = ui.workspace
                        .discover(Pool.through(Target.parse("cm", defaults), defaults), false)
                        .join();
                millis = (shown.get() - asked) / 1_000_000;
            }
            long start = System.nanoTime();
            Host.run("sh", "-c", "ssh -F \"$0\" cm condor_status >/dev/null", config.toString());
            Table.row(nodes, millis, (System.nanoTime() - start) / 1_000_000);
        }
        Host.delete(directory);
        return millis;
    }
}
