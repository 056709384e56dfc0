package org.slotwarden.app.cli;

import java.io.IOException;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.slotwarden.app.deploy.Installer;
import org.slotwarden.app.deploy.NodeTasks;
import org.slotwarden.app.deploy.Payloads;
import org.slotwarden.app.ssh.Login;
import org.slotwarden.app.ssh.Target;
import org.slotwarden.protocol.text.Exit;
import org.slotwarden.protocol.text.Printable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code slotwarden install}. */
@picocli.CommandLine.Command(
        name = "install",
        description = "Installs or upgrades the agent's package on some nodes, as root or through sudo -n.")
final class InstallCommand implements Callable<Integer> {
    private final Account account;
    private final PrintWriter out;
    private final PrintWriter err;

    @Mixin
    private final LoginOptions access = new LoginOptions();

    @Parameters(arity = "1..*", paramLabel = "[user@]HOST[:port]", description = "The nodes.")
    private List<String> hosts = new ArrayList<>();

    InstallCommand(Account account, PrintWriter out, PrintWriter err) {
        this.account = account;
        this.out = out;
        this.err = err;
    }

    @Override
    public Integer call() {
        List<Target> targets = access.ssh.targets(hosts);
        try (Login login = access.route(account).login()) {
            NodeTasks tasks = new NodeTasks(login, targets, new Installer(Payloads.shipped()), node -> {});
            Set<String> reported = new HashSet<>();
            int status = 0;
            while (reported.size() < targets.size()) {
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(100));
                for (Map.Entry<String, NodeTasks.Progress> node :
                        tasks.progress().entrySet()) {
                    NodeTasks.Progress progress = node.getValue();
                    if (progress.stage() == NodeTasks.Stage.DONE && reported.add(node.getKey()))
                        out.println(node.getKey() + ": " + Printable.of(progress.text()));
                    if (progress.stage() == NodeTasks.Stage.FAILED && reported.add(node.getKey()))
                        status = Exit.failure(
                                ConsoleCommand.NAME + ": " + node.getKey(), new IOException(progress.text()), err);
                }
            }
            return status;
        }
    }
}
