package org.slotwarden.app.cli;

import static java.util.Objects.requireNonNullElse;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.connect.Target;
import org.slotwarden.protocol.text.BadInputException;
import picocli.CommandLine.Option;

/** The options that say how to log in, named as ssh names them. */
final class SshOptions {
    @Option(
            names = {"-l", "--user"},
            paramLabel = "USER",
            description = "The user, for hosts that name none.")
    private @Nullable String user;

    @Option(
            names = {"-p", "--port"},
            paramLabel = "PORT",
            description = "The SSH port, for hosts that name none.")
    private int port = Target.SSH_PORT;

    @Option(
            names = {"-i", "--identity"},
            paramLabel = "FILE",
            description = "A private key, tried before ssh-agent's.")
    private @Nullable Path identity;

    @Option(names = "--known-hosts", paramLabel = "FILE", description = "Use this instead of ~/.ssh/known_hosts.")
    private @Nullable Path knownHosts;

    Target defaults(Account account) {
        if (identity != null && !Files.isReadable(identity))
            throw new BadInputException(identity + ": no such key file, or it cannot be read");
        return Target.defaults(requireNonNullElse(user, account.name()), port, identity, knownHosts);
    }

    /** Each node once, in the order given. */
    List<Target> targets(List<String> hosts, Account account) {
        Target defaults = defaults(account);
        Map<String, Target> targets = new LinkedHashMap<>();
        hosts.stream()
                .map(host -> Target.parse(host, defaults))
                .forEach(target -> targets.putIfAbsent(target.name(), target));
        return List.copyOf(targets.values());
    }
}
