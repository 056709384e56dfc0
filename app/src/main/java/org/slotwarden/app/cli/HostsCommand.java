package org.slotwarden.app.cli;

import static java.util.stream.Collectors.joining;

import java.io.PrintWriter;
import java.nio.file.Path;
import org.slotwarden.app.hosts.HostList;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code slotwarden hosts}. */
@Command(name = "hosts", description = "Reads lists of hosts.")
final class HostsCommand {
    private final PrintWriter out;

    HostsCommand(PrintWriter out) {
        this.out = out;
    }

    @Command(description = "Prints the hosts that a file names, one a line, in lower case.")
    void list(
            @Option(
                            names = "--from",
                            required = true,
                            paramLabel = "FILE",
                            description = "A plain list, an Ansible INI inventory, CSV, or condor_status -json.")
                    Path file) {
        out.print(HostList.read(file).stream()
                .map(host -> host.label() + System.lineSeparator())
                .collect(joining()));
    }
}
