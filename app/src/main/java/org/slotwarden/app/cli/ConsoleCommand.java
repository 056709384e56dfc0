package org.slotwarden.app.cli;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.slotwarden.app.demo.Demo;
import org.slotwarden.app.fleet.Captures;
import org.slotwarden.app.fleet.NodeState;
import org.slotwarden.app.pool.Pool;
import org.slotwarden.app.ssh.Target;
import org.slotwarden.app.view.ConsoleWindow;
import org.slotwarden.app.workspace.Places;
import org.slotwarden.app.workspace.SavedFleet;
import org.slotwarden.app.workspace.Workspace;
import org.slotwarden.protocol.text.BadInputException;
import org.slotwarden.protocol.text.Causes;
import org.slotwarden.protocol.text.Exit;
import org.slotwarden.protocol.wire.Wire;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** The command line of {@code slotwarden}. */
@Command(
        name = ConsoleCommand.NAME,
        mixinStandardHelpOptions = true,
        scope = CommandLine.ScopeType.INHERIT,
        description = "Opens the console on some nodes. With none: on the saved fleet, or else the demo.")
public final class ConsoleCommand implements Callable<Integer> {
    static final String NAME = "slotwarden";

    private final Account account;

    @Mixin
    private final SshOptions ssh = new SshOptions();

    @Option(names = "--demo", description = "Open the simulated demo fleet.")
    private boolean demo;

    @Option(
            names = "--capture",
            paramLabel = "FILE",
            description = "Open a capture, alone or beside the hosts. It can be given many times.")
    private List<Path> captures = new ArrayList<>();

    @Option(
            names = "--pool",
            paramLabel = "[user@]HOST",
            description = "Open the nodes that condor_status lists on this host, and keep that list fresh.")
    private List<String> poolHosts = new ArrayList<>();

    @Parameters(paramLabel = "[user@]HOST[:port]", description = "The nodes, as you would name them to ssh.")
    private List<String> hosts = new ArrayList<>();

    @Spec
    private CommandSpec spec;

    private ConsoleCommand(Account account) {
        this.account = account;
    }

    /** Returns the exit status. */
    public static int run(Map<String, String> environment, PrintWriter out, PrintWriter err, String... args) {
        Account account = new Account(environment);
        CommandLine line = new CommandLine(new ConsoleCommand(account))
                .addSubcommand(new StatusCommand(account, out, err))
                .addSubcommand(new PolicyCommand(account, out, err))
                .addSubcommand(new InstallCommand(account, out, err))
                .addSubcommand(new ReportCommand(account, out, err))
                .addSubcommand(new SizingCommand(out, err))
                .addSubcommand(new HostsCommand(account, out));
        line.getCommandSpec().version(NAME + " " + Wire.RELEASE);
        int status = line.setOut(out)
                .setErr(err)
                .setExpandAtFiles(false)
                .setParameterExceptionHandler((e, unused) ->
                        Exit.usage(e.getCommandLine().getCommandSpec().qualifiedName(), Causes.of(e), err))
                .setExecutionExceptionHandler((e, command, parsed) -> Exit.failure(NAME, e, err))
                .execute(args);
        out.flush();
        return status;
    }

    @Override
    public Integer call() throws Exception {
        List<String> given = Stream.concat(hosts.stream(), poolHosts.stream()).toList();
        if (demo && !given.isEmpty())
            throw new BadInputException("--demo takes no hosts, but was given " + given.get(0));
        Places places = new Places(account.environment(), account.home());
        SavedFleet saved = new SavedFleet(places.fleetFile());
        List<NodeState> captured = captures.stream().map(Captures::open).toList();
        boolean asSaved = given.isEmpty() && !demo && captured.isEmpty();
        List<Target> targets = asSaved ? saved.load() : hosts.isEmpty() ? List.of() : named(saved);
        Target defaults = ssh.defaults();
        List<Pool> pools = asSaved
                ? saved.pools()
                : ssh.targets(poolHosts).stream()
                        .map(host -> Pool.through(host, defaults))
                        .toList();
        if (System.getProperty("os.name").equals("Linux")
                && account.environment().getOrDefault("DISPLAY", "").isEmpty()) {
            throw new IOException(
                    "there is no display to open a window on; without one, use: slotwarden status HOST...");
        }
        ConsoleWindow.showAndWait(prompter -> {
            Workspace workspace = demo || (targets.isEmpty() && pools.isEmpty() && captured.isEmpty())
                    ? Demo.open(account.name())
                    : Workspace.open(targets, account.route(prompter), places, defaults, account.name());
            captured.forEach(workspace::addCapture);
            for (Pool pool : pools) {
                CompletableFuture<?> unused = workspace.discover(pool, true);
            }
            return workspace;
        });
        return 0;
    }

    @Command(description = "Prints a completion script for bash and zsh.")
    void completion() {
        spec.commandLine().getOut().print(AutoComplete.bash(NAME, spec.commandLine()));
    }

    private List<Target> named(SavedFleet saved) {
        List<Target> targets = ssh.targets(hosts);
        try {
            return saved.grouped(targets);
        } catch (BadInputException damaged) {
            // Named hosts can be opened without the fleet file. The damage is reported when the hosts are saved.
            return targets;
        }
    }
}
