package org.slotwarden.app.cli;

import static java.util.Objects.requireNonNullElse;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.ssh.Target;
import org.slotwarden.protocol.text.BadInputException;
import picocli.CommandLine.Option;

/** The login options, named as in ssh. They override ssh's configuration. */
final class SshOptions {
    @Option(
            names = {"-l", "--user"},
            paramLabel = "USER",
            description = "The user, for hosts that name none.")
    private String user = "";

    @Option(
            names = {"-p", "--port"},
            paramLabel = "PORT",
            description = "The SSH port, for hosts that name none.")
    private @Nullable Integer port;

    @Option(
            names = {"-i", "--identity"},
            paramLabel = "FILE",
            description = "A private key, tried before ssh-agent's.")
    private @Nullable Path identity;

    @Option(
            names = {"-J", "--jump"},
            paramLabel = "[user@]BASTION[:port]",
            description = "Go through this host, or several with commas between them.")
    private @Nullable String jump;

    @Option(
            names = {"-F", "--ssh-config"},
            paramLabel = "FILE",
            description = "Use this instead of ~/.ssh/config.")
    private @Nullable Path config;

    @Option(names = "--known-hosts", paramLabel = "FILE", description = "Use this instead of ~/.ssh/known_hosts.")
    private @Nullable Path knownHosts;

    @Option(names = "--sudo", description = "Reach the agent through sudo -n.")
    private boolean sudo;

    @Option(names = "--no-upload", description = "Do not run an agent from the user's cache where none is installed.")
    private boolean noUpload;

    Target defaults() {
        if (identity != null && !Files.isReadable(identity))
            throw new BadInputException(identity + ": no such key file, or it cannot be read");
        if (config != null && !Files.isReadable(config))
            throw new BadInputException(config + ": no such file, or it cannot be read");
        if (port != null && (port < 1 || port > 65_535))
            throw new BadInputException("port " + port + " is not from 1 to 65535");
        Target plain = Target.defaults(user, requireNonNullElse(port, 0), identity, knownHosts);
        if (jump != null)
            for (String hop : jump.split(",", -1)) {
                Target unused = Target.parse(hop, plain);
            }
        return plain.with(new Target.Access(jump, Target.absolute(config), sudo, noUpload));
    }

    /** Each node once, in the order given. */
    List<Target> targets(List<String> hosts) {
        Target defaults = defaults();
        Map<String, Target> targets = new LinkedHashMap<>();
        hosts.stream()
                .map(host -> Target.parse(host, defaults))
                .forEach(target -> targets.putIfAbsent(target.name(), target));
        return List.copyOf(targets.values());
    }
}
