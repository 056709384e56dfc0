package org.slotwarden.app.cli;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import org.slotwarden.app.fleet.NaturalOrder;
import org.slotwarden.app.hosts.HostList;
import org.slotwarden.app.pool.Collector;
import org.slotwarden.app.ssh.Login;
import org.slotwarden.app.ssh.Target;
import org.slotwarden.protocol.text.Causes;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code slotwarden hosts}. */
@Command(name = "hosts", description = "Reads lists of hosts.")
final class HostsCommand {
    private final Account account;
    private final PrintWriter out;

    HostsCommand(Account account, PrintWriter out) {
        this.account = account;
        this.out = out;
    }

    @Command(description = "Prints the hosts that a file names, one a line, in lower case.")
    void list(
            @Option(
                            names = "--from",
                            required = true,
                            paramLabel = "FILE",
                            description =
                                    "A host list: plain names, an Ansible inventory, CSV, /etc/hosts, condor_status -json and others.")
                    Path file) {
        out.print(HostList.read(file).stream()
                .map(host -> host.label() + System.lineSeparator())
                .collect(joining()));
    }

    @Command(description = "Prints the execute and submit nodes that a pool's collector lists, one a line.")
    void discover(
            @Mixin LoginOptions access,
            @Parameters(paramLabel = "[user@]HOST[:port]", description = "Any host of the pool that has condor_status.")
                    String host)
            throws IOException {
        Target target = Target.parse(host, access.ssh.defaults());
        try (Login login = access.route(account).login()) {
            Collector.ask(login, target).stream()
                    .map(Collector.Node::host)
                    .sorted(NaturalOrder::compare)
                    .forEach(out::println);
        } catch (IOException e) {
            throw new IOException(target.name() + ": " + Causes.of(e), e);
        }
    }
}
